"""The rule mind's answers to a survey: what it last learned of the matter, or that it does not know."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import pairwise

from townsfolk.agents.questions import Context, Interview
from townsfolk.agents.rules.interviews import DO_NOT_KNOW, NO_PLANS, Life, interview
from townsfolk.agents.surveys import Response, SurveyItem
from townsfolk.files.questionnaires import Answer, Item
from townsfolk.sim.records import Memory
from townsfolk.text.names import first_name
from townsfolk.text.times import day_in, times_in, without_times
from townsfolk.text.words import fold, sentences, stem, terms, words_in

_ASKING = frozenset(terms("know heard hear aware told think expect believe say anything anyone news ever yet going"))
_ASKING_HOW_MUCH = frozenset(terms("much many likely scale rate next best"))
_DENIALS = frozenset(terms("not never no nobody"))
_NEW = terms("new upcoming plan")
_ABOUT_HEARING = re.compile(r"\b(?:heard|hear|know|aware|told|seen)\b")
_ABOUT_A_TOPIC = re.compile(r"\b(?:heard|hear|know|aware|told|seen)\b(?: \w+){0,2} (?:about|of)\b")
_CLAUSE = re.compile(r"\b(?:being|having|getting|not|that)\b")
_PAST = re.compile(r"\b(?:did|has|was|were|had|been|already)\b|\bhave (?:you|they)\b")
_FUTURE = re.compile(r"\b(?:going to|about to|will|(?:plan|hope|want|intend|mean)\w* to)\b|['’]ll\b", re.IGNORECASE)
_DOUBT = re.compile(r"\b(?:if|unless|whether|might|(?-i:may)|could|would|perhaps|maybe|wish)\b", re.IGNORECASE)
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y)\b(?:['’]m)?")
_ABOUT_AGE = re.compile(r"\bhow old are you\b|\bwhat(?: is|'s) your age\b")
_ABOUT_ONESELF = re.compile(r"\b(?:do|are|have|did) you\b(?! (?:think|believe|expect|know|heard|hear|aware))")
_NUMBER = re.compile(r"(?<![\w.])(?<!out of )(?<!/)-?\d+(?:,\d{3})*(?:\.\d+)?(?!\w|\.\d)")


def respond(question: SurveyItem, life: Life = NO_PLANS) -> Response:
    item, context = question.item, question.context
    if item.kind == "open":
        answer = interview(Interview(context, item.text), life).answer
        return Response(answer=None if answer == DO_NOT_KNOW else answer)
    if item.kind == "number" and (age := context.persona.age) is not None and _ABOUT_AGE.search(fold(item.text)):
        return Response(answer=age if item.allows(age) else None)
    answers = (_read(item, statement) for statement in _statements(item, context))
    found = next((answer for answer in answers if answer is not None), None)
    if found is None and item.is_yes_or_no and _ABOUT_HEARING.search(fold(item.text)):
        found = item.option_for(False)
    return Response(answer=found)


def _statements(item: Item, context: Context) -> Iterator[str]:
    """The sentences that speak of all that is asked, the latest first and the persona last."""
    persona = context.persona
    heard = [
        m for m in context.memories if m.kind not in ("plan", "summary", "commitment") and m.source != persona.name
    ]
    texts = [(_with_speaker(m), m.tick) for m in sorted(heard, key=lambda memory: -memory.number)]
    for text, tick in (*texts, (persona.currently, 0), (persona.about, 0)):
        for statement in sentences(text):
            if (
                _has_the_words(item, statement, context)
                and _is_the_same_occasion(item.text, statement, context.clock.when(tick).date(), context)
                and _bears_out(item, statement)
            ):
                yield statement


def _with_speaker(memory: Memory) -> str:
    """Its words, with the speaker's name for "I" and "my"."""
    return _FIRST_PERSON.sub(lambda word: memory.source or word[0], memory.content)


def _has_the_words(item: Item, statement: str, context: Context) -> bool:
    """True if it has every word of the question, names people in the same order, and is of oneself if that is asked."""
    wanted = set(terms(without_times(item.text))) - _ASKING
    if not item.is_yes_or_no:
        wanted -= _ASKING_HOW_MUCH
    if item.kind != "choice":
        wanted = {each for each in wanted if not each.isdecimal()}
    said = {*terms(statement), *(_NEW if _FUTURE.search(statement) else ())}
    if not wanted or not wanted <= said:
        return False
    people = context.roster.named_in(item.text)
    if len(people) > 1 and people != tuple(name for name in context.roster.named_in(statement) if name in people):
        return False
    oneself = ("you ", f"{fold(first_name(context.persona.name))} ")
    return not _ABOUT_ONESELF.search(fold(item.text)) or fold(statement).startswith(oneself)


def _is_the_same_occasion(asked: str, statement: str, said_on: date, context: Context) -> bool:
    """False if the question names an hour, or a day, and the statement does not name the same."""
    hours = {each.minutes for each in times_in(asked)} <= {each.minutes for each in times_in(statement)}
    return hours and day_in(asked, context.now.date()) in (None, day_in(statement, said_on) or said_on)


def _bears_out(item: Item, statement: str) -> bool:
    """A mention is enough to have heard of a thing. That something happened needs a plain statement of it."""
    if _is_about_a_topic(item):
        # "The book swap" is not the plant swap to which someone brings a book.
        before = {word: other for other, word in _compounds(statement)}
        return all(
            before.get(word, first) == first or (first, word) in _compounds(statement)
            for first, word in _compounds(item.text)
        )
    if statement.endswith("?") or (_DOUBT.search(statement) and not _DOUBT.search(item.text)):
        return False
    return not (_FUTURE.search(statement) and _PAST.search(_ABOUT_HEARING.split(fold(item.text))[-1]))


def _is_about_a_topic(item: Item) -> bool:
    """True for "heard about the swap", and false for "heard about the swap being cancelled"."""
    asked = fold(item.text)
    return bool(_ABOUT_A_TOPIC.search(asked)) and not _CLAUSE.search(asked)


def _compounds(text: str) -> list[tuple[str, str]]:
    """The stems of each two words that carry meaning and stand side by side, but for an owner's name."""
    stems = ["" if "'" in word else stem(word) for word in words_in(fold(text))]
    return [pair for pair in pairwise(stems) if all(pair) and not _ASKING.union(_NEW).intersection(pair)]


def _read(item: Item, statement: str) -> Answer:
    said = set(terms(statement))
    if item.is_yes_or_no:
        denied = said.isdisjoint(_DENIALS) != _DENIALS.isdisjoint(terms(item.text))
        return item.option_for(not denied or _is_about_a_topic(item))
    if item.options:
        named = [each for each in item.options if terms(each) and said.issuperset(terms(each))]
        if not named or "not" in said or item.kind == "ranking":
            return None
        return tuple(named[: item.at_most]) if item.is_list else max(named, key=len)
    found = list(_NUMBER.finditer(text := without_times(statement)))
    # Of "2 cats and 1 dog" the one that counts what is asked; of "from 2 to 3" the later.
    counting = [each for each in found if set(terms(text[each.end() :])[:1]) & set(terms(item.text))]
    fitting = list(filter(item.allows, (float(each[0].replace(",", "")) for each in counting or found)))
    return None if not fitting else int(fitting[-1]) if item.kind == "scale" else fitting[-1]
