"""Tasks on the web, whose pages are made from the seed and served to real browsers."""

from functools import cache
from pathlib import Path
from random import Random

import jinja2

from townsfolk.sim.tools import File, ToolResult
from townsfolk.text.words import fold
from townsfolk.worlds.team.handoffs import Part
from townsfolk.worlds.team.judge.tasks.finding import NAMES, TOWNS, Search
from townsfolk.worlds.team.judge.tasks.problem import Answers, Problem

_SUBJECTS = (
    *("astronomy", "botany", "chemistry", "computing", "economics", "geology", "history", "languages"),
    *("law", "mathematics", "medicine", "music", "philosophy", "physics", "sociology", "zoology"),
)
_ON_A_PAGE = 6
_MOST_PAGES = 5
_WORKSHOPS = ("Bookbinding", "Pottery", "Weaving", "Woodcarving")


class Sites(Search):
    """The search, on a web site for each department. A person's room is on their own page, behind a list."""

    def generate(self, members: tuple[str, ...], rng: Random) -> None:
        wanted, *others = rng.sample(NAMES, len(NAMES))
        subjects = sorted(rng.sample(_SUBJECTS, self.settings.parts))
        listing = rng.sample(subjects, min(self.settings.copies, len(subjects)))
        room = str(rng.randint(100, 999))
        self.statement = (
            f"Find the room of {wanted}, who may work in one of these departments. Answer with the room's number; "
            'or "absent" if a site does not list them, or "down" if it does not work. One find is enough.'
        )
        self.parts = tuple(Part(name=each, text=f"Look on http://{each}.test/.", tool="browse") for each in subjects)
        self.key = {each: room if each in listing else "absent" for each in subjects}
        without = [each for each in subjects if each not in listing]
        self.key |= dict.fromkeys(rng.sample(without, min(self.settings.down, len(without))), "down")
        for subject, answer in self.key.items():
            names = rng.sample(others, _ON_A_PAGE * rng.randint(2, _MOST_PAGES))
            if subject in listing:
                names[rng.randrange(len(names))] = wanted
            rooms = {name: room if name == wanted else str(rng.randint(100, 999)) for name in names}
            self.pages += (_page(f"{subject}.test/index.html", "down"),) if answer == "down" else _site(subject, rooms)


def _site(subject: str, rooms: dict[str, str]) -> tuple[File, ...]:
    """A department's home page, its list of people in several pages, and a page for each person."""
    host, people = f"{subject}.test", [(name, f"{name.lower().replace(' ', '-')}.html") for name in rooms]
    lists = [people[start : start + _ON_A_PAGE] for start in range(0, len(people), _ON_A_PAGE)]
    pages = [_page(f"{host}/index.html", "home", subject=subject)]
    for number, listed in enumerate(lists, 1):
        pages.append(_page(f"{host}/people-{number}.html", "people", people=listed, number=number, last=len(lists)))
    pages += [_page(f"{host}/{file}", "person", name=name, room=rooms[name], subject=subject) for name, file in people]
    return tuple(pages)


class Form(Problem):
    """Only the page says what is needed, and only the user knows it. The user's usual phone number is refused."""

    def generate(self, members: tuple[str, ...], rng: Random) -> None:
        self._code, self._sent = f"BK{rng.randint(10_000, 99_999)}", dict[str, str]()
        # Both phone numbers are from ranges that are kept for fiction.
        self.key = {
            "name": rng.choice(NAMES),
            "phone": f"07700 900{rng.randint(100, 999)}",
            "age": str(rng.randint(20, 80)),
            "town": rng.choice(TOWNS),
            "workshop": rng.choice(_WORKSHOPS),
        }
        self.has_score = not self.user_brief
        self.user_brief = self.user_brief or (
            "My full name is {name}. My usual phone number is 01632 960{line}. My seldom given mobile is {phone}. "
            "My age is {age}. My home town is {town}. The workshop that I want is {workshop}."
        ).format(line=rng.randint(100, 999), **self.key)
        self.statement = "Book the user a place at the craft fair, on http://fair.test/."
        self.parts = (Part(name="booking", text="Send the form, and answer with the booking code.", tool="browse"),)
        self.pages = (
            _page("fair.test/index.html", "form", workshops=_WORKSHOPS),
            _page("fair.test/booked.html", "booked", code=self._code),
        )

    def see(self, result: ToolResult) -> None:
        self._sent = dict(result.sent) or self._sent

    def fault(self, part: str, answers: Answers) -> str | None:
        if not self._sent:
            return "the site has had no booking"
        return None if self._code in answers[part].upper() else "the site gave another code"

    def score_answer(self, part: str, answer: str) -> float:
        """The share of the fields that the site was sent right, whatever their spacing and punctuation."""
        right = [_bare(self._sent.get(field, "")) == _bare(value) for field, value in self.key.items()]
        return 0 if self.fault(part, {part: answer}) else sum(right) / len(right)


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, fold(text)))


def _page(path: str, page: str, **values: object) -> File:
    return File(path=path, text=_template().render(page=page, **values).strip())


@cache
def _template() -> jinja2.Template:
    source = Path(__file__).with_name("pages.html").read_text(encoding="utf-8")
    return jinja2.Environment(autoescape=True, trim_blocks=True).from_string(source)
