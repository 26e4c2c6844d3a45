"""The generative agent's settings. Figures marked (paper) are from Park et al. 2023, arXiv 2304.03442."""

from pydantic import Field, field_validator

from townsfolk.files.validation import Names, Settings
from townsfolk.text.words import fold

OPTIONAL_PARTS = ("notes", "molting")
"""Stock parts that `add` takes by name."""


class PartChoice(Settings):
    """Changes to the parts that a world gives its agents. A class of the user's is named `python:module.Class`."""

    add: Names = ()
    remove: Names = ()
    replace: dict[str, str] = Field(default_factory=dict)
    """By the name of the part that goes."""
    retriever: str | None = None

    @field_validator("replace")
    @classmethod
    def _without_empty_values(cls, given: dict[str, str]) -> dict[str, str]:
        return {name: code for name, code in given.items() if code}

    def code(self) -> tuple[str, ...]:
        """The classes that it names."""
        added = (name for name in self.add if fold(name) not in OPTIONAL_PARTS)
        return (*added, *self.replace.values(), *filter(None, [self.retriever]))


class AgentSettings(PartChoice):
    seats: dict[str, PartChoice] = Field(default_factory=dict)
    """Further changes, for single seats."""
    reflection: bool = True
    planning: bool = True
    """Without it there is no plan for the day: the agent decides an hour at a time, and keeps no plans."""
    memory_window: int | None = Field(default=None, ge=0)
    """How many of the latest memories can be recalled. Unset: all of them."""
    retrieved: int = Field(default=8, ge=1, le=50)
    """Memories that one query brings back. A question draws on several queries."""
    context_characters: int = Field(default=60_000, ge=1000)
    """An agent with the part `molting` molts once its memories since the last molt are longer than this."""
    rating_batch: int = Field(default=60, ge=1, le=200)
    """The most memories that one `Think` rates."""
    reflection_threshold: int = Field(default=150, ge=1)
    """The summed importance of what was perceived that sets off a reflection (paper)."""
    reflection_gap_minutes: int = Field(default=240, ge=0)
    """The least time between two reflections. The paper's agents reflected two or three times a day."""
    reflection_records: int = Field(default=100, ge=1, le=500)
    """The latest memories from which the questions to reflect on are drawn (paper).

    A model is shown only those from its last reflection on."""
    reflection_questions: int = Field(default=3, ge=1, le=10)
    """(paper)"""
    reflection_insights: int = Field(default=5, ge=1, le=20)
    """(paper)"""
    steps_minutes: int = Field(default=240, ge=15)
    """The longest stretch of a plan that one call breaks into steps."""
    replan_importance: int = Field(default=8, ge=1)
    """Something perceived that is rated this high makes the agent look at the rest of its day again."""

    def choices(self, seat: str) -> list[PartChoice]:
        """Those that apply to a seat, in order."""
        return [self, self.seats[seat]] if seat in self.seats else [self]

    def all_code(self) -> tuple[str, ...]:
        return tuple(name for choice in (self, *self.seats.values()) for name in choice.code())
