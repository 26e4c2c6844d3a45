"""What the judge holds of one person."""

from dataclasses import dataclass, field

from townsfolk.worlds.life.settings import Job

_CIRCLE = 12
"""How many acquaintances are on offer at once, which bounds a prompt."""


@dataclass(slots=True)
class Person:
    name: str
    job: Job
    savings: int
    skill: int = 0
    values: dict[str, float] = field(
        default_factory=lambda: {"mood": 50, "material": 50, "social": 50, "esteem": 50, "vitality": 70}
    )
    files: dict[str, str] = field(default_factory=dict)
    met: dict[str, None] = field(default_factory=dict)
    """The latest last."""
    days: dict[int, str] = field(default_factory=dict)
    """This week's pastimes."""
    dates: dict[int, tuple[str, str]] = field(default_factory=dict)
    """This week's joint ones, each with the other person."""

    @property
    def circle(self) -> list[str]:
        return list(self.met)[: -_CIRCLE - 1 : -1]

    def meet(self, other: str) -> None:
        self.met.pop(other, None)
        self.met[other] = None

    def change(self, value: str, by: float) -> None:
        self.values[value] = round(min(max(self.values[value] + by, 0), 100), 2)
