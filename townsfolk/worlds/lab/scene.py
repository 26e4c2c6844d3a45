"""Drawing an experiment: the people in their groups or their network, and a chart of the first number they choose."""

from collections import defaultdict
from math import ceil, sqrt

from pygame import FRect

from townsfolk.replays.rows import EventRow
from townsfolk.viewer.boards import draw_people
from townsfolk.viewer.canvas import Canvas
from townsfolk.viewer.charts import Chart, Series, draw_chart
from townsfolk.viewer.colours import GOLD, NIGHT, PANEL, RULE, Colour
from townsfolk.viewer.labels import Labels
from townsfolk.viewer.ring import in_a_ring
from townsfolk.viewer.scene import FrameState, Scene, SeatBoxes
from townsfolk.viewer.timeline import Timeline, Track
from townsfolk.worlds.lab import events
from townsfolk.worlds.lab.formulas import as_text
from townsfolk.worlds.lab.networks import seated

_GAP = 10
_MOST_LINES = 24


class LabScene(Scene):
    ticks_a_second = 0.5

    def __init__(self, timeline: Timeline) -> None:
        super().__init__(timeline)
        scenario = timeline.replay.scenario
        self._network = (
            seated(scenario["network"], tuple(scenario["personas"]), scenario.get("columns") or {})
            if scenario["regroup"] == "never"
            else {}
        )
        numbers = (each["choose"] for each in scenario["phases"] if each["high"] and not each["each_other"])
        self._charted = next(numbers, None) if scenario["rounds"] > 1 else None
        self._groupings = Track[events.Grouped]()
        self._said = Track[events.Said]()
        self._answers: defaultdict[str, Track[events.Answered]] = defaultdict(Track)

    def add_event(self, event: EventRow) -> None:
        if event.kind == events.Grouped.kind:
            self._groupings.add(event.tick, self.timeline.read(event, events.Grouped))
        elif event.kind == events.Said.kind:
            self._said.add(event.tick, self.timeline.read(event, events.Said))
        elif event.kind == events.Answered.kind:
            answered = self.timeline.read(event, events.Answered)
            if not (answered.is_words or answered.others):
                self._answers[answered.actor].add(event.tick, answered)

    def is_routine(self, event: EventRow) -> bool:
        return event.kind in (events.Grouped.kind, events.Recorded.kind)

    def mark(self, event: EventRow) -> Colour | None:
        return GOLD if event.kind == events.Grouped.kind else None

    def time_label(self, now: float) -> str:
        return f"tick {int(now)}"

    def draw(self, canvas: Canvas, area: FRect, frame: FrameState) -> SeatBoxes:
        canvas.rect(area, NIGHT)
        room = area.inflate(-2 * _GAP, -2 * _GAP)
        if self._charted:
            room.height *= 0.66
            self._draw_chart(canvas, FRect(room.left, room.bottom, room.width, area.bottom - room.bottom - _GAP), frame)
        # A seat is not told who is in which group, so its view has everyone in one room, and no network.
        grouping = self._groupings.value(frame.now, None)
        captions = dict(grouping.roles if grouping else ())
        for name, answers in self._answers.items():
            if latest := answers.value(frame.now, None):
                captions[name] = as_text(round(it, 1) if isinstance(it := latest.answer, float) else it)
        if grouping and self._network:
            bodies = self._draw_network(canvas, room, frame, captions)
        else:
            bodies = self._draw_groups(
                canvas, room, frame, captions, grouping.groups if grouping else (self.timeline.seats,)
            )
        for _, said in self._said.between(frame.now - 1, frame.now)[-1:]:
            if said.actor in bodies:
                Labels(canvas, area).bubble(
                    said.actor, said.words, bodies[said.actor], self.colour(said.actor), 320, 7, 12
                )
        return bodies

    def _draw_groups(
        self,
        canvas: Canvas,
        room: FRect,
        frame: FrameState,
        captions: dict[str, str],
        groups: tuple[tuple[str, ...], ...],
    ) -> SeatBoxes:
        columns = max(round(sqrt(len(groups) / 1.5)), 1)
        width, height = room.width / columns, room.height / max(ceil(len(groups) / columns), 1)
        bodies: SeatBoxes = {}
        for at, group in enumerate(groups):
            table = FRect(room.left + at % columns * width, room.top + at // columns * height, width, height)
            canvas.rect(table.inflate(-_GAP, -min(_GAP, height / 8)), PANEL, 10)
            inside = table.inflate(-2 * _GAP, -max(height - 110 * ceil(sqrt(len(group) / 6)), height / 6))
            bodies |= draw_people(self, canvas, inside, frame, group, captions)
        return bodies

    def _draw_network(self, canvas: Canvas, room: FRect, frame: FrameState, captions: dict[str, str]) -> SeatBoxes:
        spots = in_a_ring(self.timeline.seats, room.inflate(-120, -100), 84)
        for name, others in self._network.items():
            for other in others:
                colour = GOLD if frame.selected in (name, other) else RULE
                canvas.line([spots[name].center, spots[other].center], colour, 1.5)
        bodies: SeatBoxes = {}
        for name, spot in spots.items():
            bodies |= draw_people(self, canvas, spot, frame, [name], captions)
        return bodies

    def _draw_chart(self, canvas: Canvas, box: FRect, frame: FrameState) -> None:
        """A line for each of the first few people, through the game that is under way."""
        shown = [frame.selected] if frame.selected else self.timeline.seats[:_MOST_LINES]
        answers = [
            each for name in shown for each in self._answers[name].until(frame.now) if each.variable == self._charted
        ]
        game, lines = max((each.at.game for each in answers), default=1), defaultdict(list)
        for each in answers:
            if each.at.game == game and isinstance(each.answer, int | float):
                lines[each.actor].append((each.at.round, each.answer))
        series = tuple(
            Series(self.short_name(name), self.colour(name), tuple(points)) for name, points in lines.items()
        )
        rounds = max((points[-1][0] for points in lines.values()), default=1)
        draw_chart(canvas, box, Chart(f"{self._charted} by round", series, rounds, unit="", period="round"))


SCENE = LabScene
