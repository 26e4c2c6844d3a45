"""The tasks themselves, which code can check."""

from random import Random
from typing import NamedTuple

from townsfolk.worlds.gigs.settings import Skill

_WORDS = ("lantern", "harbour", "meadow", "thimble", "orchard", "quarry", "saddle", "window")
_PLACES = ("the depot", "the library", "the boathouse", "the clinic")


class Chore(NamedTuple):
    skill: Skill
    text: str
    answer: str

    def attempt(self, chance: float, rng: Random) -> str:
        """A wrong answer differs in its last character."""
        if rng.random() < chance:
            return self.answer
        return self.answer[:-1] + rng.choice("0123456789".replace(self.answer[-1], ""))

    def is_right(self, answer: str) -> bool:
        return answer == self.answer


def chore(skill: Skill, rng: Random) -> Chore:
    numbers, word = rng.sample(range(100, 1000), 6), rng.choice(_WORDS) + rng.choice(_WORDS)
    listed = " ".join(map(str, numbers))
    return {
        "sums": Chore(skill, f"Add up {listed}.", str(sum(numbers))),
        "sorting": Chore(skill, f"Sort {listed}, the least first.", " ".join(map(str, sorted(numbers)))),
        "spelling": Chore(skill, f"Spell {word} backwards.", word[::-1]),
        "errands": Chore(skill, f"Go to {rng.choice(_PLACES)}, and read the number on its meter.", str(numbers[0])),
    }[skill]
