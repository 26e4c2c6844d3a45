"""Dealing people their roles, their treatments and their groups."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle, product
from random import Random

from townsfolk.worlds.lab.formulas import Scalar
from townsfolk.worlds.lab.settings import LabScenario

Group = tuple[str, ...]
Levels = dict[str, Scalar]


class Deal:
    """Roles and treatments are drawn once. People are only ever grouped with those who have the same treatment."""

    def __init__(self, settings: LabScenario, rng: Random) -> None:
        self._size, self._neighbours = settings.members, settings.neighbours
        self._in_pairs = settings.regroup != "never"
        self._counts = {name: role.count for name, role in settings.roles.items()} or {"": self._size}
        self._between, self._within = _crossed(settings.between), _crossed(settings.within)
        parts = {levels: rng.sample(names, len(names)) for levels, names in settings.cast_by_levels().items()}
        people = [name for names in parts.values() for name in names]
        in_turn = cycle([name for name, count in self._counts.items() for _ in range(count)])
        self.roles = settings.roles_in_cast() or dict(zip(people, in_turn, strict=False))
        # Treatments go to whole groups in turn, and on a network to single people, so that their sizes are even.
        self._cells: dict[str, int] = {}
        for given, names in parts.items():
            units = [(name,) for name in names] if self._neighbours else self._fill_groups(names)
            cells = [at for at, each in enumerate(self._between * len(self._within)) if set(given) <= each.items()]
            first = rng.randrange(len(cells))
            self._cells |= {name: cells[(first + at) % len(cells)] for at, unit in enumerate(units) for name in unit}

    def levels(self, name: str, game: int) -> Levels:
        """A person's treatment in a game. The order of the levels of `within` is rotated from group to group."""
        rotation, between = divmod(self._cells[name], len(self._between))
        return self._between[between] | self._within[(rotation + game - 1) % len(self._within)]

    def groups(self, people: Sequence[str], rng: Random) -> list[Group]:
        """A new draw of groups among these people."""
        if self._neighbours:
            return self._pair_neighbours(people, rng) if self._in_pairs else [tuple(people)]
        by_cell = defaultdict(list)
        for name in rng.sample(people, len(people)):
            by_cell[self._cells[name]].append(name)
        return [group for cell in sorted(by_cell) for group in self._fill_groups(by_cell[cell])]

    def _fill_groups(self, people: Sequence[str]) -> list[Group]:
        """Groups with each role as often as the scenario says, taking the people in order."""
        by_role = {role: iter([name for name in people if self.roles[name] == role]) for role in self._counts}
        return [
            tuple(next(by_role[role]) for role, count in self._counts.items() for _ in range(count))
            for _ in range(len(people) // self._size)
        ]

    def _pair_neighbours(self, people: Sequence[str], rng: Random) -> list[Group]:
        """Ties are tried in a random order. Whoever has no free neighbour left sits out."""
        ties = [(one, other) for one in people for other in self._neighbours[one] if one < other]
        free, pairs = set(people), list[Group]()
        for pair in rng.sample(ties, len(ties)):
            if free.issuperset(pair):
                free.difference_update(pair)
                pairs.append(pair)
        return pairs


def _crossed(treatments: dict[str, tuple[Scalar, ...]]) -> list[Levels]:
    return [dict(zip(treatments, levels, strict=True)) for levels in product(*treatments.values())]
