"""Showing a run in a window."""

import gc
import os
import time

import pygame

from townsfolk.errors import BadInput
from townsfolk.viewer.controls import Controls
from townsfolk.viewer.state import Viewer

_FRAMES_A_SECOND = 60
_LONGEST_FRAME = 0.1
"""Seconds. After a hitch the run goes on from where it was seen last."""
_LOOK_SECONDS = 1.0
_NO_SCREEN = "there is no display to open a window on; draw to a file with --screenshot PNG or --gif FILE"


def show(viewer: Viewer, size: tuple[int, int]) -> None:
    try:
        pygame.display.init()
        if pygame.display.get_driver() in ("offscreen", "dummy") and not os.environ.get("SDL_VIDEODRIVER"):
            raise BadInput(_NO_SCREEN)
        title = f"Townsfolk: {viewer.story.replay.path.name}"
        window = pygame.Window(title, size, resizable=True, allow_high_dpi=True)
        window.minimum_size = 640, 400
    except pygame.error as error:
        raise BadInput(f"{_NO_SCREEN} ({error})") from None
    else:
        _run(window, Controls(viewer))
    finally:
        pygame.display.quit()


def _run(window: pygame.Window, controls: Controls) -> None:
    viewer, clock = controls.viewer, pygame.Clock()
    # The story holds no garbage, and looking through it for some would drop frames.
    gc.freeze()
    pygame.key.set_repeat(350, 40)
    pygame.key.start_text_input()
    looked, stale = time.monotonic(), True
    while controls.open:
        if stale:
            surface = window.get_surface()
            controls.density = surface.width / window.size[0]
            controls.draw(surface)
            window.flip()
        before, events = viewer.playback.now, pygame.event.get()
        for event in events:
            controls.handle(event)
        controls.advance(min(clock.tick(_FRAMES_A_SECOND) / 1000, _LONGEST_FRAME))
        stale = bool(events) or viewer.playback.now != before
        if viewer.playback.playing and viewer.playback.now == viewer.story.end and not viewer.following:
            viewer.playback.playing, stale = False, True
        if viewer.following and time.monotonic() - looked > _LOOK_SECONDS:
            viewer.read_on()
            looked, stale = time.monotonic(), True
