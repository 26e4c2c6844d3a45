"""Executing a run: its judge goes through the recorded past on stored actions, and then players take the seats."""

from array import array
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from types import TracebackType
from typing import Self

from townsfolk.agents.agent import AgentPast
from townsfolk.errors import BadInput, Stopped
from townsfolk.llm.access import Access
from townsfolk.llm.gateway import Gateway
from townsfolk.llm.settings import Limits
from townsfolk.replays.answers import CallCache
from townsfolk.replays.past import RecordedHistory
from townsfolk.replays.recorder import Recorder
from townsfolk.runs.loading import past_before_ask
from townsfolk.runs.players import ExternalIO, MindOverride, PlayerFactory
from townsfolk.runs.spec import RunSpec
from townsfolk.runs.watchdog import Watchdog
from townsfolk.sim.engine import Simulation
from townsfolk.sim.loop import BackgroundLoop, result_of
from townsfolk.sim.players import Player
from townsfolk.sim.seats import Pending

_PATIENCE_SECONDS = 600.0
_PATIENCE_AFTER_CTRL_C = 3.0
"""How long calls in flight, which are paid for, are waited for when a run ends early."""


class Execution:
    """A context manager, since it may start a thread. Call `catch_up`, `seat_players` and `run_to_end` in turn."""

    def __init__(
        self,
        spec: RunSpec,
        access: Access,
        limits: Limits,
        past: RecordedHistory | None = None,
        engine: type[Simulation] = Simulation,
    ) -> None:
        scenario = spec.scenario
        access.check_allowed(scenario.code())
        self.spec = spec
        self.seating = spec.seating_at()
        self.recorder = Recorder(past)
        self.horizon = scenario.horizon
        self.gateway = Gateway(CallCache(), self.seating.scenario.llm, access, limits, self.seating.scenario.fallbacks)
        self._past = past
        self._stages = dict(spec.stages())
        self._told_by_ask: defaultdict[str, array[int]] = defaultdict(lambda: array("q"))
        """By seat, for each stored ask: how many events the seat had been told."""
        self._loop = BackgroundLoop()
        self.simulation = engine(
            dict.fromkeys(scenario.all_seats),
            clock=scenario.clock,
            seed=spec.seed,
            store=self.recorder,
            loop=self._loop,
            services=scenario.service_seats(),
        )
        self._watchdog = Watchdog(spec, self.simulation, self.gateway.budget, limits)
        self.judge = spec.world.begin(self.simulation, scenario)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: object, trace: TracebackType | None) -> None:
        try:
            if self._loop.started:
                patience = _PATIENCE_AFTER_CTRL_C if kind is KeyboardInterrupt else _PATIENCE_SECONDS
                result_of(self._loop.submit(self.gateway.close(patience)))
        finally:
            self._loop.close()

    def catch_up(self, on_ask: Callable[[Pending], None] | None = None) -> None:
        """Take the judge through the past, with no players. Raises `Difference` if its events come out otherwise."""
        simulation, past = self.simulation, self._past
        while past and simulation.now < past.ticks:
            if not simulation.running:
                raise past.difference(simulation.now, "more ticks", "the end of the world")
            self._pass_idle_ticks(past.ticks)
            past.check_answered(simulation.asks_due())
            self._step()
            for pending in simulation.unanswered:
                past.answer(pending)
                if pending.from_file:
                    self._told_by_ask[pending.turn.seat].append(pending.told)
                    if on_ask:
                        on_ask(pending)
            simulation.unanswered.clear()

    def seat_players(
        self, external_io: ExternalIO | None = None, mind_override: MindOverride | None = None
    ) -> dict[str, Player]:
        """Make the players, with their agents as the past left them. They start on any asks that are still open."""
        factory = PlayerFactory(self.seating, self.gateway, mind_override, external_io)
        players = {seat: factory.player(seat, partial(self.agent_past, seat)) for seat in self.simulation.seats}
        for seat, player in players.items():
            self.simulation.seats[seat].fill(player)
        return players

    def agent_past(self, seat: str, asks: int | None = None) -> AgentPast | None:
        """What a seat's agent was after so many of its asks, or after all that are stored."""
        told, past = self._told_by_ask[seat][:asks], self._past
        while past and told and not self.spec.seating_after(past.actions[seat, len(told) - 1].changes).has_mind(seat):
            told.pop()
        if not (past and told):
            return None
        history = self.simulation.seats[seat].history[: told[-1]]
        return past_before_ask(past.run_file, seat, history, self.recorder.event_ids[seat], told)

    def run_to_end(self, pause_at: int | None = None) -> None:
        while self.simulation.running and self.simulation.now != self.horizon:
            if self.simulation.now == pause_at:
                raise Stopped("it was paused")
            self._watchdog.check()
            self._pass_idle_ticks(self.horizon, pause_at)
            if not self.simulation.wait_for_due(self.recorder.seconds_to_next_save):
                self.recorder.save()  # A slow answer must not keep the finished ticks off the disk.
            self._step()
        metrics = self.judge.metrics()
        for name, value in metrics.items():
            if not (value is None or isinstance(value, int | float)):
                raise BadInput(f"the judge's metric {name} is {value!r:.60}; a metric is a number or None")
        self.simulation.wait_for_answers()
        self.gateway.brake.check_at_the_end()
        self.recorder.finish(self.simulation.drain(), metrics)

    def _pass_idle_ticks(self, *ends: int | None) -> None:
        """The tick before an end is always stepped, so that the record reaches it; and so is one with a change."""
        now = self.simulation.now
        stops = [end - 1 for end in ends if end is not None] + [change.tick for change in self.spec.changes]
        self.simulation.pass_idle_ticks(min((stop for stop in stops if stop >= now), default=now))

    def _step(self) -> None:
        now = self.simulation.now
        if seating := self._stages.get(now):
            self.judge.change_settings(seating.scenario)
        for change in self.spec.changes:
            if change.tick == now and change.kind == "whisper":
                self.judge.whisper(change.target, change.value)
        self.simulation.step()
