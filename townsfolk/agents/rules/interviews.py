"""The rule mind's answers to an interviewer: what its persona or memories say, or that it does not know."""

import re

from townsfolk.agents.persona import Gathering
from townsfolk.agents.questions import Context, Interview, Reply
from townsfolk.agents.rules.character import character_of
from townsfolk.agents.rules.grammar import as_sentence, in_first_person, own_words
from townsfolk.agents.rules.news import News, all_news, describe
from townsfolk.sim.records import Memory
from townsfolk.text.times import day_in, times_in, without_times
from townsfolk.text.words import listed, quoted, sentences, terms

_ABOUT_ONESELF = re.compile(
    r"introduc|who are you|about yourself|describe yourself|your (?:name|job|occupation)|a living"
)
_ABOUT_ROUTINE = re.compile(r"routine|typical|usual|schedule")
_ABOUT_NOW = re.compile(r"what are you doing|where are you")
_ABOUT_NEWS = re.compile(r"\bnews\b|heard any|going on|happening|invit|coming up")
_ABOUT_TALK = re.compile(r"\bwhom?\b.* (?:talk|sp[eo]a?k|chat)")
_ABOUT_THOUGHTS = re.compile(r"on your mind|thinking about|reflect|learn")
_ASKING = frozenset(terms("know heard hear think tell remember anything something anyone please feel going"))
_SECOND_HAND = ("plan", "summary", "commitment")
"""The kinds of memory that only restate others."""
_LABELS = re.compile(r"^(?:\((?:As of|Named along) .*?\) )+")
DO_NOT_KNOW = "I don't know anything about that."


class Life:
    """What an agent can tell of its days. A world whose agents make plans has more to say."""

    def routine(self, context: Context) -> list[str]:
        return [as_sentence(in_first_person(each, context.persona.name)) for each in sentences(context.persona.routine)]

    def plans(self, asked: str, context: Context) -> list[str]:
        return []

    def intention(self, gathering: Gathering, context: Context) -> str:
        return ""


NO_PLANS = Life()


def interview(question: Interview, life: Life = NO_PLANS) -> Reply:
    context, asked = question.context, question.question
    wanted = set(terms(without_times(asked))) - _ASKING
    news = all_news(context, with_past=True)
    fitting = [each for each in news if _fits(wanted, _tell(each, context, life), context, asked)]
    answer = (
        _on_oneself(asked.lower(), context, life)
        or [_tell(each, context, life) for each in fitting or (news if _ABOUT_NEWS.search(asked.lower()) else ())][:2]
        or life.plans(asked, context)
        or _on_people(wanted, context)
        or _from_memory(wanted, context)
    )
    return Reply(answer=" ".join(answer)[:4000] or DO_NOT_KNOW)


def _fits(wanted: set[str], text: str, context: Context, asked: str) -> bool:
    """Whether a text speaks to half of what is asked, besides naming the same people."""
    topic = wanted.difference(terms(" ".join(context.roster.named_in(asked))))
    return bool(topic) and 2 * len(topic.intersection(terms(text))) >= len(topic)


def _tell(news: News, context: Context, life: Life) -> str:
    credit = f" {news.source} told me." if news.source else ""
    if (gathering := news.gathering) is None:
        return news.words + credit
    what = describe(gathering, context.now.date())
    if gathering.until <= context.now:
        host = "I" if gathering.host == context.persona.name else gathering.host
        return (f"{host} had {what}." if host else f"There was {what}.") + credit
    if gathering.host == context.persona.name:
        return f"I'm having {what}."
    going = life.intention(gathering, context)
    return (f"{gathering.host} is having {what}." if gathering.host else f"There's {what}.") + credit + going


def _on_oneself(asked: str, context: Context, life: Life) -> list[str]:
    persona, character = context.persona, character_of(context.persona)
    if _ABOUT_ONESELF.search(asked):
        trade = f", {own_words(character.trade)}" if character.trade else ""
        return [f"I'm {persona.name}{trade}.", *(f"I'm {own_words(each)}." for each in character.pursuits[:2])]
    if _ABOUT_ROUTINE.search(asked) and (persona.routine or persona.habits):
        return life.routine(context)
    if _ABOUT_TALK.search(asked) and not context.roster.named_in(asked):
        names = {name for memory in context.memories if persona.name in memory.talkers for name in memory.talkers}
        return [f"I've talked with {listed(sorted(names - {persona.name})) or 'nobody'} lately."]
    own = [m for m in context.memories if m.kind == "observation" and m.text.startswith(f"{persona.name} is ")]
    if _ABOUT_NOW.search(asked) and own and not (times_in(asked) or day_in(asked, context.now.date())):
        return [in_first_person(max(own, key=lambda memory: memory.number).text, persona.name)]
    if _ABOUT_THOUGHTS.search(asked):
        return [_restate(memory, context) for memory in context.memories if memory.kind == "reflection"][:2]
    return []


def _on_people(wanted: set[str], context: Context) -> list[str]:
    answer = []
    for person in context.people:
        if wanted - set(terms(person.name)) and (specific := _from_memory(wanted, context)):
            return specific
        answer += [as_sentence(in_first_person(_LABELS.sub("", note), context.persona.name)) for note in person.notes]
        if person.last_talk is not None:
            answer.append(f"I have talked with {person.name}.")
        elif not person.notes:
            answer.append(
                f"I've only seen {person.name} around." if person.last_seen else f"I don't know {person.name}."
            )
    return answer


def _from_memory(wanted: set[str], context: Context) -> list[str]:
    """The memories that hold most of the question's words."""
    overlap = {m: len(wanted.intersection(terms(m.text))) for m in context.memories if m.kind not in _SECOND_HAND}
    best = max(overlap.values(), default=0)
    chosen = [memory for memory in overlap if overlap[memory] == best and 2 * best > len(wanted)]
    return list(dict.fromkeys(_restate(memory, context) for memory in chosen))[:2]


def _restate(memory: Memory, context: Context) -> str:
    me = context.persona.name
    if memory.kind == "conversation":
        return f"{'I' if memory.source == me else memory.source} said, {quoted(memory.content)}"
    text = " ".join(as_sentence(in_first_person(each, me)) for each in sentences(memory.text))
    return re.sub(r"\b is\b", " was", text, count=1).replace("I'm", "I was") if memory.kind == "observation" else text
