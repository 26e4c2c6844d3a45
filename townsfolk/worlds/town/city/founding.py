"""From a number of residents or a cast to a whole town scenario."""

from itertools import product
from math import ceil
from random import Random
from typing import Any

from townsfolk.errors import BadInput
from townsfolk.files.limits import MOST_RESIDENTS
from townsfolk.files.validation import Settings, located, validate
from townsfolk.text.names import first_name
from townsfolk.worlds.casts import Cast, as_spreadsheet
from townsfolk.worlds.people import traits
from townsfolk.worlds.personas import PersonaSettings
from townsfolk.worlds.town.city import people
from townsfolk.worlds.town.city.parts import PARTS
from townsfolk.worlds.town.city.people import Household, Person
from townsfolk.worlds.town.city.settings import CitySettings
from townsfolk.worlds.town.city.streets import Plot, lay_out

_HAUNTS = 2
_TASKS = {each.job: each.task for each in PARTS.places.values()} | {"a pupil": "working on a science project"}


class _Tables(Settings):
    city: CitySettings = CitySettings()
    persona: PersonaSettings = PersonaSettings()


def found_city(raw: dict[str, Any], source: str) -> dict[str, Any]:
    """A scenario that lists its own residents is left as it is."""
    raw = dict(raw)
    sheet, count = raw.pop("cast", None), raw.get("residents")
    if sheet is None and (isinstance(count, list | tuple) or count is None):
        return raw
    if "map" in raw:
        raise BadInput(f"{source}: has its own map, so it cannot house a cast or a number of residents; run city")
    tables = validate(_Tables, {key: raw[key] for key in ("city", "persona") if key in raw}, source)
    city, rng = tables.city, Random(f"city {tables.city.seed}")
    if sheet is not None:
        with located(source):
            sheet = as_spreadsheet(sheet)
        cast: Cast | None = Cast(sheet, tables.persona)
    elif type(count) is int and 0 < count <= MOST_RESIDENTS:
        cast = None
    else:
        raise BadInput(f"{source}: give residents a number from 1 to {MOST_RESIDENTS:,}, or cast the name of a file")
    households = people.from_cast(cast, rng) if cast else people.made_up(count or 0, rng)
    people.christen(households, rng)
    districts = _settle(households, city, rng)
    everyone = sorted((each for own in households for each in own), key=lambda each: each.row.line if each.row else 0)
    people.employ(everyone, list(districts), city, rng)
    people.acquaint(households, city, rng)
    raw["map"] = lay_out(list(districts.values()), rng).model_dump()
    raw["residents"] = [_resident(each, cast, rng) for each in everyone]
    raw["columns"] = {each.name: each.row.columns for each in everyone if each.row}
    if cast:
        raw["persona"] = cast.settings.model_dump()
        if not any(each.may_work for each in everyone):
            raw["remarks"] = ["The city makes up no jobs for this cast, unless persona.employed says yes."]
    return raw | _seats(raw, city, everyone, source)


def _settle(households: list[Household], city: CitySettings, rng: Random) -> dict[str, list[Plot]]:
    names = [f"{quarter} {name}".strip() for quarter, name in product(PARTS.quarters, PARTS.districts.split())]
    count = min(max(round(sum(map(len, households)) / city.district), 1), len(names))
    districts, size = {}, ceil(len(households) / count)
    for name, start in zip(names, range(0, len(households), size), strict=False):
        plots = [Plot(f"{name} {kind}", building) for kind, building in PARTS.places.items()]
        for number, household in enumerate(households[start : start + size], 1):
            plots.append(Plot(f"{number} {name} Street", PARTS.house, len(household)))
            for person in household:
                person.district, person.home = name, plots[-1].name
        districts[name] = rng.sample(plots, len(plots))
    return districts


def _resident(person: Person, cast: Cast | None, rng: Random) -> dict[str, Any]:
    """A row of a cast gets a home, a routine and acquaintances, but no character that its template does not give it."""
    name, first, wake = person.name, first_name(person.name), rng.choice(["6", "6:30", "7", "7", "7:30"])
    first = name if first.endswith(".") else first  # A title or an initial.
    dinner, bed = rng.choice([6, 7]), rng.choice([10, 11])
    routine = f"{first} gets up at {wake} am, eats dinner at {dinner} pm and goes to bed at {bed} pm."
    if person.workplace:
        doing, until = ("takes classes", 3) if person.job == "a pupil" else ("works", rng.choice([3, 4, 5]))
        routine += f" {first} {doing} at {person.workplace} from 9 am to {until} pm."
    meeting = {f"{person.district} {kind}": each.haunt for kind, each in PARTS.places.items() if each.haunt}
    work = f"{person.job} at {person.workplace}" if person.job else "retired"
    texts = {
        "traits": traits(rng),
        "about": f"{name} is {work}, and likes {rng.choice(PARTS.pastimes)}.",
        "currently": f"{first} is {_TASKS.get(person.job) or rng.choice(PARTS.pursuits)}.",
    }
    memories = [f"{other.name} is your {tie}." for other, tie in person.ties.items()]
    is_child = cast and person.age is not None and person.age < people.ADULT
    haunts = [place for place in meeting if not (is_child and place == f"{person.district} Inn")]
    memories += [meeting[place].format(place=place) for place in rng.sample(haunts, _HAUNTS)]
    age = person.age
    if cast and person.row:
        texts = {key: cast.text(key, person.row, name) for key in ("traits", "currently", "language")}
        texts["about"], age = cast.about(person.row, name), given.exact if (given := cast.age(person.row)) else None
        routine = cast.text("routine", person.row, name) or routine
        memories += cast.memories(person.row, name)
    known = list(dict.fromkeys([*meeting, *filter(None, [person.workplace])]))
    return {
        "name": name,
        "home": person.home,
        "age": age,
        **texts,
        "routine": routine,
        "memories": memories,
        "knows": known,
    }


def _seats(raw: dict[str, Any], city: CitySettings, everyone: list[Person], source: str) -> dict[str, Any]:
    if city.models is None:
        return {}
    llm, seats = raw.get("llm"), raw.get("seats")
    if not (model := isinstance(llm, dict) and llm.get("model")) or city.models > len(everyone):
        raise BadInput(
            f"{source}, city.models: name a model with --model, and give no more than the {len(everyone)} residents"
        )
    chosen = Random(f"models {city.seed}").sample(everyone, city.models)
    return {
        "seats": {
            "*": "rules",
            **{each.name: f"model:{model}" for each in chosen},
            **(seats if isinstance(seats, dict) else {}),
        }
    }
