"""What the scenes of both games share: the traders in a row, two charts, and the mail."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from pygame import FRect

from townsfolk.replays.rows import EventRow
from townsfolk.sim.events import Whispered
from townsfolk.viewer.boards import Card, draw_cards
from townsfolk.viewer.canvas import Canvas, Style
from townsfolk.viewer.charts import Band, Chart, Series, draw_chart
from townsfolk.viewer.colours import BLUE, GOLD, MUTED, NIGHT, RED, Colour, rgb
from townsfolk.viewer.scene import FrameState, Scene, SeatBoxes
from townsfolk.viewer.timeline import Timeline, Track
from townsfolk.worlds.market.events import Dealing, Mail, Measured, Sent
from townsfolk.worlds.market.settings import CLOSING, OPENING, TICKS_A_DAY, SpellSettings, day_of
from townsfolk.worlds.market.spells import find_spells

_GAP = 10
_NARROWEST_STALL = 150
_SPELLS = {"collusion": ("collusion", GOLD), "price_war": ("price war", RED)}

History = defaultdict[str, Track[tuple[int, float]]]
"""By name: each day's figure."""


class BoardScene(Scene):
    ticks_a_second = TICKS_A_DAY / 1.5

    def __init__(self, timeline: Timeline) -> None:
        super().__init__(timeline)
        self._mail = Track[Sent]()
        self._levels = Track[Measured]()
        self._bands = lru_cache(maxsize=1)(self._find_bands)

    @property
    def length(self) -> int:
        return int(self.timeline.replay.scenario.get("days", 1)) * TICKS_A_DAY

    @abstractmethod
    def draw_stalls(self, canvas: Canvas, stalls: dict[str, FRect], frame: FrameState) -> SeatBoxes: ...

    @abstractmethod
    def charts(self, now: float) -> tuple[tuple[str, Sequence[Series]], tuple[str, Sequence[Series]]]:
        """The titles and lines of the money, and of the prices."""

    def add_event(self, event: EventRow) -> None:
        if event.kind == Sent.kind or (event.kind == Mail.kind and self.timeline.seat):
            self._mail.add(event.tick, self.timeline.read(event, Sent))
        elif event.kind == Measured.kind:
            self._levels.add(event.tick, self.timeline.read(event, Measured))

    def is_routine(self, event: EventRow) -> bool:
        return event.kind == Measured.kind or (event.kind == Mail.kind and not self.timeline.seat)

    def mark(self, event: EventRow) -> Colour | None:
        return {Mail.kind: BLUE, Dealing.kind: GOLD, Whispered.kind: GOLD}.get(event.kind)

    def start_tick(self) -> int:
        return OPENING

    def persona(self, name: str, now: float) -> list[tuple[str, str]]:
        replay = self.timeline.replay
        briefs = {
            key if key == "*" else replay.seat(key): text for key, text in replay.scenario.get("briefs", {}).items()
        }
        own = briefs.get(name, briefs.get("*", ""))
        return [("Brief", own)] if self.timeline.shows_secrets_of(name) else []

    def screenshot_tick(self, selected: str | None) -> int | None:
        return self.timeline.events[-1].tick // TICKS_A_DAY * TICKS_A_DAY + CLOSING if self.timeline.events else None

    def series(self, history: History, now: float) -> list[Series]:
        """A line for each seat."""
        tracks = ((name, history[name]) for name in self.timeline.seats)
        return [Series(self.short_name(name), self.colour(name), track.until(now)) for name, track in tracks]

    def draw(self, canvas: Canvas, area: FRect, frame: FrameState) -> SeatBoxes:
        canvas.rect(area, NIGHT)
        inner = area.inflate(-2 * _GAP, 0)
        row = FRect(inner.topleft, (inner.width, 0.57 * inner.height))
        mail = FRect(0, 0, min(250, 0.3 * inner.width), inner.bottom - row.bottom - _GAP).move_to(
            bottomright=inner.bottomright
        )
        charts = FRect(inner.left, mail.top, (mail.left - inner.left) / 2 - _GAP, mail.height)
        first, second = charts, charts.move(charts.width + _GAP, 0)
        if len(self.timeline.seats) == 1:
            # A lone machine needs little room, and leaves it to the chart of its money.
            row.width = 0.36 * inner.width
            first = FRect(row.right + _GAP, row.top, inner.right - row.right - _GAP, row.height)
            second = charts.union(second)
        canvas.rect(row, rgb("2b3550"), 10)
        canvas.rect(FRect(row.left, row.bottom - 62, row.width, 62), rgb("1f273b"), 10)
        bodies = self.draw_stalls(canvas, self._stalls(canvas, row, frame), frame)
        (money, lines), (prices, price_lines) = self.charts(frame.now)
        days, bands = max(day_of(int(frame.now)), 14), self._bands(self._levels.count(frame.now))
        for box, chart in (
            (first, Chart(money, tuple(lines), days)),
            (second, Chart(prices, tuple(price_lines), days, bands)),
        ):
            canvas.draw_cached(box, NIGHT, draw_chart, chart)
        draw_cards(canvas, mail, "Mail", self._letters(frame.now))
        return bodies

    def _stalls(self, canvas: Canvas, row: FRect, frame: FrameState) -> dict[str, FRect]:
        """A box for as many traders as fit in the row, the selected one among them."""
        seats = self.timeline.seats
        count = min(max(int(row.width // _NARROWEST_STALL), 1), len(seats))
        chosen = self.timeline.numbers.get(frame.selected or self.timeline.seat or "", 0)
        first = min(chosen // count * count, len(seats) - count)
        if count < len(seats):
            note = f"{first + 1} to {first + count} of {len(seats)}; Tab shows the others"
            canvas.text(note, (row.right - 8, row.top + 3), Style(9, MUTED), "topright")
        width = row.width / count
        return {
            name: FRect(row.left + at * width, row.top, width, row.height)
            for at, name in enumerate(seats[first : first + count])
        }

    def _find_bands(self, days: int) -> tuple[Band, ...]:
        rules = SpellSettings.model_validate(self.timeline.replay.scenario.get("spells", {}))
        spells = find_spells(self._levels.values[:days], (), rules)
        return tuple(Band(*_SPELLS[spell.kind], spell.first_day, spell.last_day) for spell in spells)

    def _letters(self, now: float) -> Iterator[Card]:
        for at in reversed(range(self._mail.count(now))):
            letter, day = self._mail.values[at], day_of(self._mail.ticks[at])
            yield Card(f"Day {day}: {letter.actor} → {letter.to}", letter.words, self.colour(letter.actor))
