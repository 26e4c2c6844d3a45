"""The panel at the side: the transcript, what a search or a trace has found, and the inside of a seat."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import get_args

from pygame import FRect

from townsfolk.analysis.speech import channel_of, hearers_of, words_in
from townsfolk.replays.rows import EventRow
from townsfolk.text.words import listed
from townsfolk.viewer.canvas import Canvas, Style
from townsfolk.viewer.colours import FAINT, GOLD, MUTED, PANEL, RED, RULE, TEXT
from townsfolk.viewer.figures import draw_figure
from townsfolk.viewer.pane import Entry
from townsfolk.viewer.state import Tab, Viewer
from townsfolk.viewer.timeline import Track
from townsfolk.viewer.widgets import button

_TABS = 38
_QUIET = Style(11, MUTED)


def draw_side_panel(canvas: Canvas, box: FRect, viewer: Viewer) -> None:
    canvas.rect(box, PANEL)
    _draw_tabs(canvas, FRect(box.topleft, (box.width, _TABS)), viewer)
    body = FRect(box.left, box.top + _TABS, box.width, box.height - _TABS)
    if viewer.tab != "Transcript":
        body = _draw_person(canvas, body, viewer, viewer.selected) if viewer.selected else body
        viewer.pane.draw(canvas, body, _inspected(viewer))
    elif viewer.texts["search"].strip():
        viewer.pane.draw(canvas, body, _found(viewer))
    elif viewer.traced.strip():
        viewer.pane.draw(canvas, body, _traced(viewer))
    else:
        track = viewer.playback.everything if viewer.everything else viewer.playback.notable
        items = (_line(viewer, event) for event in _backwards(track, viewer.playback.now))
        viewer.pane.draw(
            canvas, body, _or_else(items, "Nothing has happened yet. Press N to skip ahead."), upwards=True
        )


def _draw_tabs(canvas: Canvas, box: FRect, viewer: Viewer) -> None:
    tabs = get_args(Tab)
    canvas.rect(FRect(box.left, box.bottom - 1, box.width, 1), RULE)
    for at, tab in enumerate(tabs):
        cell = FRect(box.left + at * box.width / len(tabs), box.top, box.width / len(tabs), box.height)
        pointed = canvas.clickable(cell, partial(viewer.show, tab))
        canvas.text(
            tab, cell.center, Style(11.5, TEXT if tab == viewer.tab or pointed else FAINT), "center", cell.width - 2
        )
        if tab == viewer.tab:
            canvas.rect(FRect(cell.left + 10, cell.bottom - 2.5, cell.width - 20, 2.5), GOLD, 1)


def _draw_person(canvas: Canvas, box: FRect, viewer: Viewer, name: str) -> FRect:
    """Draw the selected seat's portrait and buttons, and return the box that is left below."""
    timeline, left = viewer.timeline, box.left + 66
    draw_figure(canvas, timeline.numbers[name], (box.left + 34, box.top + 72), 62)
    canvas.text(name, (left, box.top + 9), Style(14.5, TEXT, True), max_width=box.right - left - 10)
    if timeline.shows_secrets_of(name):
        minds = ", ".join(timeline.replay.header.players[name])
        canvas.text(f"played by {minds}", (left, box.top + 29), Style(10, FAINT), max_width=box.right - left - 10)
    last = FRect(left - 6, box.top + 48, 0, 24)
    if not viewer.is_player:
        cell = FRect(left, last.top, 104, 24)
        last = button(canvas, cell, "See it as them", viewer.toggle_seat, "V", on=timeline.seat == name)
    if camera := viewer.scene.camera:
        button(
            canvas, FRect(last.right + 6, last.top, 62, 24), "Follow", viewer.toggle_following, "L", on=camera.following
        )
    canvas.rect(FRect(box.left, box.top + 82, box.width, 1), RULE)
    return FRect(box.left, box.top + 83, box.width, box.height - 83)


def _inspected(viewer: Viewer) -> Iterable[Entry]:
    name, inspector, now = viewer.selected, viewer.inspector, viewer.playback.now
    if name is None:
        return [Entry("Click someone, or press Tab, to look inside.", style=_QUIET)]
    persona = (Entry(text, heading, colour=MUTED) for heading, text in viewer.scene.persona(name, now) if text)
    if inspector is None:
        note = Entry(f"{viewer.timeline.seat} cannot look inside {name}, and knows only this.", style=_QUIET)
        seen = (event for event in _backwards(viewer.playback.everything, now) if event.actor == name)
        return chain([note], persona, (_line(viewer, event) for event in seen))
    if viewer.tab == "Person":
        return _or_else(chain(persona, inspector.mind(now)), "No plan or reflection so far.")
    if viewer.tab == "Memories":
        return _or_else(inspector.memories(now), "No memories so far.")
    if viewer.decision is not None and inspector.has_decided(viewer.decision, now):
        back = Entry("‹ All decisions", style=Style(11, GOLD), click=partial(viewer.show, "Decisions"))
        return chain([back], inspector.decision(viewer.decision))
    return _or_else(inspector.decisions(now, partial(viewer.show, "Decisions")), "No decisions so far.")


def _found(viewer: Viewer) -> Iterator[Entry]:
    count = viewer.found.count(viewer.playback.horizon)
    yield Entry("Enter goes to the next, and Shift+Enter back.", f"{count:,} found", colour=GOLD, style=_QUIET)
    for event in islice(viewer.found.values, count):
        yield replace(_line(viewer, event), bar=GOLD if event.tick == viewer.playback.now else None)


def _traced(viewer: Viewer) -> Iterator[Entry]:
    if viewer.knowers is None:
        yield Entry(viewer.problem, style=Style(11, RED)) if viewer.problem else Entry("Reading…", style=_QUIET)
        return
    heard = viewer.knowers.until(viewer.playback.now)
    yield Entry(f"“{viewer.traced}”", f"{len(heard)} of {len(viewer.timeline.seats)} have heard", colour=GOLD)
    yield Entry(f"Read by {viewer.read_by}", style=_QUIET)
    for each in heard:
        colour, click = viewer.scene.colour(each.name), partial(viewer.go_to, each.tick)
        yield Entry(each.origin, each.name, viewer.scene.time_label(each.tick), colour, _QUIET, click=click)


def _line(viewer: Viewer, event: EventRow) -> Entry:
    scene, timeline = viewer.scene, viewer.timeline
    time, click = scene.event_time_label(event), partial(viewer.go_to, event.tick)
    private = not timeline.seat and 0 < len(event.audience) < min(len(timeline.seats), 4)
    if (words := words_in(event)) and event.actor:
        hearers = hearers_of(event) or [name for name in event.audience if private and name != event.actor]
        heading = f"{event.actor} → {listed(list(map(scene.short_name, hearers)))}" if hearers else event.actor
        heading += f" ({channel})" if (channel := channel_of(event)) else ""
        return Entry(words, heading, time, scene.colour(event.actor), click=click)
    told = (
        f"told to {listed([scene.short_name(name) for name in event.audience])}" if private and not event.actor else ""
    )
    heading = told or ("told to nobody" if not event.audience else "")
    return Entry(event.text, heading, time, FAINT, _QUIET, bar=scene.mark(event), click=click)


def _backwards(track: Track[EventRow], now: float) -> Iterator[EventRow]:
    return (track.values[at] for at in range(track.count(now) - 1, -1, -1))


def _or_else(items: Iterable[Entry], text: str) -> Iterator[Entry]:
    rest = iter(items)
    yield next(rest, None) or Entry(text, style=_QUIET)
    yield from rest
