"""Where a person reads and answers. The terminal is one such place; a window and a voice are others."""

import inspect
import sys
import threading
from dataclasses import dataclass
from typing import NoReturn

from townsfolk.errors import Stopped
from townsfolk.sim.asks import Action
from townsfolk.sim.events import Told
from townsfolk.text.words import one_line

QUIT = ("quit", "/quit")


@dataclass(frozen=True, slots=True)
class Prompt:
    """One question to a person, about one field of an action."""

    action: type[Action]
    text: str
    choices: tuple[str, ...] = ()
    """The answers that will do, with `nobody` for none. Empty where the answer is free."""
    hint: str = ""
    """Shown in place of the choices, such as `0 to 4` or `Enter to say nothing`."""


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    heard: tuple[str, ...] = ()
    """Transcripts of what was spoken on the way to this reply. They are stored with the action."""


class Console:
    """The terminal, or a notebook's cell."""

    def show(self, told: Told) -> None:
        """An event, as the seat is told it."""
        self.remark(told.event.describe())

    def retell(self, told: Told, words: str) -> None:
        """An event in a guide's words, which may be none."""
        if words:
            self.remark(words)

    def remark(self, text: str) -> None:
        print(one_line(text), flush=True)

    def read(self, prompt: Prompt) -> Reply:
        """Raises `Stopped` when the person quits."""
        try:
            return typed(_input(f"\n{worded(prompt)}\n> "))
        except EOFError:
            quit_for_now()


def _input(question: str) -> str:
    """Like `input`, on any thread. A notebook has an `input` of its own, which is left to do its work."""
    if threading.current_thread() is threading.main_thread() or not inspect.isbuiltin(input):
        return input(question)
    # Another thread that waits in the buffered stream holds its lock, and Python then aborts on its way out.
    print(question, end="", flush=True)
    if not (line := getattr(sys.stdin.buffer, "raw", sys.stdin.buffer).readline()):
        raise EOFError
    return line.decode(sys.stdin.encoding, "replace")


def worded(prompt: Prompt) -> str:
    offered = f" ({prompt.hint})" if prompt.hint else f" [{', '.join(prompt.choices)}]" if prompt.choices else ""
    return one_line(prompt.text + offered)


def typed(line: str) -> Reply:
    """A line from a keyboard as a reply."""
    if (text := one_line(line)).lower() in QUIT:
        quit_for_now()
    return Reply(text)


def quit_for_now() -> NoReturn:
    raise Stopped("you have quit for now")
