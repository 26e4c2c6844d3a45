"""Another tool's record of a game, ready to be played through our judge."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from townsfolk.sim.scripts import Actions
from townsfolk.sim.transcript import Transcript


@dataclass(frozen=True, slots=True)
class Recording:
    scenario: dict[str, Any]
    actions: Actions
    check: Callable[[Transcript], None]
    """Raises `BadInput` if what the record says happened is not what our judge made of its actions."""
