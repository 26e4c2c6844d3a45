"""Parsing TOML and JSON, within limits."""

import json
import re
import tomllib
from collections import Counter
from typing import Any

from townsfolk.errors import BadInput
from townsfolk.files.limits import DEEPEST
from townsfolk.text.words import quoted

TOO_DEEP = f"has tables or lists more than {DEEPEST} deep, which is the limit; flatten it"

_MANY_DOTS = 1000
_KEY_PART = r"""(?:[\w-]++|"[^"]*+"|'[^']*+')[ \t]*+"""
_ENDLESS_KEY = re.compile(rf"(?:^|[\[{{,])[ \t]*+(?:{_KEY_PART}\.[ \t]*+){{{_MANY_DOTS},}}+{_KEY_PART}[=\]]")
_HINTS = {
    r"[=\[,] *[“”‘’„]": 'use straight quotes (") in place of curly ones',
    r'"[^"]*\\': "write a path with / in place of \\",
    r"= *(?:True|TRUE|False|FALSE)\b": "write true and false in lower case",
    r"= *-?\d+,\d+ *(?:#|$)": "write a number with a point, and with no commas",
    r"[\xa0\u3000]": "it has a space that is not a plain one; type it again",
    r"^[^=\"']*[^\x00-\x7f][^=\"']*(?:=|\] *$)|^ *\w+ \w+ *=": "put a name that has spaces or accents in quotes",
    r"= *(?!true|false)(?:[^\W\d]|\d\d?(?::\d\d| ?[ap]m))": "put text, and a time such as 17:00, in quotes",
}


class NotToml(BadInput):
    """A syntax error, as opposed to TOML that is valid but past a limit."""


def from_toml(text: str) -> dict[str, Any]:
    lines = text.split("\n")
    # The parser's time and memory grow with the square of a dotted key's length.
    if any(line.count(".") >= _MANY_DOTS and _ENDLESS_KEY.search(line) for line in lines):
        raise BadInput(TOO_DEEP)
    try:
        data = tomllib.loads(text)
    except RecursionError:
        raise BadInput(TOO_DEEP) from None
    except tomllib.TOMLDecodeError as error:
        at = re.search(r"at line (\d+)", str(error))
        line = lines[int(at[1]) - 1 if at else -1][:200]
        hint = next((f"; {hint}" for sign, hint in _HINTS.items() if re.search(sign, line)), "")
        raise NotToml(f"is not valid TOML: {error}{hint}") from None
    except ValueError:
        raise BadInput("has a number with thousands of digits; shorten it") from None
    check_nesting(data)
    return data


def from_json(text: str, *, unique_keys: bool = False) -> Any:
    """Of a key that an object has twice, the last value counts; with `unique_keys`, that is refused."""
    try:
        data = json.loads(text, object_pairs_hook=_unique if unique_keys else None)
    except RecursionError:
        raise BadInput(TOO_DEEP) from None
    except ValueError as error:
        raise BadInput(f"is not valid JSON: {error}") from None
    check_nesting(data)
    return data


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        repeated = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise BadInput(f"has the key {quoted(repeated[:60])} twice in one object; rename one, or take it out")
    return found


def check_nesting(data: object) -> None:
    """Refuse parsed data that is nested too deeply, or holds a number too long to print or store."""
    level = [data]
    for _ in range(DEEPEST + 1):
        if any(type(each) is int and each.bit_length() > 1000 for each in level):
            raise BadInput("has a number with hundreds of digits; shorten it")
        if not (inner := [each for each in level if isinstance(each, dict | list)]):
            return
        level = [item for each in inner for item in (each.values() if isinstance(each, dict) else each)]
    raise BadInput(TOO_DEEP)
