import asyncio
import threading
from datetime import datetime

import pytest

from townsfolk.errors import BadInput, Stopped
from townsfolk.judges.base import Judge
from townsfolk.sim.asks import Action, Ask
from townsfolk.sim.clock import Clock
from townsfolk.sim.engine import Simulation
from townsfolk.sim.events import EVERYONE, NOBODY, Event
from townsfolk.sim.loop import BackgroundLoop
from townsfolk.sim.players import Player
from townsfolk.sim.processes import First, Round, Signal, Sleep

CLOCK = Clock(datetime(2025, 5, 12, 7), 10)


class Note(Event):
    text: str

    def describe(self):
        return self.text


class Pick(Action):
    choice: str


class Picker(Player):
    def __init__(self, *choices):
        self.choices = list(choices)
        self.seen, self.turns, self.threads = [], [], set()

    def observe(self, events, journal):
        self.seen += events

    def act(self, turn):
        self.turns.append((turn.number, turn.problem, [told.event.text for told in self.seen]))
        self.threads.add(threading.current_thread())
        return Pick(choice=self.choices.pop(0) if self.choices else "a")


class Stage(Judge):
    """Runs one process, and keeps what was recorded."""

    def __init__(self, players):
        self.records, self.loop = [], BackgroundLoop()
        super().__init__(Simulation(players, clock=CLOCK, seed=1, store=self, loop=self.loop), None)

    def run(self):
        yield from ()

    def metrics(self):
        return {}

    def add(self, record):
        self.records.append(record)

    def note(self, text, to=NOBODY):
        self.tell(Note(text=text), to=to)

    @property
    def notes(self):
        return [(tick, event.describe()) for record in self.records for tick, event, _ in record.events]

    @property
    def asks(self):
        return [ask for record in self.records for ask in record.asks]


def play(process, **players):
    stage = Stage(players)
    stage.simulation.begin(process(stage))
    try:
        while stage.simulation.running:
            stage.simulation.step()
        stage.add(stage.simulation.drain())
    finally:
        stage.loop.close()
    return stage


def later(judge, ticks, text):
    yield Sleep(ticks)
    judge.note(text)
    return text


def test_processes_run_by_tick_and_then_in_the_order_of_their_start():
    def main(judge):
        def twice():
            yield Sleep(1)
            yield from later(judge, 1, "first")

        judge.start(twice())
        judge.start(later(judge, 2, "second"))
        judge.start(later(judge, 1, "early"))
        yield Sleep(3)

    assert play(main).notes == [(1, "early"), (2, "first"), (2, "second")]


def test_cancelling_a_process_ends_its_descendants_but_not_what_it_detached():
    def main(judge):
        def child():
            judge.start(later(judge, 5, "grandchild"))
            yield Sleep(1)

        def parent():
            judge.start(child())
            judge.start(later(judge, 5, "detached"), detached=True)
            yield from later(judge, 5, "parent")

        task = judge.start(parent())
        yield Sleep(3)
        task.cancel()
        yield Sleep(5)

    assert play(main).notes == [(5, "detached")]


def test_the_first_of_several_things_resumes_a_process_once():
    def main(judge):
        signal = Signal()

        def fire():
            yield Sleep(2)
            signal.fire("rang")

        judge.start(fire())
        judge.note(str((yield First(Sleep(5), signal))))
        judge.note(str((yield First(signal, judge.start(later(judge, 10, "done"))))))

    assert play(main).notes == [(2, "(1, 'rang')"), (12, "done"), (12, "(1, 'done')")]


def test_a_withdrawn_ask_runs_to_its_end_and_is_recorded_without_effect():
    def main(judge):
        judge.note(str((yield First(Round({"ann": Ask(Pick, ticks=5, choice=("a", "b"))}, 5), Sleep(2)))))

    stage = play(main, ann=Picker("b"))
    assert stage.notes == [(2, "(1, None)")]
    assert [ask.action.choice for ask in stage.asks] == ["b"]
    assert stage.records[-1].withdrawn == [("ann", 0)]


def test_a_round_takes_its_ticks_even_when_it_asks_nobody():
    def main(judge):
        yield {}
        yield Round({}, ticks=4)
        judge.note("over")

    assert play(main).notes == [(5, "over")]


def test_a_bare_round_cannot_hide_a_long_ask():
    def main(judge):
        yield {"ann": Ask(Pick, ticks=3, choice=("a", "b"))}

    with pytest.raises(ValueError, match="as long as its asks"):
        play(main, ann=Picker())


def test_a_seat_numbers_only_its_own_events_and_an_ask_sees_only_earlier_ones():
    def main(judge):
        judge.note("secret", to="bob")
        judge.note("before", to=EVERYONE)
        judge.start(judge.ask("ann", Ask(Pick, ticks=3, choice=("a", "b"))))
        yield Sleep(1)
        judge.note("during", to=EVERYONE)
        yield Sleep(5)

    ann = Picker()
    play(main, ann=ann, bob=Picker())
    assert ann.turns == [(0, None, ["before"])]
    assert [(told.number, told.event.text) for told in ann.seen] == [(0, "before"), (1, "during")]
    assert ann.threads == {threading.current_thread()}


def test_an_illegal_action_is_explained_and_asked_again_and_then_falls_back():
    def main(judge):
        for _ in range(2):
            pick = yield from judge.ask("ann", Ask(Pick, choice=("a", "b"), fallback=Pick(choice="a")))
            judge.note(pick.choice)

    ann = Picker("x", "b", "x", "y", "z")
    stage = play(main, ann=ann)
    assert stage.notes == [(1, "b"), (2, "a")]
    assert ann.turns[1][1] == "'x' is not an option for choice; choose from 'a', 'b'"
    assert [len(ask.journal.fallbacks) for ask in stage.asks] == [0, 1]


def test_the_world_runs_on_while_a_player_thinks_and_its_asks_stay_in_order():
    released = threading.Event()

    class Slow(Picker):
        needs_io = True

        async def act(self, turn):
            if turn.number == 0:
                assert await asyncio.to_thread(released.wait, 20)
            return super().act(turn)

    def main(judge):
        long = judge.start(judge.ask("ann", Ask(Pick, ticks=10, choice=("a", "b"))))
        yield Sleep(5)
        released.set()
        judge.note((yield from judge.ask("ann", Ask(Pick, choice=("a", "b")))).choice)
        judge.note((yield long).choice)

    assert play(main, ann=Slow("a", "b")).notes == [(6, "b"), (10, "a")]


def test_a_player_that_was_stopped_mid_thought_is_asked_nothing_more():
    class Failing(Picker):
        needs_io = True

        def act(self, turn):
            super().act(turn)
            raise Stopped("an outage")

    def main(judge):
        judge.start(judge.ask("ann", Ask(Pick, ticks=10, choice=("a", "b"))))
        yield Sleep(1)
        yield {"ann": Ask(Pick, choice=("a", "b"))}

    ann = Failing()
    with pytest.raises(Stopped, match="an outage"):
        play(main, ann=ann)
    assert len(ann.turns) == 1


def test_a_hidden_draw_shifts_no_other():
    def main(hidden):
        def process(judge):
            for _ in range(hidden):
                judge.rng("ties").random()
            yield Sleep(1)
            judge.rng("ties", "bob").random() if hidden else None
            judge.note(str(judge.rng("ties").random()))

        return process

    assert play(main(0)).notes == play(main(3)).notes


def test_a_value_that_its_holder_could_change_is_refused():
    with pytest.raises(TypeError, match="use a tuple"):

        class Leaky(Event):
            names: tuple[list[str], ...]


@pytest.mark.parametrize(
    ("given", "tick"),
    [
        ("day 1 07:00", 0),
        ("Day 2, 5pm", 34 * 360),
        ("day 1", 0),
        ("day 2", 17 * 360),
        ("8:30", 540),
        ("2025-05-12T07:00:30", 3),
        ("2025-05-12 08:00", 360),
        (" 42 ", 42),
        (datetime(2025, 5, 12, 7, 1), 6),
    ],
)
def test_a_time_can_be_written_in_several_ways(given, tick):
    assert CLOCK.parse(given) == tick


@pytest.mark.parametrize("given", ["soon", "day 1 06:00", "day 0", -1, "day 1 25:00", ""])
def test_what_is_no_time_in_the_run_is_refused(given):
    with pytest.raises(BadInput):
        CLOCK.parse(given)
