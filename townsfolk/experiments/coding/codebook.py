"""A codebook: typed questions about each passage, what a coder is shown of it, and who codes."""

import hashlib
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, create_model, model_validator

from townsfolk.errors import BadInput, unknown
from townsfolk.experiments.coding.coders import TEMPLATES, CoderSettings, with_settings
from townsfolk.files.io import File, read_toml
from townsfolk.files.questionnaires import Item, Words
from townsfolk.files.validation import Names, Settings, located, validate
from townsfolk.llm.schemas import AnswerSchema
from townsfolk.sim.values import Line, Value
from townsfolk.text.spelling import as_key, spelt, with_keys_spelt

Book = File | Mapping[str, Any]
"""A built-in codebook's name, a TOML file, or what such a file holds."""

BUILT_IN = {path.stem: path for path in sorted(Path(__file__).with_name("codebooks").glob("*.toml"))}
SHEET_COLUMNS = ("passage", "context", "thoughts", "text")
"""Those of a blinded sheet, before one for each item."""


class Columns(Settings):
    """The headings in a CSV file of texts or of labels. Only the column of texts has to be there."""

    text: Words = "text"
    name: Words = "name"
    conversation: Words = "conversation"
    thought: Words = "thought"
    codes: Words = "codes"
    """In labels: a list of the yes-or-no items that apply, in place of a column for each."""


class Codebook(CoderSettings):
    name: Words = "codebook"
    description: str = ""
    unit: Literal["utterance", "conversation", "thought", "agent"] = "utterance"
    instructions: str = Field(default="", max_length=50_000)
    topic: Line | None = Field(default=None, max_length=1000)
    """What the items call "the topic". If it is empty, the user has to give one."""
    items: tuple[Item, ...] = Field(min_length=1, max_length=100)
    kinds: Names = ()
    """The kinds of event, or of memory, that are coded. With none, all."""
    outsiders: bool = True
    """Whether what is said only to those who have no seat, such as suppliers, is coded."""
    context: int = Field(default=8, ge=0, le=1000)
    """How many earlier lines are shown."""
    secrets: bool = False
    """Whether those include what the speaker was told and its hearers were not."""
    thoughts: bool = False
    """Whether the speaker's private thoughts are shown."""
    pause: float | None = Field(default=None, ge=0)
    """The minutes of silence that end a conversation."""
    longest: int = Field(default=30_000, ge=1000)
    """The characters of a passage, or of its context, beyond which lines in its middle are left out."""
    columns: Columns = Columns()

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        names = [*SHEET_COLUMNS, *(as_key(item.name) for item in self.items)]
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f'the name "{twice[0]}" is taken, by another item or by a column of the sheets; rename it')
        if unfit := [item.name for item in self.items if item.is_list or item.shuffle or item.when]:
            raise ValueError(f'"{unfit[0]}" is only for a survey; a codebook has no multiple, ranking, shuffle or when')
        if self.topic == "":
            raise ValueError("needs a topic; give one as a statement, as in --set 'topic=The mill should be sold.'")
        return self

    @property
    def prompt(self) -> str:
        """What a coder is told before every passage."""
        return TEMPLATES.render("codebook", {"book": self, "for_person": False})

    @property
    def guide(self) -> str:
        """What a person needs to fill in a blinded sheet."""
        return TEMPLATES.render("codebook", {"book": self, "for_person": True})

    @property
    def edition(self) -> str:
        """Its name, and a hash of all that decides what a coder is asked."""
        unasked = {"name", "description", "kinds", "outsiders", "columns", *CoderSettings.model_fields}
        asked = self.model_dump_json(exclude=unasked)
        return f"{self.name} {hashlib.sha256(asked.encode()).hexdigest()[:6]}"

    @property
    def form(self) -> AnswerSchema[Any]:
        """A reason, and then `q1`, `q2` and so on. An item's name might be no legal name for a field."""
        items = {f"q{number}": item for number, item in enumerate(self.items, 1)}
        fields: dict[str, Any] = {key: _answer_type(item) for key, item in items.items()}
        answer = create_model("Codes", __base__=Value, reason=(Line, ""), **fields)
        return AnswerSchema(answer, {key: item.options for key, item in items.items() if item.options})

    def takes(self, kind: str | None) -> bool:
        """Whether a passage of this kind is coded. An agent, and a text from a CSV file, have no kind."""
        return not (self.kinds and kind) or as_key(kind) in map(as_key, self.kinds)

    def item(self, name: str) -> Item:
        items = {item.name: item for item in self.items}
        if (name := spelt(name, items)) not in items:
            raise BadInput(unknown("item", name, items))
        return items[name]


def read_codebook(given: Book, settings: Mapping[str, object], models: Sequence[str] = ()) -> Codebook:
    """With the user's settings on top. `models`, if any, take the place of the codebook's own coders."""
    if isinstance(given, str | PathLike):
        path = Path(given)
        if not (path.is_file() or path.suffix):
            if (name := spelt(str(given), BUILT_IN)) not in BUILT_IN:
                raise BadInput(unknown("built-in codebook", name, BUILT_IN))
            path = BUILT_IN[name]
        source, raw, name = str(given), read_toml(path), path.stem
    else:
        source, raw, name = "the codebook", dict(given), "codebook"
    with located(source):
        raw = with_settings({"name": name} | with_keys_spelt(raw, Codebook.model_fields), settings)
    if len(set(models)) == 1:
        raw = with_settings(raw, {"llm.model": models[0], "coders": {}})
    elif models:
        raw["coders"] = {model: {"model": model} for model in models}
    return validate(Codebook, raw, source)


def _answer_type(item: Item) -> object:
    """Null says that the passage gives no answer. A choice has an option for that, if it needs one."""
    if item.kind == "choice":
        return str
    if item.kind == "open":
        return Annotated[Line, Field(min_length=1, max_length=4000)] | None
    if item.kind == "scale":
        return Annotated[int, Field(ge=item.points[0], le=item.points[-1])] | None
    return Annotated[float, Field(ge=item.low, le=item.high)] | None
