"""Posts, and the comments under them."""

from dataclasses import dataclass, field

from townsfolk.worlds.forum.events import Nudge

NUDGES: dict[Nudge, int] = {"up": 1, "none": 0, "down": -1}


@dataclass(eq=False, slots=True)
class Item:
    id: int
    tick: int
    author: str
    community: str
    words: str
    parent: "Item | None" = None
    nudge: Nudge | None = None
    score: int = field(init=False)
    depth: int = field(init=False)
    root: "Item" = field(init=False)
    thread: list["Item"] = field(default_factory=list)
    """For a post, all the comments under it."""

    def __post_init__(self) -> None:
        self.score = NUDGES[self.nudge or "none"]
        self.depth, self.root = (self.parent.depth + 1, self.parent.root) if self.parent else (0, self)
        if self.parent:
            self.root.thread.append(self)

    @property
    def earned(self) -> int:
        """Its score without the experiment's own vote."""
        return self.score - NUDGES[self.nudge or "none"]
