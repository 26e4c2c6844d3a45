import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings

import townsfolk as tf
from tests.maps.building import FILES
from tests.maps.damage import EDITS, damage
from townsfolk.worlds.town.maps.sources import check_table, read_map_file


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(file.name for file in FILES.iterdir()))
@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(edits=EDITS)
def test_a_damaged_file_gives_a_sound_map_or_a_refusal_that_names_a_file(name, edits):
    shutil.copytree(FILES, "maps", dirs_exist_ok=True)
    damage(Path("maps", name), edits)
    layout, refusal = None, ""
    try:
        layout = read_map_file(Path("maps", "hamlet.tmx" if name.endswith((".tsx", ".tx")) else name))
    except tf.BadInput as error:
        refusal = str(error)
    if layout:
        check_table(layout.model_dump(), name)
    else:
        assert refusal.startswith("maps")
