"""What can go wrong, as the exceptions that users meet."""

import difflib
from collections.abc import Collection, Iterable


class TownsfolkError(Exception):
    """The base of all our errors. Its message says what is wrong, why, and how to fix it."""


class BadInput(TownsfolkError):
    """A file, setting or argument that cannot be used."""


class Stopped(TownsfolkError):
    """The run cannot go on for now, and can be resumed: an outage, a spent budget, a full disk."""


class BudgetSpent(Stopped):
    """The next request could take this invocation over its limit of calls, tokens or cost."""


class Difference(TownsfolkError):
    """Executing a run again did not give what its file holds."""


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """Say that there is no such thing, and offer the nearest name or else the first few."""
    by_folded = {option.casefold(): option for option in known}
    message = f'no {what} "{name}"'
    if near := difflib.get_close_matches(name.casefold(), by_folded, n=1):
        return f'{message}; did you mean "{by_folded[near[0]]}"?'
    options = [f'"{option}"' for option in by_folded.values()]
    if not options:
        return message
    return f"{message}; choose from {', '.join(options[:16])}{', ...' if options[16:] else ''}"


def check_known(what: str, name: str, known: Collection[str]) -> None:
    """Raise `BadInput` unless the name is among the known ones."""
    if name not in known:
        raise BadInput(unknown(what, name, known))
