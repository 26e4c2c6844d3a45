"""Seeing a cast from Python, before it is run."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from townsfolk.files.io import File
from townsfolk.files.questionnaires import Questions, read_items

if TYPE_CHECKING:
    import pandas as pd


class Previewed(NamedTuple):
    columns: "pd.DataFrame"
    people: "pd.DataFrame"
    prompt: str


def preview(
    scenario: File,
    *,
    settings: Mapping[str, Any] | None = None,
    name: str | None = None,
    survey: Questions | None = None,
    seed: int = 0,
) -> Previewed:
    """How a cast's columns were read, the people that they make, and the first prompt. No call is made.

    `scenario` may also be a cast's file, and `settings` are as for `run`. The prompt is that of the person `name`, or
    else of the first, in the run of this `seed`. With a `survey`, it is that of the first item.
    """
    from townsfolk.experiments import preview
    from townsfolk.runs.scenarios import Options

    found = preview.preview(scenario, Options(settings or {}), name, seed, read_items(survey) if survey else ())
    return Previewed(found.columns.frame(), found.people.frame(), found.prompt)
