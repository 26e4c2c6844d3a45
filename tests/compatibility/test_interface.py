"""Public is what the manual shows: all of that exists, and nothing else is offered."""

import inspect
import pkgutil
import re
from functools import cache
from typing import get_args

import pytest
import typer
from pydantic import BaseModel

import townsfolk as tf
from tests.support.pages import ROOT, blocks
from townsfolk import testing
from townsfolk.cli import app

PAGES = {path.name: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
COMMANDS = {
    name: {"--help", *(flag for option in command.params for flag in (*option.opts, *option.secondary_opts))}
    for name, command in typer.main.get_command(app).commands.items()
}
OWNERS = {"tf": tf, "testing": testing, "run": tf.Run, "study": tf.Study, "team": tf.Team, "turn": tf.Turn}
OWNERS |= {name: getattr(tf, name) for name in tf.__all__ if name[0].isupper()}
"""What the manual means by the word before a dot."""


def spans(page):
    return re.findall(r"`([^`]+)`", re.sub(r"```.*?```", "", page, flags=re.DOTALL))


def code(page, kind):
    return [*spans(page), *(line for _, block in blocks(page, kind) for line in block.splitlines())]


def has(owner, name):
    """Also an attribute that only instances have."""
    if hasattr(owner, name) or not inspect.isclass(owner):
        return hasattr(owner, name)
    sources = (inspect.getsource(each) for each in owner.__mro__ if each.__module__.startswith("townsfolk"))
    return any(re.search(rf"self\.{name}\b|^    {name}: ", source, re.MULTILINE) for source in sources)


def missing_names(page):
    text = "\n".join(code(page, "python"))
    for owner, name in re.findall(rf"(?<![\w/\"-])(?=({'|'.join(OWNERS)})\.(?!db|toml|md)(\w+))", text):
        if not has(OWNERS[owner], name):
            yield f"{owner}.{name}"
    imported = re.findall(r"from (townsfolk[\w.]*) import ([\w, ]+)", text)
    paths = [f"{module}.{name.split()[0]}" for module, names in imported for name in names.split(",")]
    for path in (*paths, *re.findall(r"(?<![\w/])townsfolk(?:\.\w+)+", text)):
        try:
            pkgutil.resolve_name(path)
        except (ImportError, AttributeError):
            yield path


def missing_options(page):
    for line in code(page, "sh"):
        flags = re.findall(r"(?<![\w-])--[a-z][\w-]*", line)
        first, *rest = line.split() or [""]
        command = rest[0] if first == "townsfolk" and rest and rest[0].isalpha() else first
        if command in COMMANDS:
            yield from (f"{command} {flag}" for flag in flags if flag not in COMMANDS[command])
        elif command != first:
            yield f"townsfolk {command}"
        elif first in flags:
            yield from (flag for flag in flags if not any(flag in known for known in COMMANDS.values()))


@cache
def models():
    """Every pydantic model of ours, among which are the tables of settings."""
    for module in pkgutil.walk_packages(tf.__path__, "townsfolk."):
        if module.name.endswith((".world", "settings", ".views")):
            pkgutil.resolve_name(module.name)
    found = [BaseModel]
    for model in found:
        found += model.__subclasses__()
    return [each for each in found if each.__module__.startswith("townsfolk")]


def leads_through(annotation, keys):
    if not keys:
        return True
    if inspect.isclass(annotation) and issubclass(annotation, BaseModel):
        field = annotation.model_fields.get(keys[0])
        return field is not None and leads_through(field.annotation, keys[1:])
    inner = get_args(annotation)
    is_free_table = len(inner) == 2 and inner[0] is str
    return leads_through(inner[1], keys[1:]) if is_free_table else any(leads_through(each, keys) for each in inner)


def missing_settings(page):
    """Those in the text and in tables of settings. `test_manual.py` runs those in blocks of code."""
    keys = re.findall(r"--set ['\"]?([a-z][\w.\[\]]*)=", " ".join(spans(page)))
    for table, rows in re.findall(r"^\| (?:Key|Setting|`\[?(\w+)[.\]]`) \|.*\n((?:\|.*\n)+)", page, re.MULTILINE):
        cells = " ".join(row.split("|")[1] for row in rows.splitlines())
        keys += [f"{table}.{key}" for key in re.findall(r"`([a-z][\w.]*)", cells)]
    for key in keys:
        if not any(leads_through(model, re.findall(r"\b[a-z]\w*", key)) for model in models()):
            yield key.lstrip(".")


@cache
def words_of_the_code():
    files = [*ROOT.glob("townsfolk/**/*.py"), *ROOT.glob("examples/**/*.py")]
    return {word for file in files for word in re.findall(r"\w+", file.read_text(encoding="utf-8"))}


def missing_words(page):
    """A method or a keyword that is shown with no owner, as `plot_tree()` or `depth=`, is at least in the code."""
    words = (match[1] for span in spans(page) if (match := re.match(r"([a-z]\w*)(?:\(|=$)", span)))
    return (word for word in words if word not in words_of_the_code())


def missing(page):
    return sorted({*missing_names(page), *missing_options(page), *missing_settings(page), *missing_words(page)})


@pytest.mark.parametrize("name", sorted(PAGES))
def test_all_that_a_page_shows_exists(name):
    assert missing(PAGES[name]) == []


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("`tf.run` and `tf.walk`", "tf.walk"),
        ("`tf.Run.fork` and `tf.Run.spoon`", "Run.spoon"),
        ("```python\nrun.digest, run.digests\n```", "run.digests"),
        ("```python\nfrom townsfolk.testing import audit, edit\n```", "townsfolk.testing.edit"),
        ("```sh\ntownsfolk run town\ntownsfolk walk town\n```", "townsfolk walk"),
        ("`verify RUN --json --seed 1`", "verify --seed"),
        ("`--seed N` and `--weed N`", "--weed"),
        ("`--set llm.model=a --set llm.muddle=b`", "llm.muddle"),
        ("| `llm.` | Default |\n|---|---|\n| `model`, `days` | |\n", "llm.days"),
        ("`plot_tree()` and `plot_shrub()`", "plot_shrub"),
    ],
)
def test_what_a_page_shows_and_the_code_lacks_is_found(page, expected):
    assert missing(page) == [expected]


def test_every_public_name_and_command_is_shown():
    written = [page for name, page in PAGES.items() if name != "reference.md"]
    shown = "\n".join(line for page in written for line in code(page, "python"))
    names = [name for name in (*tf.__all__, *testing.__all__) if not re.search(rf"\b{name}\b", shown)]
    assert names + [name for name in COMMANDS if f"`{name}" not in PAGES["commands.md"]] == []
