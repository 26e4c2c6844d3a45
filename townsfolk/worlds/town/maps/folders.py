"""Finding and reading the files of a Generative Agents clone, whatever became of their names and keys on the way."""

import re
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, model_validator

from townsfolk.errors import BadInput
from townsfolk.files.io import read_json
from townsfolk.files.validation import validate
from townsfolk.text.words import fold, one_line

M = TypeVar("M", bound=BaseModel)


class Record(BaseModel):
    """A JSON object whose keys may be in any letter case. Unknown keys are ignored."""

    model_config = ConfigDict(str_strip_whitespace=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _fold_keys(cls, given: object) -> object:
        return {fold(key): value for key, value in given.items()} if isinstance(given, dict) else given


def read_record(model: type[M], file: Path) -> M:
    return validate(model, read_json(file), file)


def files_in(folder: Path, suffix: str = "") -> list[Path]:
    """What a folder holds whose name ends so, in any letter case. Nothing, if there is no such folder."""
    with suppress(OSError):
        return sorted(each for each in folder.iterdir() if each.name.lower().endswith(suffix))
    return []


def within(folder: Path, *names: str) -> Path:
    """`folder / name / ...` as it is spelt on disk, where letter case and the encoding of accents may differ."""
    for name in map(one_line, names):
        fitting = [each for each in files_in(folder) if fold(each.name) == fold(name)]
        if fitting[1:] and folder / name not in fitting:
            raise BadInput(f'{folder}: both "{fitting[0].name}" and "{fitting[1].name}" could be "{name}"; remove one')
        if not fitting:
            # It is not there, and only has to be fit to be named in a message.
            name = re.sub(r"[/\\]", " ", name[:60])
        folder = fitting[0] if len(fitting) == 1 else folder / name
    return folder
