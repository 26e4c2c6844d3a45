"""Another tool's record of a game, ready to be played through our judge."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from townsfolk.sim.records import Memory
from townsfolk.sim.scripts import Actions
from townsfolk.sim.transcript import Transcript


@dataclass(frozen=True, slots=True)
class Recording:
    scenario: dict[str, Any]
    actions: Actions = field(default_factory=dict)
    check: Callable[[Transcript], None] = lambda _: None
    """Raises `BadInput` if what the record says happened is not what our judge made of its actions."""
    memories: Mapping[str, Sequence[Memory]] = field(default_factory=dict)
    """What the other tool's agents remembered, by seat."""
