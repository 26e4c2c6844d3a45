"""What a world provides in order to be watched: `SCENE`, in a module `scene` of its package."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from pygame import FRect

from townsfolk.replays.rows import EventRow
from townsfolk.text.names import first_name
from townsfolk.viewer.camera import Camera
from townsfolk.viewer.canvas import Canvas
from townsfolk.viewer.colours import Colour, nth_colour
from townsfolk.viewer.timeline import Timeline


class FrameState(NamedTuple):
    """What a scene needs to know to draw one frame."""

    now: float
    """A tick, or a moment between two. The events of a tick count from its start."""
    selected: str | None = None
    knowers: Mapping[str, str | None] | None = None
    """While a phrase is traced: those who have heard it by now, and from whom."""


SeatBoxes = dict[str, FRect]
"""Where each seat was drawn, to be clicked."""


class Scene(ABC):
    """Draws a world. It gets each event once, in order, and then draws any moment without using later events."""

    ticks_a_second: float = 1
    """How fast playback runs at a speed of 1."""
    camera: Camera | None = None

    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self._first_names = Counter(map(first_name, timeline.seats))

    @property
    def length(self) -> int | None:
        """The run's length in ticks if players know it beforehand; else None, and a seat's view hides it."""
        return None

    @abstractmethod
    def add_event(self, event: EventRow) -> None:
        """Take note of the next `event`, which has a `tick`, `kind`, `actor`, `audience` and `text`."""

    @abstractmethod
    def draw(self, canvas: Canvas, area: FRect, frame: FrameState) -> SeatBoxes:
        """Draw the moment `frame.now` on the `canvas`, within the rectangle `area`.

        Returns a rectangle for each seat that can be clicked, by name.
        """

    def is_routine(self, event: EventRow) -> bool:
        """Whether the transcript leaves it out, unless it is asked for everything."""
        return False

    def mark(self, event: EventRow) -> Colour | None:
        """The colour of the event's mark on the time bar, or None for no mark."""
        return self.colour(event.actor) if event.actor else None

    def is_moving(self, now: float) -> bool:
        """Whether there is something to watch although no event is near."""
        return False

    def time_label(self, now: float) -> str:
        return self.timeline.clock.label(int(now))

    def event_time_label(self, event: EventRow) -> str:
        return self.time_label(event.tick)

    def tick_of_label(self, label: str) -> int | None:
        """The tick of a label such as `night 2`, or None to let the clock read it."""
        return None

    def persona(self, name: str, now: float) -> list[tuple[str, str]]:
        """Headings and texts for a seat's Person tab, as far as this point of view may see them."""
        return []

    def start_tick(self) -> int:
        """The tick at which playback begins."""
        return 0

    def screenshot_tick(self, selected: str | None) -> int | None:
        """The tick that a screenshot shows unless given, or None for that of the last event."""
        return None

    def short_name(self, name: str) -> str:
        """A seat's first name, if no other seat has it."""
        first = first_name(name) if name in self.timeline.numbers else name
        return first if self._first_names[first] == 1 else name

    def colour(self, name: str | None) -> Colour:
        """The colour in which the viewer shows the seat `name`."""
        return nth_colour(self.timeline.numbers.get(name or "", len(self.timeline.seats)))
