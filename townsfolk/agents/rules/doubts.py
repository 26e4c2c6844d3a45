"""What keeps the rule mind from taking a sentence as a plain fact about the agent."""

import re
from collections.abc import Iterator, Sequence

from townsfolk.agents.persona import Persona
from townsfolk.agents.rules.lexicon import groups_in
from townsfolk.text.words import fold

_DOUBT = re.compile(
    r"n't\b|\b(?:not?|never|cannot|rarely|seldom|hardly|might|maybe|perhaps|possibly|if|unless|whether|or|only|except"
    r"|actually|alone|surprise|used to|was|were|last|stopped|quit|avoids?"
    r"|cancell?ed|postponed|call\w* (?:it )?off|is off|moved|instead)\b"
)
_ASIDE = re.compile(
    r"(?:is|am|are) (?:also |always |very )?(?:\w+ing|an?|passionate|dedicated)\b|(?:also )?(?:love|like|enjoy)s?\b"
)
_REFERRING = re.compile(r"\b(?:it|this|that|these|now|off|mind|plans?|ideas?|job|cancel\w*|postpon\w*|retir\w*)\b")


def is_doubtful(text: str) -> bool:
    """Whether a statement denies, hedges, restricts, or speaks of the past."""
    return bool(_DOUBT.search(text.lower()))


def is_aside(sentence: str, persona: Persona) -> bool:
    """Whether a sentence plainly adds what the agent is, is doing or likes. Any other may correct an earlier one."""
    said = predicate(sentence, persona)
    return bool(_ASIDE.match(said)) and not (is_doubtful(said) or _REFERRING.search(said))


def predicate(sentence: str, persona: Persona) -> str:
    """What a sentence says of the agent, in lower case. Nothing, if it begins with anyone or anything else."""
    text, subjects = fold(sentence), (persona.name, *persona.name.split(), "he", "she", "they", "I", "you")
    return next((text.removeprefix(f"{fold(each)} ") for each in subjects if text.startswith(f"{fold(each)} ")), "")


def with_sure_pronouns(statements: Sequence[str], persona: Persona) -> Iterator[str]:
    """Without those that begin with `he`, `she` or `they` after one that may have spoken of another person."""
    is_another = False
    for statement in statements:
        if not re.match(r"(?i)(?:he|she|they)\b", statement):
            has_company = "family" in groups_in("ties", statement) or re.search(r"with [A-Z]|friend|mate", statement)
            is_another = bool(has_company or not (predicate(statement, persona) or re.match("On |Every ", statement)))
        elif is_another:
            continue
        yield statement
