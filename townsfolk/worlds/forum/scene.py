"""Drawing a forum: its members, and the latest things written or one member's feed."""

from collections import defaultdict

from pygame import FRect

from townsfolk.replays.rows import EventRow
from townsfolk.viewer.boards import Card, draw_cards, draw_people
from townsfolk.viewer.canvas import Canvas
from townsfolk.viewer.colours import BLUE, NIGHT, Colour
from townsfolk.viewer.scene import Bodies, Look, Scene
from townsfolk.viewer.story import Story, Track
from townsfolk.worlds.forum import events

_CARDS = 16


class ForumScene(Scene):
    ticks_a_second = 5

    def __init__(self, story: Story) -> None:
        super().__init__(story)
        self._written = Track[EventRow]()
        self._counts: defaultdict[str, Track[None]] = defaultdict(Track)
        self._shown: defaultdict[str, Track[EventRow]] = defaultdict(Track)

    @property
    def length(self) -> int:
        return self.story.clock.ticks(minutes=self.story.replay.scenario["days"] * 24 * 60)

    def take(self, event: EventRow) -> None:
        if event.kind == events.Wrote.kind:
            self._written.add(event.tick, event)
            self._counts[event.actor or ""].add(event.tick, None)
        elif event.kind == events.Shown.kind:
            self._shown[event.audience[0]].add(event.tick, event)

    def is_routine(self, event: EventRow) -> bool:
        return event.kind in (events.Joined.kind, events.Filed.kind, events.Counted.kind) or (
            event.kind == events.Shown.kind and not self.story.seat
        )

    def mark(self, event: EventRow) -> Colour | None:
        return BLUE if event.kind == events.Wrote.kind else None

    def draw(self, canvas: Canvas, area: FRect, look: Look) -> Bodies:
        canvas.rect(area, NIGHT)
        column = FRect(area.left + 12, area.top + 12, 0.46 * area.width, area.height - 24)
        if reader := self.story.seat or look.selected:
            draw_cards(canvas, column, f"{reader}'s last feed", self._feed(reader, look.now))
        else:
            count = self._written.count(look.now)
            latest = (
                self.story.read(row, events.Wrote)
                for row in reversed(self._written.values[max(count - _CARDS, 0) : count])
            )
            cards = (
                Card(
                    f"{e.actor}{f' to {e.answers}' if e.answers else ''}, in {e.community}",
                    e.words,
                    self.colour(e.actor),
                    bool(e.answers),
                )
                for e in latest
            )
            draw_cards(canvas, column, "The latest", cards)
        captions = {name: f"wrote {count}" for name, own in self._counts.items() if (count := own.count(look.now))}
        crowd = FRect(column.right + 12, column.top + 8, area.right - column.right - 24, column.height - 8)
        return draw_people(self, canvas, crowd, look, self.story.seats, captions)

    def _feed(self, reader: str, now: float) -> list[Card]:
        latest = self._shown[reader].latest(now)
        rows = self._shown[reader].between(latest.tick - 1, now) if latest else []
        shown = (self.story.read(row, events.Shown) for _, row in rows)
        return [
            Card(f"{e.score:+}  {e.actor}, in {e.community}", e.words, self.colour(e.actor), e.depth) for e in shown
        ]


SCENE = ForumScene
