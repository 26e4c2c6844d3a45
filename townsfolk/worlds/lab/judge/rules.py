"""The lab's judge: it plays a file's phases, round after round."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain, count

from townsfolk.judges.ballots import winner
from townsfolk.judges.base import Judge, Metrics
from townsfolk.sim.asks import Ask, Think
from townsfolk.sim.engine import Simulation
from townsfolk.sim.events import NOBODY, Event
from townsfolk.sim.processes import Process
from townsfolk.text.words import quoted
from townsfolk.worlds.lab import events
from townsfolk.worlds.lab.actions import Answer, Moment, Reflection, Speech
from townsfolk.worlds.lab.formulas import Datum, Written
from townsfolk.worlds.lab.judge.asks import ask_for, order_of_others, prompt_for
from townsfolk.worlds.lab.judge.groups import Deal, Group
from townsfolk.worlds.lab.judge.rounds import RoundState
from townsfolk.worlds.lab.metrics import Tally
from townsfolk.worlds.lab.phases import Phase
from townsfolk.worlds.lab.settings import LabScenario, Role


class LabJudge(Judge[LabScenario]):
    """All groups keep step, so that how long a phase takes tells nobody what happened in it."""

    state: RoundState

    def __init__(self, simulation: Simulation, settings: LabScenario) -> None:
        super().__init__(simulation, settings)
        self.deal = Deal(settings, self.rng("deal"))
        self.totals: dict[str, float] = dict.fromkeys(settings.cast, 0)
        self.instructions: dict[str, str] = {}
        self.tally = Tally(settings)

    def metrics(self) -> Metrics:
        return self.tally.metrics()

    def change_settings(self, settings: LabScenario) -> None:
        """The round under way keeps its values and instructions, and takes any other change at once."""
        self.settings = settings
        if self.now:
            self.state.settings = settings

    def run(self) -> Process:
        groups: list[Group] = []
        for game in range(1, self.settings.game_count + 1):
            if game == 1 or self.settings.regroup != "never":
                groups = self.deal.groups(self.settings.cast, self.rng("groups"))
            yield from self.play_game(game, groups)

    def play_game(self, game: int, groups: list[Group]) -> Process:
        playing, earlier = list(self.settings.cast), dict[str, RoundState]()
        numbers = {group: number for number, group in enumerate(groups, 1)}
        for number in count(1):
            self.begin_round(game, number, groups, earlier)
            for index in range(len(self.settings.phases)):
                yield from self.play_phase(index)
            yield from self.end_round(numbers)
            earlier = earlier | dict.fromkeys(self.state.variables, self.state)
            if number >= self.settings.rounds or not (groups := self.groups_that_go_on()):
                return
            if self.settings.regroup == "each round":
                left = self.state.variables.keys() - {name for group in groups for name in group}
                playing = [name for name in playing if name not in left]
                groups = self.deal.groups(playing, self.rng("groups"))
                numbers = {group: number for number, group in enumerate(groups, 1)}

    def groups_that_go_on(self) -> list[Group]:
        """One draw serves all groups, as in a laboratory, where games that end by chance end together."""
        state, settings, draw = self.state, self.settings, self.rng("go on").random()
        return [
            group
            for group in state.groups
            if not state.holds(settings.until, group[0]) and draw < state.number(settings.go_on, group[0])
        ]

    def begin_round(self, game: int, number: int, groups: list[Group], earlier: dict[str, RoundState]) -> None:
        settings, roles = self.settings, self.deal.roles
        at = Moment.of(game, number, games=settings.game_count, rounds=settings.rounds)
        common = {"game": game, "round": number, "rounds": settings.rounds, "group_size": settings.members, "payoff": 0}
        variables: dict[str, dict[str, Datum]] = {}
        for name in chain(*groups):
            own: dict[str, Datum] = {"name": name, "role": roles[name], "total": self.totals[name]}
            variables[name] = {**settings.values, **self.deal.levels(name, game), **common, **own}
        self.state = RoundState(settings, at, groups, variables, earlier, self.rng)
        self.tell(events.Grouped(at=at, groups=tuple(groups), roles=tuple(roles.items())), to=NOBODY)
        self.state.carry_over()
        self.instruct()

    def instruct(self) -> None:
        """Tell people their instructions and briefs, if these read otherwise than before."""
        state, changed = self.state, {}
        for name in state.variables:
            role = self.settings.roles.get(self.deal.roles[name], Role())
            text = f"{state.text(self.settings.instructions, name)}\n\n{state.text(role.brief, name)}".strip()
            if text != self.instructions.get(name, ""):
                self.instructions[name] = text
                changed[name] = events.Instructed(at=state.at, text=text)
        self.tell_each(changed)

    def tell_each(self, by_seat: Mapping[str, Event]) -> None:
        """Tell each seat its own event. Those that are equal are recorded once."""
        audiences = defaultdict(list)
        for name, event in by_seat.items():
            audiences[event].append(name)
        for event, audience in audiences.items():
            self.tell(event, to=audience)

    def play_phase(self, index: int) -> Process:
        state, phase = self.state, self.settings.phases[index]
        roles = phase.who or self.deal.roles.values()
        people = [name for name in state.variables if self.deal.roles[name] in roles and state.holds(phase.when, name)]
        if phase.kind == "talk":
            yield from self.talk(index, people)
        elif phase.kind:
            yield from self.decide(index, people)
        phase = self.settings.phases[index]  # A faulty formula may have been mended while people were deciding.
        for variable, formula in phase.set.items():
            state.assign(variable, formula, people)
        for variable, formula in phase.shared.items():
            state.share(variable, formula, people)
        if phase.pay:
            self.pay({name: state.number(phase.pay, name) for name in people})
        texts = {name: state.text(phase.tell, name) for name in people}
        self.tell_each({name: events.Informed(at=state.at, text=text) for name, text in texts.items() if text})

    def pay(self, amounts: Mapping[str, float]) -> None:
        for name, amount in amounts.items():
            self.state.add(name, "payoff", amount)
            self.totals[name] = self.state.add(name, "total", amount)

    def talk(self, index: int, people: Sequence[str]) -> Process:
        phase, state, speakers = self.settings.phases[index], self.state, set(people)
        orders = [self.rng("speakers").sample(group, len(group)) for group in state.groups]
        slots = [people] if phase.at_once else [speakers.intersection(slot) for slot in zip(*orders, strict=True)]
        for slot in slots * phase.turns:
            prompts = {name: prompt_for(state, index, name) for name in sorted(slot)}
            speeches = yield {name: Ask(Speech, about=prompt, fallback=Speech()) for name, prompt in prompts.items()}
            # In the order of the seats, words without a name could be followed from round to round.
            for name, speech in sorted(speeches.items(), key=lambda it: "" if phase.shows_names else it[1].words):
                if speech.words:
                    self.say(name, speech.words, phase)

    def say(self, name: str, words: str, phase: Phase) -> None:
        at, hearers = self.state.at, self.state.audience(name, phase.audience)
        self.tell(events.Said(at=at, actor=name, words=words), to=[name, *hearers] if phase.shows_names else name)
        if hearers and not phase.shows_names:
            self.tell(events.Informed(at=at, text=f"Someone else said: {quoted(words)}"), to=hearers)

    def decide(self, index: int, people: Sequence[str]) -> Process:
        phase, state = self.settings.phases[index], self.state
        others = {name: order_of_others(state, phase, name) for name in people}
        # Someone who is to choose for each other member, and has none, has nothing to choose.
        asks = {
            name: ask_for(state, index, name, others[name]) for name in people if others[name] or not phase.each_other
        }
        actions: dict[str, Answer] = yield asks
        answers: dict[str, Datum] = dict.fromkeys(people, ())
        for name, action in actions.items():
            self.tell(events.Answered.of(name, phase, asks[name], action), to=name)
            answers[name] = Written(quoted(action.value)) if phase.answer else action.value
            for other, number in zip(others[name], action.value if phase.each_other else (), strict=True):
                state.received.setdefault((other, phase.variable), []).append(number)
        for name, answer in answers.items():
            state.variables[name][phase.variable] = answer
        if phase.vote:
            self.count_votes(phase, answers)
        else:
            self.show(phase, answers)

    def show(self, phase: Phase, answers: Mapping[str, Datum]) -> None:
        seen: defaultdict[str, dict[str, Datum]] = defaultdict(dict)
        for name, answer in answers.items():
            for hearer in self.state.audience(name, phase.audience):
                seen[hearer][name] = answer
        shown = partial(events.Shown.of, self.state.at, phase)
        self.tell_each({hearer: shown(its_answers) for hearer, its_answers in seen.items()})

    def count_votes(self, phase: Phase, votes: Mapping[str, Datum]) -> None:
        state, told = self.state, {}
        counted = partial(events.Counted.of, state.at, phase)
        for name in state.variables:
            if ballots := {voter: votes[voter] for voter in state.circle(name) if voter in votes}:
                result = winner(list(ballots.values()), needs=phase.needs)
                state.results[name, phase.variable] = "" if result is None else result
                if phase.audience in ("group", self.deal.roles[name]):
                    told[name] = counted(ballots, result=result)
        self.tell_each(told)

    def end_round(self, numbers: Mapping[Group, int]) -> Process:
        """Record everyone's variables, and let agents think. A group keeps its number when others have finished."""
        state, every = self.state, self.settings.reflect_every
        for group in state.groups:
            for name in group:
                record = events.Recorded(
                    at=state.at, person=name, group=numbers[group], variables=state.record_of(name)
                )
                self.tell(record, to=NOBODY)
                self.tally.add(record)
        is_due = every and state.at.round % every == 0
        yield dict.fromkeys(state.variables, Ask(Think, about=Reflection() if is_due else None))
