"""What the actions of both games share."""

from typing import Annotated

from pydantic import Field

from townsfolk.sim.values import Line, Value

LONGEST_LETTER = 1000
"""Characters. A prompt shows a new letter whole."""


class Shift(Value):
    """When an ask is put."""

    day: int
    turn: int = 1


class Letter(Value):
    to: str = Field(description="To whom do you write?")
    words: Annotated[Line, Field(max_length=LONGEST_LETTER)] = Field(description="What do you write?")
