"""The settings of a user's class."""

import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, ClassVar, Literal

import pytest
from pydantic import Field

import townsfolk as tf
from townsfolk.files.components import configured, resolved_tables
from townsfolk.files.folders import write_folder
from townsfolk.files.loading import code_name
from townsfolk.runs.scenarios import Options, resolve

BIDS = []


class Fixed(tf.Player):
    """Always bids the same for the floor."""

    bid: Annotated[int, Field(ge=0, le=4)] = 0
    mood: Literal["calm", "wry"] = "calm"
    friends: tuple[str, ...] = ()
    shared: ClassVar[int] = 1
    _hidden: int = 2
    no_default: int
    unstorable: Callable[[], int] = int

    def act(self, turn):
        if turn.ask.action.kind == "bid":
            BIDS.append(self.bid)
            return turn.ask.action(bid=self.bid)
        return turn.ask.random_action(turn.rng("any"))


FIXED = code_name(Fixed)


def test_only_annotated_attributes_with_a_storable_default_are_settings():
    assert resolved_tables([FIXED], {"fixed": {"Mood": "Wry"}}) == {"Fixed": {"bid": 0, "mood": "wry", "friends": []}}


def test_settings_take_their_types_and_leave_the_class_as_it_was():
    made = configured(FIXED, {"Fixed": {"bid": 3, "friends": ["Bo"]}}, tf.Player)
    assert (made().bid, made().friends, Fixed.bid) == (3, ("Bo",), 0)


@pytest.mark.parametrize(
    ("names", "tables", "message"),
    [
        ([FIXED], {"Fixed": {"bid": 9}}, r"python\.Fixed, bid: should be less than or equal to 4"),
        ([FIXED], {"Fixed": {"bids": 1}}, 'no setting "bids"; did you mean "bid"'),
        ([FIXED, "python:other.Fixed"], {}, "would share their settings"),
    ],
)
def test_a_table_that_does_not_fit_is_refused(names, tables, message):
    with pytest.raises(tf.BadInput, match=message):
        resolved_tables(names, tables)


@pytest.mark.parametrize("base", [tf.Player, tf.Part, tf.Retriever, tf.Mechanic])
def test_instances_share_only_what_is_a_class_variable(base, monkeypatch):
    class Keeping(base):
        setting: dict[str, list[int]] = {"a": []}  # noqa: RUF012
        plain = ([],)
        shared: ClassVar[list[int]] = []

        def __init__(self):
            for each in (self.setting["a"], self.plain[0], self.shared):
                each.append(1)

    monkeypatch.setitem(globals(), "Keeping", Keeping)
    made = configured(code_name(Keeping), {}, base)
    _, second = made(), made()
    assert (second.setting, second.plain, second.shared) == ({"a": [1]}, ([1],), [1, 1])


@pytest.mark.parametrize("bid", [0, 3])
def test_a_player_acts_by_its_settings_and_the_run_records_them(bid):
    BIDS.clear()
    settings = {"rules.floor": "bidding", "python.Fixed.bid": bid}
    run = tf.run("werewolf", seats={"*": Fixed}, settings=settings)
    assert run.methods["scenario"]["python"] == {"Fixed": {"bid": bid, "mood": "calm", "friends": []}}
    assert set(BIDS) == {bid}


@pytest.mark.parametrize("differing", ["twin", "twins_helper", "deleted"])
def test_a_second_folders_module_is_never_taken_for_the_firsts_of_the_same_name(differing, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    files = {
        "mine.toml": 'world = "lab"\nagent.add = "python:twin.Twin"\nphases = [{ tell = "Hello." }]',
        "twin.py": "import townsfolk, twins_helper\nclass Twin(townsfolk.Part): pass",
        "twins_helper.py": "",
    }
    write_folder(Path("a"), files, force=False)
    write_folder(Path("b"), files | {f"{differing}.py": files["twin.py"] + " # Another."}, force=False)
    try:
        resolve("a/mine.toml", Options())
        if differing == "deleted":
            shutil.rmtree("a")
        with pytest.raises(tf.BadInput, match=r"b.twin\w*.py cannot be imported, since this process has the module"):
            resolve("b/mine.toml", Options())
    finally:
        del sys.modules["twin"], sys.modules["twins_helper"]
