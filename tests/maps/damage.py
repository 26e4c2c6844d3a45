"""Ways to damage a file, for seeded tests."""

import json
import re

from hypothesis import strategies as st

VALUES = [
    None,
    True,
    -1,
    0,
    1,
    3,
    0.5,
    40,
    2**31,
    10**30,
    1e308,
    float("nan"),
    "",
    " ",
    "x",
    "\0",
    "\ud800",
    "a: b",
    "places",
    "walls",
    [],
    {},
    [[]],
    [{}],
    [0, 0],
]
WORDS = [
    "",
    " ",
    "\n",
    "-1",
    "0",
    "1",
    "7",
    "40",
    "0.5",
    "1e9",
    "9" * 30,
    "nan",
    "x",
    "é",
    "\0",
    "#",
    "+",
    ".",
    ",",
    ";",
    '"',
    "<",
    "places",
    "rooms",
    "things",
    "walls",
    "base64",
]
EDITS = st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 9999)), min_size=1, max_size=3)


def damage(file, edits):
    """Each edit replaces a value of a JSON file, or a word or a mark of any other."""
    text = file.read_text(encoding="utf-8")
    if file.suffix in (".json", ".tmj"):
        root = [json.loads(text)]
        for where, what in edits:
            slots = list(_slots(root))
            parent, key = slots[where % len(slots)]
            parent[key] = json.loads(json.dumps(VALUES[what % len(VALUES)]))
        text = json.dumps(root[0])
    else:
        parts = re.findall(r'(?<==")[^"]+|[^"]+|"' if text.startswith("<") else r"\w+|\W", text)
        values = [at for at in range(len(parts)) if not text.startswith("<") or parts[at - 2].endswith("=")]
        for where, what in edits:
            parts[values[where % len(values)] if what % 5 else where % len(parts)] = WORDS[what % len(WORDS)]
        text = "".join(parts)
    file.write_text(text, encoding="utf-8")


def _slots(node):
    for key in node if isinstance(node, dict) else range(min(len(node), 6)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from _slots(node[key])
