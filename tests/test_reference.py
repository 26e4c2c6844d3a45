"""The reference is current, has every public name, and explains every argument."""

import ast
import re

import townsfolk as tf
from tests.support import reference
from townsfolk import testing

NAMES = " ".join(reference.SECTIONS.values()).split()


def test_the_reference_has_every_public_name_once():
    assert sorted(NAMES) == sorted([*tf.__all__, *testing.__all__])
    assert set(reference.MEMBERS) <= set(NAMES)


def test_the_stored_reference_is_what_the_docstrings_give():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.page(), "run `make reference`"


def test_every_public_name_has_a_docstring_that_names_each_argument():
    lacking = []
    for name, node, docstring in (entry for each in NAMES for entry in reference.entries(each)):
        if not docstring:
            lacking.append(name)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            arguments = {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)} - {"self", "cls"}
            lacking += [f"{name}({each})" for each in arguments if not re.search(rf"`{each}\b|\b{each}: ", docstring)]
    assert lacking == []
