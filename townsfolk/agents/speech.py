"""How a line of speech is written into memory, and read back out."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress

from townsfolk.sim.records import Memory
from townsfolk.text.words import listed, quoted

_MESSAGE = "You got a message"
_CALLED_OFF = re.compile(
    r"\b(?:is|are|been|was|'s) (?:called )?off\b(?! (?:the|to|a|on|for)\b)|cancel|postpone|call\w* off|not happening"
)


def speech_text(speaker: str, hearers: Sequence[str], words: str) -> str:
    return f"{speaker} said{' to ' * bool(hearers)}{listed(hearers)}: {quoted(words)}"


def message_text(source: str, words: str) -> str:
    return f"{_MESSAGE}{' from ' * bool(source)}{source}: {quoted(words)}"


def heading_of(memory: Memory) -> str:
    """The part of a remembered line that says who spoke to whom."""
    return memory.text.partition(': "')[0]


def words_of(memory: Memory) -> str:
    """What was said, if the memory is of speech or a message; otherwise its whole text."""
    if memory.kind == "conversation" or memory.text.startswith(_MESSAGE):
        with suppress(ValueError):
            return str(json.loads(memory.text[len(heading_of(memory)) + 2 :]))
    return memory.text


def calls_off(words: str) -> bool:
    return bool(_CALLED_OFF.search(words))
