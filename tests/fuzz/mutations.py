"""Small random changes to a text."""

import re

PIECES = (
    *"\"'\\,;\t|\n\r.:=[]{}()<>#%*-+/$_ ",
    *(
        "\0",
        "\x1b[31m",
        "\x9b",
        "\u202e",
        "\ufeff",
        "\xa0",
        "\ud800",
        "\ue000",
        "\u0301",
        "İ",
        "ı",
        "ſ",
        "ß",
        "李",
        "🐺",
    ),
    *("0", "-1", "²", "٣", "1e999", "nan", "inf", "9" * 30, "9" * 5000, "0x" + "f" * 4000, "true", "null"),
    *("24:00", "12am", "9999-12-31", "0001-01-01", "day 99999", "**", "{{", "{%", "%}", "</think>", "```"),
)
VALUES = (
    *(
        "0",
        "-1",
        "0.5",
        "1e308",
        "99999999999999999999",
        "nan",
        "true",
        '""',
        '" "',
        '"*"',
        '"李"',
        '"a.b"',
        '"\\u0000"',
    ),
    *("[]", "[[]]", '[""]', "[1]", "[{}]", "{}", "{a=1}", '{""=""}', "9999-12-31T23:59:59", "0001-01-01", "07:00:00"),
    f'"{"x" * 5000}"',
)
_TOKEN = re.compile(r"\w+|\W")
_ALIKE = str.maketrans("isIk12", "ıſİ\u212a１٢")
"""What an expression that ignores case, or asks for a digit, also takes."""
_LONG = 20_000
"""Characters: enough for an expression that backtracks to show."""


def mutated(text, rng):
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        text = rng.choice([_in_a_token, _in_a_token, _in_a_line])(text, rng)
    return text


def _in_a_token(text, rng):
    tokens = _TOKEN.findall(text) or [""]
    at = rng.randrange(len(tokens))
    piece = rng.choice([rng.choice(PIECES), rng.choice(tokens), "".join(tokens[at : at + rng.randint(1, 4)])])
    if piece and rng.random() < 0.08:
        piece *= _LONG // len(piece)
    tokens[at] = rng.choice([piece, piece + tokens[at], tokens[at].swapcase(), tokens[at].translate(_ALIKE), ""])
    return "".join(tokens[: at + 1] if rng.random() < 0.05 else tokens)


def _in_a_line(text, rng):
    lines = text.split("\n")
    at = rng.randrange(len(lines))
    key, equals, _ = lines[at].partition("=")
    lines[at] = f"{key}= {rng.choice(VALUES)}" if equals else rng.choice(["", f"{lines[at]}\n{rng.choice(lines)}"])
    return "\n".join(lines)
