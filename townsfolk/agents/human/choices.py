"""Which of some labels a person has typed."""

import re
from collections.abc import Sequence

from townsfolk.text.words import fold

NOBODY = "nobody"
_NONE = ("no", "none", "no one", "pass")


def fitting(typed: str, labels: Sequence[str]) -> list[str]:
    """A label, its start, or the starts of some of its words. Nothing looser: "spare Hugo" must not poison him."""
    text = fold(typed).rstrip(".!")
    if exact := [label for label in labels if fold(label).rstrip(".!") == text]:
        return [typed] if typed in exact else exact
    if NOBODY in labels and text in (*_NONE, "yes"):
        return [label for label in labels if (label != NOBODY) == (text == "yes")]
    if not (wanted := _words(text)) or text.lstrip("-").isdecimal():
        return []
    found = [label for label in labels if all(any(w.startswith(part) for w in _words(label)) for part in wanted)]
    # "Cafe" means the cafe, although "Cafe: kitchen" has the word too.
    return [label for label in found if not any(label.startswith(f"{other}: ") for other in found)]


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", fold(text))
