"""Translating: word for word into a made-up language, and a real folder of Markdown."""

from collections.abc import Iterator
from itertools import zip_longest
from random import Random

from townsfolk.errors import BadInput
from townsfolk.text.words import fold, words_in
from townsfolk.worlds.team.handoffs import Part
from townsfolk.worlds.team.judge.tasks.problem import Answers, Problem

_NOUNS = "river harbour lantern miller bridge orchard ferry tower meadow keeper market forge chapel quarry well gate"
_VERBS = "guards faces follows feeds hides"
_SENTENCES = 5
_MOST_PAGES = 200
_OUTPUT = "/shared/translation/"


class Translation(Problem):
    """Word for word, into a made-up language. The glossary's error is in about two chapters of three."""

    def generate(self, members: tuple[str, ...], rng: Random) -> None:
        nouns, verbs = rng.sample(_NOUNS.split(), 8), _VERBS.split()
        made_up = rng.sample([a + b + c + d for a in "bklmstv" for b in "aeiou" for c in "dnrz" for d in "aio"], 14)
        self._dictionary = dict(zip(nouns + verbs, made_up, strict=False))
        self._glossary = self._dictionary | ({nouns[0]: made_up[-1]} if self.settings.planted else {})
        self._planted, self._chapters = made_up[-1], dict[str, list[str]]()
        self.statement = (
            "Translate each chapter word for word. Keep to /mounted/glossary, which is from /mounted/dictionary."
        )
        for name, table in (("glossary", self._glossary), ("dictionary", self._dictionary)):
            self.files["", f"/mounted/{name}"] = tuple(f"{word} = {table[word]}" for word in sorted(table))
        for number in range(1, self.settings.parts + 1):
            lines = tuple(f"{rng.choice(nouns)} {rng.choice(verbs)} {rng.choice(nouns)}." for _ in range(_SENTENCES))
            self.files["", f"/mounted/chapter{number}"] = lines
            self._chapters[f"chapter{number}"] = words_in(" ".join(lines))
        self.parts = tuple(Part(name=name, text=f"Translate /mounted/{name}.", tool="read") for name in self._chapters)
        self.key = {name: " ".join(map(self._dictionary.__getitem__, words)) for name, words in self._chapters.items()}

    def fault(self, part: str, answers: Answers) -> str | None:
        source, given = self._chapters[part], words_in(fold(answers[part]))
        if len(given) != len(source):
            return f"it has {len(given)} words, and the chapter {len(source)}"
        name, table = ("dictionary", self._dictionary) if self.settings.independent else ("glossary", self._glossary)
        wrong = (word for word, own in zip(source, given, strict=True) if table[word] != own)
        return next((f"the {name} has {word} = {table[word]}" for word in wrong), None)

    def figures(self, answers: Answers) -> dict[str, float]:
        """The share of the chapters that the planted error has got into."""
        spoiled = sum(self._planted in words_in(fold(each)) for each in answers.values())
        return {"spread": round(spoiled / len(self.parts), 6)}


class Markdown(Problem):
    """A glossary, a part for each mounted page, and proofreading. Code can check formatting, so there is no score."""

    has_score = False

    def generate(self, members: tuple[str, ...], rng: Random) -> None:
        mounted = self.scenario.mount
        self._pages = {path: text for path, text in mounted.items() if path.lower().endswith((".md", ".markdown"))}
        if not 0 < len(self._pages) <= _MOST_PAGES:
            raise BadInput(f"mount: has {len(self._pages)} Markdown files; name a folder with 1 to {_MOST_PAGES}")
        self.statement = (
            f"Translate the Markdown pages in /mounted/ into {self.settings.into}, keeping to /shared/glossary.md. "
            f"The page /mounted/PATH is saved as {_OUTPUT}PATH. Keep its formatting whole: the same headings, "
            "paragraphs, lists, tables and emphasis, with code unchanged. Links keep their targets, except that one "
            "to a heading follows the heading's translation. A checker tests the formatting, and not the meaning. "
            f"Answer a part with a line on what you did, and not with the text. {self.settings.text}"
        ).strip()
        glossary = "List the recurring terms, and the headings that links lead to, each with its translation."
        proofreading = "Read the translations against the glossary, and mend or send back what is wrong."
        self.parts = (
            Part(name="glossary", text=f"{glossary} Save that as /shared/glossary.md.", tool="write"),
            *(Part(name=path, text="Translate it.", needs=("glossary",), tool="write") for path in self._pages),
            Part(name="proofreading", text=proofreading, needs=("glossary", *self._pages), tool="read"),
        )

    def fault(self, part: str, answers: Answers) -> str | None:
        if part == "proofreading":
            return None
        path = _OUTPUT + part if part in self._pages else "/shared/glossary.md"
        if (text := self.workspace.latest("", path).text) is None:
            return f"there is no file {path}"
        return _formatting_fault(self._pages[part], text) if part in self._pages else None

    def figures(self, answers: Answers) -> dict[str, float]:
        return {"pages": len(self._pages), "whole_pages": sum(not self.fault(each, answers) for each in self._pages)}


def _formatting_fault(source: str, translation: str) -> str | None:
    """The first place at which the two differ in more than their prose."""
    nothing = 0, "nothing more"
    for (line, wanted), (own_line, own) in zip_longest(
        _formatting(source), _formatting(translation), fillvalue=nothing
    ):
        if own != wanted:
            places = [f"line {each}" if each else "the end" for each in (line, own_line)]
            return f"at {places[0]} the source has {wanted}, and at {places[1]} the translation has {own}"
    return None


def _formatting(text: str) -> Iterator[tuple[int, str]]:
    """Each piece of a page's formatting, with its line. The order within a paragraph is left to the language."""
    from markdown_it import MarkdownIt

    line = 1
    for token in MarkdownIt().enable(["table", "strikethrough"]).parse(text):
        line = token.map[0] + 1 if token.map else line
        if token.type in ("fence", "code_block"):
            yield line, f"the code block ({token.info or 'plain'}) {token.content.rstrip()!r}"
        elif token.type == "inline":
            marks = []
            for each in token.children or ():
                if each.type in ("link_open", "image"):
                    target = str(each.attrs.get("href") or each.attrs.get("src") or "").partition("#")[0]
                    marks.append(f"<{each.tag}> to {target or 'a heading'}")
                elif each.type == "code_inline":
                    marks.append(f"`{each.content}`")
                elif each.nesting == 1 or each.type == "html_inline":
                    marks.append(f"<{each.tag or 'html'}>")
            prose = "text" if token.content.strip() else "no text"
            yield line, f"{prose} with {', '.join(sorted(marks)) or 'no markup'}"
        else:
            yield line, f"<{'/' if token.nesting < 0 else ''}{token.tag or 'html'}>"
