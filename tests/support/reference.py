"""Makes `docs/reference.md` from the docstrings of the public names. `make reference` stores it."""

import ast
import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs" / "reference.md"
INTRODUCTION = """\
# Python reference

These are the names in `import townsfolk as tf` and in `townsfolk.testing`. `make reference` writes this page from their
docstrings. A time is `"day 2 17:30"`, a date and time, or a tick. A file is a string or a path.
"""
SECTIONS = {
    "Running": "run estimate preview resume verify load simulation Simulation env __version__",
    "Reading a run": "Run",
    "Studies": "study Study tournament Tournament",
    "Coding, rating and comparing with people": "code blind_sample blind rate compare validate",
    "An agent of your own": "Part State Question AskContext Agent Memory Retriever Candidates LocalEmbedder",
    "Built-in parts to subclass": "Perceiving Rating Reflecting Planning Reacting Conversing",
    "A player of your own": "Player Turn Told",
    "A world of your own": "World Scenario Judge Event Action Value Line quoted Ask Think EVERYONE NOBODY Clock",
    "What a judge waits for": "Process Round Sleep Signal First",
    "Drawing a world": "Scene Track Style",
    "A town's mechanics": "Mechanic Town Step",
    "A team's tools and patterns": "Tool Team Handoff",
    "Testing a world": "check_world audit Audit CheckFailed anonymous",
    "Errors": "TownsfolkError BadInput Stopped Difference",
}
MEMBERS = {
    "Run": """path world seed seats minds status reason digest metrics events memories calls flags remarks methods
        summary table export plot report trace network reflections why ask recall battery survey effect code fork
        beside""",
    "Study": """path arms seeds outcomes results summary differences effects effect run runs table export plot
        plot_trace report code""",
    "Tournament": "standings pairs verdict plot_scores",
    "Simulation": "now step",
    "Part": "begin observe remembered context think prepare act",
    "Question": "answer template max_tokens purpose choices rule check",
    "AskContext": "now new_memories ask require recall latest context remember rate rng",
    "Agent": "part remember pin",
    "Memory": "kind source to words",
    "Retriever": "can_recall score",
    "Candidates": "memories importance hours_unused",
    "LocalEmbedder": "encode",
    "Perceiving": "kind text",
    "Reflecting": "reflect",
    "Planning": "reconsider",
    "Player": "observe act",
    "Turn": "problem rng",
    "World": "name judge settings folder secrets scene plots changeable always_ends version",
    "Scenario": "cast for_cast clock horizon",
    "Judge": "run metrics now tell ask start rng",
    "Event": "describe",
    "Action": "at_random",
    "Ask": "random_action",
    "Clock": "ticks when parse",
    "Signal": "fire",
    "Scene": "add_event draw colour",
    "Track": "add value until",
    "Mechanic": "run run_for objection metrics may_read",
    "Town": "near witnesses occupants mechanic interrupt divert hold release set_state give_directions refuse whisper",
    "Step": "where activity minutes asleep meeting by_phone",
    "Tool": "use",
    "Team": "lead rounds work call send together choose check",
    "Handoff": "answers returnable sent_back but after revised settled",
    "Audit": "passed leaks",
}
"""The members that are public. Whatever else a class has may change in any release."""


@cache
def homes() -> dict[str, tuple[str, Path]]:
    """For each public name, what stands before its dot, and the file that defines it."""
    found = {}
    for prefix, listing in {"tf": "townsfolk/__init__.pyi", "testing": "townsfolk/testing/__init__.py"}.items():
        for line in ast.parse((ROOT / listing).read_text(encoding="utf-8")).body:
            if isinstance(line, ast.ImportFrom) and line.module:
                file = (ROOT / "townsfolk" / line.module.removeprefix("townsfolk.").replace(".", "/")).with_suffix(
                    ".py"
                )
                found |= {each.name: (prefix, file) for each in line.names}
    return found


def find(name: str, body: list[ast.stmt]) -> tuple[ast.stmt, str]:
    """The statement that defines a name, and its docstring. A variable's docstring is the string after it."""
    for node, following in pairwise([*body, ast.Pass()]):
        if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            if node.name == name:
                return node, ast.get_docstring(node) or ""
        elif re.match(rf"(self\.)?{name}(:| =)", ast.unparse(node)):
            return node, ast.get_docstring(ast.Module([following], [])) or ""
    initialiser = [node for node in body if isinstance(node, ast.FunctionDef) and node.name == "__init__"]
    if not initialiser:
        raise LookupError(f"{name} is listed as public, but is not defined where it was looked for")
    return find(name, initialiser[0].body)


def entries(name: str) -> Iterator[tuple[str, ast.stmt, str]]:
    """A public name and then its members, each with its full name, definition and docstring."""
    prefix, file = homes()[name]
    node, docstring = find(name, ast.parse(file.read_text(encoding="utf-8")).body)
    yield f"{prefix}.{name}", node, docstring
    if isinstance(node, ast.ClassDef):
        for member in MEMBERS.get(name, "").split():
            yield f"{name}.{member}", *find(member, node.body)


def signature(name: str, node: ast.stmt) -> str:
    """How a function is called, without its types. For anything else, the name alone."""
    if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) or "@property" in ast.unparse(node):
        return name
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    call = f"{name}({re.sub(r'^(self|cls)(, |$)', '', ast.unparse(node.args))})"
    return f"async {call}" if isinstance(node, ast.AsyncFunctionDef) else call


def page() -> str:
    anchors = {title: re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in SECTIONS}
    contents = (f"- [{title}](#{anchor})" for title, anchor in anchors.items())
    pieces = [INTRODUCTION.strip(), "\n".join(contents)]
    for title, names in SECTIONS.items():
        pieces.append(f"## {title}")
        for name in names.split():
            for place, (full_name, node, docstring) in enumerate(entries(name)):
                shown = f"`{signature(full_name, node)}`"
                text = re.sub(r"^    ([\w*]+): ", r"- `\1`: ", docstring.replace("Args:\n", ""), flags=re.MULTILINE)
                text = re.sub(r"\n +", "\n  ", text)
                pieces.append(f"**{shown}**: {text}" if place else f"### {shown}\n\n{text}")
    return "\n\n".join(pieces) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
