"""The panel. Nothing happens in it but its treatments, and its people are only what their rows say."""

from pathlib import Path
from typing import Annotated, ClassVar

from pydantic import Field

from townsfolk.files.validation import When
from townsfolk.judges.base import Judge, Metrics
from townsfolk.memory.settings import MemorySettings
from townsfolk.sim.processes import Process, Sleep
from townsfolk.sim.values import Line
from townsfolk.worlds.scenario import Scenario
from townsfolk.worlds.treatments import Treatment
from townsfolk.worlds.world import World


class PanelTreatment(Treatment):
    at: When = "1"
    """A tick after the start, which leaves room for a survey before it."""
    message: Annotated[Line, Field(max_length=2000)] = ""
    """With none, the treatment only splits the panel, for items that are worded in two ways."""


class Panel(Scenario):
    unnamed: ClassVar[str] = "Respondent"

    treatments: tuple[PanelTreatment, ...] = ()
    memory: MemorySettings = MemorySettings(embedder="lexical")
    """A respondent's few memories all fit in a prompt, so no encoder is needed to search them."""


class PanelJudge(Judge[Panel]):
    def run(self) -> Process:
        """Wait until every treatment has been given."""
        yield Sleep(max(self.settings.treatment_ticks().values(), default=0) + 1)

    def metrics(self) -> Metrics:
        return {"respondents": len(self.settings.cast)}


WORLD = World(
    name="panel",
    folder=Path(__file__).parent,
    settings=Panel,
    judge=PanelJudge,
    headline=lambda metrics: f"A panel of {metrics['respondents']:,} answers surveys.",
    question="Please tell me about yourself.",
    always_ends=True,
)
