"""What an agent writes down so as always to have it at hand: a few notes, and reminders for later days."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from townsfolk.text.words import fold

MOST_NOTES = 6
MOST_REMINDERS = 6


@dataclass(slots=True)
class Notebook:
    """It is bounded: one note too many pushes out the stalest, and one reminder too many the most distant."""

    notes: dict[str, str] = field(default_factory=dict)
    """By title, the most recently written last."""
    reminders: list[tuple[int, str]] = field(default_factory=list)
    """Each with its day, soonest first."""

    def write(self, notes: Mapping[str, str]) -> list[str]:
        """Add or replace notes by title, and strike out those with no text. Returns what is new, as memories."""
        news = [
            f"Note on {title}: {text}" for title, text in notes.items() if text not in ("", self.notes.get(fold(title)))
        ]
        for title, text in notes.items():
            self.notes.pop(fold(title), None)
            if text:
                self.notes[fold(title)] = text
        self.notes = dict(list(self.notes.items())[-MOST_NOTES:])
        return news

    def remind(self, day: int, text: str) -> None:
        self.reminders = sorted({*self.reminders, (day, text)})[:MOST_REMINDERS]

    def forget_before(self, day: int) -> None:
        self.reminders = [reminder for reminder in self.reminders if reminder[0] >= day]
