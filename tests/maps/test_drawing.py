from pathlib import Path

import pytest

import townsfolk as tf
from tests.support.pages import blocks, read_page
from townsfolk.worlds.town.maps.sources import read_map_file


def of_the_manual(old="", new=""):
    Path("m.toml").write_text(blocks(read_page("maps.md"), "toml")[0][1].replace(old, new), encoding="utf-8")
    return read_map_file(Path("m.toml"))


def test_the_manuals_map_has_a_table_for_two_in_its_kitchen():
    assert of_the_manual().find("ash cottage: kitchen: table").thing.tiles == ((6, 1), (7, 1))


def test_two_letters_for_one_thing_must_agree():
    with pytest.raises(tf.BadInput, match='two letters make one "Stove", but differ'):
        of_the_manual('"table"', '"Stove"')
