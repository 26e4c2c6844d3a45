"""All that the viewer holds between two frames, and all that a user can do to it."""

from collections.abc import Callable
from threading import Thread
from typing import Literal

from townsfolk.analysis.readers import Reader, WordReader, reader_for
from townsfolk.analysis.speech import hearers_of
from townsfolk.analysis.trace import Knower, follow
from townsfolk.errors import BadInput
from townsfolk.replays.reader import RunFile
from townsfolk.replays.rows import EventRow
from townsfolk.text.words import fold
from townsfolk.viewer.inspector import Inspector
from townsfolk.viewer.pane import Pane
from townsfolk.viewer.playback import Playback
from townsfolk.viewer.scene import FrameState, Scene
from townsfolk.viewer.timeline import Timeline, Track

Tab = Literal["Transcript", "Person", "Memories", "Decisions"]
Field = Literal["search", "trace"]
SceneMaker = Callable[[Timeline], Scene]


class Viewer:
    poll_seconds = 1.0
    """How often the file of a run that is being followed is checked for new events."""

    def __init__(self, replay: RunFile, make_scene: SceneMaker, seat: str | None = None) -> None:
        self._make_scene = make_scene
        self.playback = Playback(make_scene(self._timeline(replay, seat)))
        self.selected: str | None = None
        self.tab: Tab = "Transcript"
        self.decision: int | None = None
        self.pane = Pane()
        self.everything = False
        """Whether the transcript has the routine events too."""
        self.help_open = False
        self.following = False
        """Whether the file is being watched for more."""
        self.typing: Field | None = None
        self.texts: dict[Field, str] = {"search": "", "trace": ""}
        self.found = Track[EventRow]()
        self.knowers: Track[Knower] | None = None
        self.traced = ""
        self.problem = ""
        """Why the phrase cannot be traced."""
        self.by: str | None = None
        """The reader that the user chose, if any."""
        self.read_by = ""
        """The name of the latest trace's reader."""
        self.reading: Thread | None = None
        """The latest trace that was left to go on in the background."""
        self._inspectors: dict[str, Inspector] = {}

    @property
    def is_player(self) -> bool:
        """Whether the user is playing in the timeline's seat, and so may see it in no other way."""
        return False

    @property
    def is_reading(self) -> bool:
        return bool(self.reading and self.reading.is_alive())

    @property
    def scene(self) -> Scene:
        return self.playback.scene

    @property
    def timeline(self) -> Timeline:
        return self.playback.timeline

    @property
    def frame(self) -> FrameState:
        now = self.playback.now
        heard = self.knowers.until(now) if self.knowers else None
        return FrameState(now, self.selected, None if heard is None else {each.name: each.source for each in heard})

    @property
    def inspector(self) -> Inspector | None:
        if self.selected is None or not self.timeline.shows_secrets_of(self.selected):
            return None
        if self.selected not in self._inspectors:
            self._inspectors = {self.selected: Inspector(self.scene, self.selected)}
        return self._inspectors[self.selected]

    @property
    def highlighted(self) -> Track[EventRow] | Track[Knower] | None:
        """The results of a search or a trace, which the time bar then marks in place of the notable events."""
        return self.found if self.texts["search"].strip() else self.knowers

    def skip(self, direction: int) -> None:
        self.playback.skip(direction, self.highlighted)

    def toggle_following(self) -> None:
        if (camera := self.scene.camera) and self.selected:
            (camera.fit if camera.following else camera.follow)()

    def select(self, name: str | None) -> None:
        self.selected = name
        self.show("Transcript" if name is None else "Person" if self.tab == "Transcript" else self.tab)

    def select_next(self, direction: int) -> None:
        seats = self.timeline.seats
        at = self.timeline.numbers[self.selected] + direction if self.selected else min(direction, 0)
        self.select(seats[at % len(seats)])

    def show(self, tab: Tab, decision: int | None = None) -> None:
        self.tab, self.decision, self.pane = tab, decision, Pane()

    def see_as(self, seat: str | None) -> None:
        """Switch to a seat's point of view, or with None to everything. The scene is rebuilt, so nothing leaks."""
        if not self.is_player:
            self._replace_timeline(self.timeline.replay, seat)
            self.show(self.tab)

    def toggle_seat(self) -> None:
        if self.timeline.seat or self.selected:
            self.see_as(None if self.timeline.seat and self.selected in (None, self.timeline.seat) else self.selected)

    def toggle_everything(self) -> None:
        self.everything = not self.everything
        self.show("Transcript")

    def begin_typing(self, field: Field) -> None:
        self.typing = field

    def search(self, text: str) -> None:
        self.texts["search"] = text
        words = fold(text).split()
        events = self.timeline.events if words else ()
        self.found = Track((each.tick, each) for each in events if all(map(fold(each.text).__contains__, words)))

    def _go_to_match(self, direction: int) -> None:
        ticks, now = self.found.ticks[: self.found.count(self.playback.horizon)], self.playback.now
        ahead = [tick for tick in ticks[::direction] if (tick - now) * direction > 0]
        if ticks:
            self.go_to((ahead or ticks[::direction])[0])

    def go_to(self, tick: int) -> None:
        self.playback.playing = False
        self.playback.seek(tick)

    def trace(self, phrase: str) -> None:
        """Find who has heard a phrase. Raises `BadInput` if it cannot be looked for."""
        self.texts["trace"], self.traced, self.knowers, self.problem = phrase, phrase, None, ""
        if phrase.strip():
            self.knowers = _knowers(self._reader(), self.timeline, phrase)

    def _reader(self) -> Reader:
        reader = reader_for(self.timeline.replay, self.by)
        self.read_by = reader.name
        return reader

    def _trace_meanwhile(self) -> None:
        """Reading by meaning takes seconds, or a download, in which the window must stay alive."""
        reader, timeline, phrase = self._reader(), self.timeline, self.traced

        def read() -> None:
            try:
                knowers, problem = _knowers(reader, timeline, phrase), ""
            except BadInput as error:
                knowers, problem = None, str(error)
            if timeline is self.timeline and phrase == self.traced:
                self.knowers, self.problem = knowers, problem

        if isinstance(reader, WordReader):
            read()
        else:
            self.reading = Thread(target=read, daemon=True)
            self.reading.start()

    def submit(self, direction: int) -> None:
        """Enter: trace what has been typed, or go to a match of the search."""
        if self.typing == "trace":
            self.typing, self.traced, self.knowers, self.problem = None, self.texts["trace"].strip(), None, ""
            if self.traced:
                self._trace_meanwhile()
            self.show("Transcript")
        else:
            self.typing = None
            self._go_to_match(direction)

    def back_out(self) -> None:
        """Undo the topmost thing: the help, the typing, the search, the trace, a decision, the choice of a seat."""
        if self.help_open:
            self.help_open = False
        elif self.typing == "trace" or (self.texts["trace"] and not self.texts["search"] and not self.typing):
            self.typing = None
            self.trace("")
        elif self.typing or self.texts["search"]:
            self.typing = None
            self.search("")
        elif self.decision is not None:
            self.show(self.tab)
        else:
            self.select(None)

    def read_new_events(self) -> None:
        """Read what has been added to the file. Playback that had reached the end moves on to the new end.

        A file that is being replaced is tried again next time.
        """
        before = self.timeline.replay
        keeping_up = self.playback.playing and self.playback.now == self.timeline.end
        try:
            replay = RunFile(before.path)
            if replay.progress == before.progress or self.is_reading:
                return
            if self.timeline.is_continued_by(replay):
                self.playback.read_new_events(replay)
                self._refresh()
            elif replay.header.world == before.header.world:
                self.selected = None
                self._replace_timeline(
                    replay, self.timeline.seat if self.timeline.seat in replay.header.seats else None
                )
        except BadInput:
            return
        if keeping_up:
            self.playback.seek(self.timeline.end)

    def _timeline(self, replay: RunFile, seat: str | None) -> Timeline:
        return Timeline(replay, seat)

    def _replace_timeline(self, replay: RunFile, seat: str | None) -> None:
        old, self.playback = self.playback, Playback(self._make_scene(self._timeline(replay, seat)))
        self.playback.playing, self.playback.speed = old.playing, old.speed
        self.knowers = None
        self.playback.seek(old.now)
        if self.scene.camera and old.scene.camera and self.scene.camera.bounds == old.scene.camera.bounds:
            self.scene.camera = old.scene.camera
        self._refresh()

    def _refresh(self) -> None:
        self._inspectors = {}
        self.search(self.texts["search"])
        if self.traced and not self.problem:
            self._trace_meanwhile()


def _knowers(reader: Reader, timeline: Timeline, phrase: str) -> Track[Knower]:
    events = [_with_hearers(each, timeline) for each in timeline.events] if timeline.seat else timeline.events
    knowers, *_ = follow(reader, phrase, events, timeline.seats, timeline.clock)
    return Track((each.tick, each) for each in knowers)


def _with_hearers(event: EventRow, timeline: Timeline) -> EventRow:
    """The event with its addressees added to its audience: a seat knows that they heard, but not who else did."""
    addressed = (name for name in hearers_of(event) if name in timeline.numbers and event.actor)
    return event._replace(audience=(*event.audience, *addressed))
