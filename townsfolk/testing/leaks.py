"""The leak audit. It marks private texts and looks for the marks; and it deals the secrets anew."""

import inspect
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest
from random import Random
from typing import Any, NamedTuple

from townsfolk.agents.minds import ModelMind
from townsfolk.agents.persona import Persona
from townsfolk.agents.questions import Question, V
from townsfolk.agents.rules.mind import RuleMind
from townsfolk.errors import BadInput
from townsfolk.files.io import File
from townsfolk.runs.in_memory import offline_players, run_in_memory
from townsfolk.runs.scenarios import Options, resolve
from townsfolk.sim.asks import Action, Ask
from townsfolk.sim.events import Event, Told
from townsfolk.sim.players import Player, Turn
from townsfolk.sim.records import AskRecord, Journal
from townsfolk.sim.scripts import Actions, ScriptedPlayer
from townsfolk.sim.transcript import Transcript
from townsfolk.sim.values import Value
from townsfolk.testing.marks import Marks, marks_by_part, marks_in
from townsfolk.text.words import as_json
from townsfolk.worlds.scenario import Scenario
from townsfolk.worlds.secrets import Secrets
from townsfolk.worlds.world import World

_MOST_LEAKS = 10


@dataclass(slots=True)
class Audit:
    """What an audit tested, and what it found."""

    runs: int = 0
    marks: int = 0
    redeals: int = 0
    changed: int = 0
    """Re-deals in which something that the seat could not see was really otherwise. At zero, nothing was tested."""
    leaks: list[str] = field(default_factory=list)
    """A sentence for each leak: what leaked, to whom and when."""

    @property
    def passed(self) -> bool:
        """True if nothing leaked, and some secret was really put to the test."""
        return self.changed > 0 and not self.leaks


def audit(
    scenario: File,
    *,
    seeds: int = 3,
    seed: int = 0,
    redeals: int = 16,
    settings: Mapping[str, Any] | None = None,
) -> Audit:
    """Play a `scenario` on rules, and look for anything that a seat learns and should not. Returns an `Audit`.

    It plays `seeds` runs, from the first `seed`. In each it deals the other seats' secrets anew `redeals` times, and
    checks that one seat's view stays the same. `settings` changes the scenario by dotted key.
    """
    _, world, resolved = resolve(scenario, Options(settings or {}))
    return audit_world(world, resolved, range(seed, seed + seeds), redeals)


def audit_world(world: World[Any], scenario: Scenario, seeds: range, redeals: int) -> Audit:
    if not seeds or seeds.start < 0 or redeals < 1:
        raise BadInput("an audit needs a seed or more, from 0 up, and a re-deal or more")
    if world.secrets is None:
        raise BadInput(
            f"the world {world.name} declares no secrets, so there is nothing to audit; "
            "if it has some, give it secrets=townsfolk.anonymous(...)"
        )
    result = Audit()
    for seed in seeds:
        leaks = _Trial(world, world.secrets, scenario, seed, result).leaks(redeals)
        result.leaks += [f"seed {seed}: {leak}" for leak in dict.fromkeys(islice(leaks, _MOST_LEAKS))]
        result.runs += 1
        if len(result.leaks) >= _MOST_LEAKS:
            break
    return result


class _Given(NamedTuple):
    """Something that a seat was given."""

    tick: int
    what: str
    text: str


def _event(tick: int, event: Event) -> _Given:
    return _Given(tick, f"the event {event.kind}", f"{event.describe()} {event.model_dump_json()}")


def _ask(tick: int, ask: Ask[Action]) -> _Given:
    return _Given(tick, f"the ask {ask.action.kind}", f"{dict(ask.options)} {ask.about!r} {ask.ticks} {ask.fallback!r}")


@dataclass(frozen=True, slots=True)
class _Prompter:
    """Renders the prompt that a model would be sent, and answers by rule."""

    mind: ModelMind
    rules: RuleMind
    note: Callable[[str, _Given], None]
    marks: Marks | None = None
    needs_io: bool = False

    async def answer(self, question: Question[V], turn: Turn) -> V:
        prompt = self.mind.prompt(question)
        text = f"{prompt.system}\n{prompt.user}\n{as_json(dict(prompt.form.options))}"
        self.note(turn.seat, _Given(turn.tick, f"the prompt for {question.purpose}", text))
        answer = await self.rules.answer(question, turn)
        return self.marks.marked(turn.seat, answer) if self.marks else answer


class _Witness(ScriptedPlayer):
    """Acts by the script. Meanwhile an agent takes in all that the seat is given, and that is noted."""

    def __init__(self, actions: Actions, agent: Player, view: list[_Given]) -> None:
        super().__init__(actions)
        self._agent = agent
        self._view = view

    def observe(self, events: Sequence[Told], journal: Journal) -> None:
        self._view += [_event(told.tick, told.event) for told in events]
        self._agent.observe(events, journal)

    async def act(self, turn: Turn) -> Action:  # type: ignore[override]
        self._view.append(_ask(turn.tick, turn.ask))
        wish = self._agent.act(turn)
        wish = await wish if inspect.isawaitable(wish) else wish
        self._view.append(_Given(turn.tick, "what its agent would do", wish.model_dump_json()))
        return super().act(turn)


class _Trial:
    """The audit of one run."""

    def __init__(
        self, world: World[Any], secrets: type[Secrets[Any]], scenario: Scenario, seed: int, result: Audit
    ) -> None:
        self._world = world
        self._secrets = secrets
        self._seed = seed
        self._result = result
        self._marks = Marks()
        personas = {seat: self._marks.marked(seat, own) for seat, own in scenario.personas.items()}
        self._scenario = secrets.marked(scenario.model_copy(update={"personas": personas}), self._marks.mark)
        self._prompts: defaultdict[str, list[_Given]] = defaultdict(list)

    def leaks(self, redeals: int) -> Iterator[str]:
        agent = self._agents(self._scenario, lambda seat, given: self._prompts[seat].append(given), self._marks)
        players = {seat: agent(seat) for seat in self._scenario.all_seats}
        transcript = run_in_memory(self._world, self._scenario, self._seed, players).transcript
        secrets = self._secrets(self._scenario, transcript)
        self._result.marks += len(self._marks.texts)
        yield from secrets.misdirected_events()
        yield from self._stray_marks(secrets, transcript)
        rng, cast = Random(f"audit {self._seed}"), self._scenario.cast
        asked = {record.seat for record in transcript.asks.values()}
        order = rng.sample(cast, len(cast))
        services = [each for each in self._scenario.service_seats() if each in asked]
        rng.shuffle(services)
        # Many service seats must not use up the re-deals before a player has had one.
        seats = [*services[:1], *order, *services[1:]]
        for nth in range(redeals):
            # A late moment shows most of the game, and an early one leaves most secrets free to change. The very
            # last tick may well show everything, as the end of a game does.
            latest = max(transcript.ticks - 1, 1)
            until = rng.randint(1, latest) if nth % 2 else latest
            yield from self._redeal(secrets, transcript, seats[nth // 2 % len(seats)], until, rng)

    def _stray_marks(self, secrets: Secrets[Any], transcript: Transcript) -> Iterator[str]:
        """A mark may reach another seat only from an action, by an event that the rules allow.

        Service seats are told no events, so what they are asked counts as one.
        """
        origins: defaultdict[int, list[tuple[AskRecord, Value, str]]] = defaultdict(list)
        for record in transcript.asks.values():
            self._prompts[record.seat].append(_ask(record.tick, record.ask))
            for part, name, mark in marks_by_part(record.action):
                origins[mark].append((record, part, name))
        learned: dict[tuple[str, int], int] = {}
        tellings = [(_event(tick, event), audience) for tick, event, audience in transcript.events]
        services = self._scenario.service_seats()
        tellings += [
            (_ask(each.tick, each.ask), (each.seat,)) for each in transcript.asks.values() if each.seat in services
        ]
        for given, audience in tellings:
            for seat, mark in self._foreign(audience, given):
                learned.setdefault((seat, mark), given.tick)
                is_allowed = any(secrets.may_learn(seat, given.tick, *origin) for origin in origins[mark])
                if not (is_allowed or mark in marks_in(secrets.texts_shown_to(seat))):
                    yield self._stray(seat, mark, given)
        for seat, prompts in self._prompts.items():
            for given in prompts:
                for _, mark in self._foreign([seat], given):
                    if learned.get((seat, mark), given.tick + 1) > given.tick:
                        yield self._stray(seat, mark, given)

    def _foreign(self, seats: Sequence[str], given: _Given) -> list[tuple[str, int]]:
        marks = sorted(mark for mark in marks_in(given.text) if mark < len(self._marks.texts))
        return [(seat, mark) for mark in marks for seat in seats if self._marks.texts[mark][0] != seat]

    def _stray(self, seat: str, mark: int, given: _Given) -> str:
        (owner, text), when = self._marks.texts[mark], self._scenario.clock.label(given.tick)
        return f'at {when}, {given.what} gives {seat} a private text of {owner}\'s: "{text:.100}"'

    def _redeal(
        self, secrets: Secrets[Any], transcript: Transcript, seat: str, until: int, rng: Random
    ) -> Iterator[str]:
        while (other := secrets.redeal(seat, until, rng)) is None:
            if not (until := until * 3 // 4):
                return
        true = self._scenario, {cue: record.action for cue, record in transcript.asks.items()}
        (view, events), (other_view, other_events) = (self._witness(*each, seat, until) for each in (true, other))
        self._result.redeals += 1
        self._result.changed += events != other_events or self._personas(true[0]) != self._personas(other[0])
        nothing = _Given(until, "nothing", "")
        for one, another in zip_longest(view, other_view, fillvalue=nothing):
            if one != another:
                when = self._scenario.clock.label(min(one.tick, another.tick))
                yield f"at {when}, {seat} can tell two deals apart that should look alike: {_contrast(one, another)}"
                return

    def _witness(self, scenario: Scenario, actions: Actions, seat: str, until: int) -> tuple[list[_Given], object]:
        """One seat's view of a scripted run, and everything that happened in it."""
        view: list[_Given] = []
        players: dict[str, Player] = {name: ScriptedPlayer(actions) for name in scenario.all_seats}
        players[seat] = _Witness(actions, self._agents(scenario, lambda _, given: view.append(given))(seat), view)
        transcript = run_in_memory(self._world, scenario, self._seed, players, until).transcript
        # Where only totals are told, two seats can swap their actions and leave every event as it was.
        actions = {cue: each.action for cue, each in transcript.asks.items() if each.tick + each.ask.ticks < until}
        return view, (transcript.events, actions)

    def _personas(self, scenario: Scenario) -> list[Persona]:
        """A brief is a secret although no event holds it."""
        factory = offline_players(self._world, scenario, "rules")
        return [factory.generative(seat).agent.persona for seat in scenario.cast]

    def _agents(
        self, scenario: Scenario, note: Callable[[str, _Given], None], marks: Marks | None = None
    ) -> Callable[[str], Player]:
        rules = RuleMind(self._world.rules)
        factory = offline_players(
            self._world, scenario, "model:audit", lambda mind: _Prompter(mind, rules, note, marks)
        )
        return factory.player


def _contrast(one: _Given, other: _Given) -> str:
    if one[:2] != other[:2]:
        return f"{one.what} at tick {one.tick} in one, and {other.what} at tick {other.tick} in the other"
    at = max(next((at for at, (a, b) in enumerate(zip_longest(one.text, other.text)) if a != b), 0) - 60, 0)
    return f"{one.what} has {one.text[at : at + 140]!r} in one, and {other.text[at : at + 140]!r} in the other"
