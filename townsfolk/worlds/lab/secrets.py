"""What a participant may know by the experiment's file, and other runs that would have looked the same to them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from random import Random

from townsfolk.sim.asks import Action
from townsfolk.sim.records import AskRecord
from townsfolk.sim.scripts import Actions, Cue
from townsfolk.sim.values import Value
from townsfolk.worlds.lab import events
from townsfolk.worlds.lab.actions import Moment, Prompt
from townsfolk.worlds.lab.phases import Phase
from townsfolk.worlds.lab.reading import ENDING, readings
from townsfolk.worlds.lab.settings import LabScenario
from townsfolk.worlds.personas import CastMember
from townsfolk.worlds.secrets import Secrets

_WITHOUT_ORDER = {"group", "others", "everyone", "result"}
"""Read in these ways, an answer does not say whose it is."""


class LabSecrets(Secrets[LabScenario]):
    def may_learn(self, reader: str, tick: int, origin: AskRecord, part: Value, field: str) -> bool:
        """Words reach the audience of their phase, and wherever a formula of the file takes them."""
        prompt, phase = self._asked(origin)
        is_read = any(self._read_as[each] for each in self._depending_on(phase.variable) | {phase.variable})
        is_in_group = reader in self._circle(origin.seat, prompt.at)
        audience = ("everyone", *(("group", self._roles[reader]) if is_in_group else ()))
        return is_read or phase.audience in audience

    def misdirected_events(self) -> Iterator[str]:
        """An answer that no phase shows may not be shown. Where the file names nobody, nobody may be named."""
        shown = {phase.variable for phase in self.scenario.phases if phase.audience != "nobody"}
        for _, event, audience in self.transcript.events:
            if isinstance(event, events.Shown) and event.variable not in shown:
                yield f"{event.variable} is shown to {audience[0]}, though nobody is to see it"
        reads_names = any(path[-1] == "name" and path[1:] for each in readings(self.scenario) for path in each.paths)
        if reads_names or any(phase.shows_names for phase in self.scenario.phases):
            return
        for _, event, audience in self.transcript.events:
            texts = re.findall(r'"([^"]*)"', event.model_dump_json(exclude={"at", "variable", "options"}))
            for name in self._roles.keys() & texts:
                yield from (f"{event.kind} names {name} to {seat}" for seat in audience if seat != name)

    def redeal(self, seat: str, until: int, rng: Random) -> tuple[LabScenario, Actions]:
        """Other personas and briefs; other answers where the seat sees none; and anonymous ones swapped."""
        records = self.transcript.asks.values()
        actions: dict[Cue, Action] = {Cue.by_number(each.seat, each.number): each.action for each in records}
        alike: defaultdict[object, list[AskRecord]] = defaultdict(list)
        for each in (each for each in records if each.seat != seat and isinstance(each.ask.about, Prompt)):
            prompt, phase = self._asked(each)
            circle = self._circle(each.seat, prompt.at)
            if phase.variable and self._is_unseen(phase, is_in_group=seat in circle):
                actions[Cue.by_number(each.seat, each.number)] = each.ask.random_action(rng)
            elif phase.variable and self._is_anonymous(phase):
                options = frozenset(each.ask.options.get("option", ()))
                alike[each.tick, circle, self._roles[each.seat], each.ask.action, options].append(each)
        for one, other in (rng.sample(together, 2) for together in alike.values() if together[1:]):
            actions[Cue.by_number(one.seat, one.number)] = other.action
            actions[Cue.by_number(other.seat, other.number)] = one.action
        return self._with_other_briefs(seat, f" ({rng.randrange(10**6)})"), actions

    def _with_other_briefs(self, seat: str, twist: str) -> LabScenario:
        scenario = self.scenario
        personas = {name: scenario.personas.get(name, CastMember()) for name in scenario.cast}
        personas |= {name: CastMember(about=twist) for name in scenario.cast if name != seat}
        others = {name: role for name, role in scenario.roles.items() if name != self._roles[seat]}
        roles = {name: role.model_copy(update={"brief": role.brief + twist}) for name, role in others.items()}
        return scenario.model_copy(update={"personas": personas, "roles": scenario.roles | roles})

    def _is_unseen(self, phase: Phase, *, is_in_group: bool) -> bool:
        """Whether nothing that follows from another's answer can reach a seat that is, or is not, in their group."""
        ways = self._read_as[phase.variable] | {phase.audience} - {"nobody"}
        is_direct = bool(ways) if is_in_group else "everyone" in ways
        return not (is_direct or self._reaches_others(self._depending_on(phase.variable)))

    def _is_anonymous(self, phase: Phase) -> bool:
        """Whether a seat cannot tell which of two alike members of a group gave which answer."""
        is_unordered = self._read_as[phase.variable] <= _WITHOUT_ORDER and not (phase.shows_names or phase.each_other)
        # On a network the two have different neighbours, and a list for each other member is in an order.
        is_listed = self.scenario.network or any(each.each_other == phase.variable for each in self.scenario.phases)
        follows = self._depending_on(phase.variable, of_own=True)
        return is_unordered and not is_listed and not self._reaches_others(follows)

    def _reaches_others(self, variables: set[str]) -> bool:
        shown = {
            each.variable or f"(talk {at})" for at, each in enumerate(self.scenario.phases) if each.audience != "nobody"
        }
        return any(self._read_as[each] or each in shown or each == ENDING for each in variables)

    def _depending_on(self, variable: str, *, of_own: bool = False) -> set[str]:
        """The variables whose values depend on one, however indirectly. With `of_own`, starting from a person's own."""
        found = {target for scope, source, target in self._flows if source == variable and not (of_own and scope)}
        while more := {target for _, source, target in self._flows if source in found} - found:
            found |= more
        return found

    @cached_property
    def _flows(self) -> list[tuple[str, str, str]]:
        """For each name in a formula: whose it is (nothing for one's own), its variable, and one that it decides."""
        return [
            ("".join(each for each in path[:-1] if each != "last"), path[-1], target)
            for reading in readings(self.scenario)
            for path in reading.paths
            for target in reading.decides or ("",)
        ]

    @cached_property
    def _read_as(self) -> defaultdict[str, set[str]]:
        """By variable, the ways in which the file reads other people's, such as `partner`."""
        ways = defaultdict(set)
        for scope, variable, _ in self._flows:
            if scope not in ("", "cast"):
                ways[variable].add(scope)
        return ways

    @cached_property
    def _groupings(self) -> dict[Moment, events.Grouped]:
        return {each.at: each for _, each, _ in self.transcript.events if isinstance(each, events.Grouped)}

    @cached_property
    def _roles(self) -> dict[str, str]:
        return dict(next(iter(self._groupings.values())).roles)

    def _circle(self, name: str, at: Moment) -> tuple[str, ...]:
        if self.scenario.network and self.scenario.regroup == "never":
            return name, *self.scenario.neighbours[name]
        return next(group for group in self._groupings[at].groups if name in group)

    def _asked(self, record: AskRecord) -> tuple[Prompt, Phase]:
        prompt = record.ask.about
        assert isinstance(prompt, Prompt)
        return prompt, self.scenario.phases[prompt.phase]
