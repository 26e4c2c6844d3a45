"""What an agent writes down so as always to have it at hand: a few notes, and reminders for later days."""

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

    def write(self, title: str, text: str) -> bool:
        """Add or replace a note, or with no text strike it out. Says whether that changed anything."""
        old = self.notes.pop(fold(title), "")
        if text:
            self.notes[fold(title)] = text
        self.notes = dict(list(self.notes.items())[-MOST_NOTES:])
        return text != old

    def remind(self, day: int, text: str) -> None:
        self.reminders = sorted({*self.reminders, (day, text)})[:MOST_REMINDERS]

    def forget_before(self, day: int) -> None:
        self.reminders = [reminder for reminder in self.reminders if reminder[0] >= day]
