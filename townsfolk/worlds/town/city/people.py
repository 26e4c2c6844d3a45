"""A city's people: their names, households, work and friends."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations, product
from random import Random

from townsfolk.errors import BadInput
from townsfolk.text.words import fold
from townsfolk.worlds.casts import Cast, Row
from townsfolk.worlds.people import SURNAMES, first_names
from townsfolk.worlds.town.city.parts import PARTS
from townsfolk.worlds.town.city.settings import CitySettings

PUPIL, ADULT, RETIRED = 5, 18, 67
_HOUSEHOLDS = {1: 0.28, 2: 0.34, 3: 0.18, 4: 0.2}
"""The share of each size."""
_TEAM = 4
"""Colleagues who know each other."""
_NAMES_TRIED = 30


@dataclass(eq=False, slots=True)
class Person:
    age: int | None = None
    """For a band of ages, a typical one."""
    row: Row | None = None
    name: str = ""
    district: str = ""
    home: str = ""
    workplace: str = ""
    job: str = ""
    may_work: bool = True
    ties: dict["Person", str] = field(default_factory=dict)
    """What each is to this one."""

    def tie(self, other: "Person", theirs: str, mine: str | None = None) -> None:
        if other is not self and other not in self.ties:
            self.ties[other], other.ties[self] = theirs, mine or theirs


Household = list[Person]


def made_up(count: int, rng: Random) -> list[Household]:
    """One or two adults, and any others their children."""
    households = []
    for size in _sizes(count, rng):
        age = rng.randint(30, 52) if size > 2 else rng.randint(21, 82)
        adults = [Person(age + rng.randint(-3, 3)) for _ in range(min(size, 2))]
        children = [Person(rng.randint(7, min(age - 22, 17))) for _ in range(size - 2)]
        adults[0].tie(adults[-1], "partner")
        kin: dict[Person, str] = {}
        for adult, child in product(adults, children):
            adult.tie(child, kin.setdefault(child, rng.choice(["son", "daughter"])), "parent")
        households.append(adults + children)
    return households


def from_cast(cast: Cast, rng: Random) -> list[Household]:
    """Rows that name no household are put into households by lot, so that the file's order makes no neighbours."""
    named: defaultdict[str, Household] = defaultdict(list)
    for row in cast.rows:
        age = cast.age(row)
        person = Person(age.years if age else None, row, cast.text("name", row), may_work=cast.may_work(row))
        named[fold(cast.text("household", row))].append(person)
    rest = named.pop("", [])
    rng.shuffle(rest)
    households = [*named.values(), *([rest.pop() for _ in range(size)] for size in list(_sizes(len(rest), rng)))]
    rng.shuffle(households)
    return households


def christen(households: list[Household], rng: Random) -> None:
    taken: dict[str, Person] = {}
    for person in (each for household in households for each in household if each.name):
        if (other := taken.setdefault(fold(person.name), person)) is not person and person.row and other.row:
            lines = " and ".join(map(str, sorted([person.row.line, other.row.line])))
            raise BadInput(
                f'the cast has two called "{person.name}", on lines {lines}; rename one, or set persona.name = ""'
            )
    for household in households:
        surname = rng.choice(SURNAMES)
        for person in household:
            firsts, tries = first_names(person.row.gender if person.row else None), 0
            while not person.name or taken.setdefault(fold(person.name), person) is not person:
                # In a large city the plain names run out.
                second = f"-{rng.choice(SURNAMES)}" if (tries := tries + 1) > _NAMES_TRIED else ""
                person.name = f"{rng.choice(firsts)} {surname}{second}"


def employ(people: list[Person], districts: list[str], settings: CitySettings, rng: Random) -> None:
    kinds = [kind for kind, building in PARTS.places.items() for _ in range(building.staff)]
    for person in people:
        if person.age is not None and PUPIL <= person.age < ADULT:
            person.workplace, person.job = f"{person.district} School", "a pupil"
        elif person.may_work and (person.age is None or ADULT <= person.age < RETIRED):
            district, kind = (
                rng.choice(districts) if rng.random() < settings.far else person.district,
                rng.choice(kinds),
            )
            person.workplace, person.job = f"{district} {kind}", PARTS.places[kind].job


def acquaint(households: list[Household], settings: CitySettings, rng: Random) -> None:
    """Households and teams are cliques; and most new friends are friends' friends, which closes triangles."""
    people = [person for household in households for person in household]
    colleagues, neighbours = defaultdict[tuple[str, str], Household](list), defaultdict[str, Household](list)
    for household in households:
        for one, other in combinations(household, 2):
            one.tie(other, "housemate")
    for person in rng.sample(people, len(people)):
        colleagues[person.workplace, person.job].append(person)
        neighbours[person.district].append(person)
    for (place, job), staff in colleagues.items():
        for team in (staff[start : start + _TEAM] for start in range(0, len(staff) if place else 0, _TEAM)):
            for one, other in combinations(team, 2):
                one.tie(other, f"{'classmate' if job == 'a pupil' else 'colleague'} at {place}")
    for _ in range(settings.friends * len(people) // 2):
        person = rng.choice(people)
        near = [
            each for friend in person.ties for each in friend.ties if each is not person and each not in person.ties
        ]
        if not (near and rng.random() < settings.closure):
            near = people if rng.random() < settings.far else neighbours[person.district]
        person.tie(rng.choice(near), "friend")


def _sizes(count: int, rng: Random) -> Iterator[int]:
    while count:
        yield (size := min(rng.choices(list(_HOUSEHOLDS), list(_HOUSEHOLDS.values()))[0], count))
        count -= size
