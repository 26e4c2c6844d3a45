"""The viewer: a shell for watching any run, and the kit with which a world draws its scene."""

import os

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
