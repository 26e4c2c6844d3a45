"""Seeded random streams that do not disturb each other."""

from random import Random


def stream(seed: int, purpose: str, tick: int, seat: str = "") -> Random:
    """A stream of its own for each purpose, tick and seat, so that a hidden draw shifts no visible one."""
    # Seeding with a string goes through SHA-512, and so does not depend on PYTHONHASHSEED.
    return Random(f"{seed}\0{purpose}\0{tick}\0{seat}")


def seat_seed(seed: int, seat: str) -> int:
    """The seed of a player's streams, from which the judge's cannot be derived."""
    return stream(seed, "seat", 0, seat).getrandbits(128)
