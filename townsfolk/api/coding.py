"""Coding by a codebook, from Python."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict, Unpack

from townsfolk.api.options import check_names
from townsfolk.errors import BadInput
from townsfolk.files.io import File, check_writable, write_whole

if TYPE_CHECKING:
    import pandas as pd

    from townsfolk.experiments.coding.codebook import Book
    from townsfolk.experiments.coding.coders import Coders
    from townsfolk.experiments.coding.corpus import Corpus


class CodeOptions(TypedDict, total=False):
    model: str | Sequence[str] | None
    """One coder or several, in place of the codebook's own."""
    base_url: str | None
    settings: Mapping[str, Any]
    """The codebook's, by dotted key."""
    thoughts: bool | None
    """Whether a coder sees the speaker's private thoughts. Unless given, as the codebook says."""
    sample: int | None
    """How many passages to draw at random. Unless given, all are coded."""
    seed: int
    """Another draws another sample."""
    labels: File | Iterable[File]
    """A CSV file of labels for each person."""
    store: File | None
    """For a CSV file of texts: where the answers are kept. Unless given, beside it."""
    concurrency: int
    max_calls: int | None
    max_tokens: int | None
    max_cost: float | None
    progress: bool


class Coded(NamedTuple):
    rows: "pd.DataFrame"
    """One for each passage, coder and item."""
    summary: "pd.DataFrame"
    """Each option's share, or each item's mean."""
    agreement: "pd.DataFrame"
    """Kappa and alpha, between coders and people."""
    accuracy: "pd.DataFrame"
    """Precision and recall against each person's labels."""


def code(source: File, codebook: "Book", **options: Unpack[CodeOptions]) -> Coded:
    """Have models answer a codebook's questions about what was said or thought.

    The result has the tables `rows`, `summary`, `agreement` and `accuracy`. Answers are stored, so coding again pays
    only for those that are missing or failed.

    Args:
        source: A run file, a study's folder or a CSV file of texts.
        codebook: A built-in codebook's name, a TOML file or a dictionary.
        **options: `model` names one coder or several, and `settings` changes the codebook. `thoughts` says whether
            coders see private thoughts. `sample` draws so many passages, by `seed`. `labels` gives people's labels to
            compare with, and `store` is where a CSV file's answers are kept. The endpoint and budgets are those of
            `run`.
    """
    corpus, coders = prepare(source, codebook, options)
    given = options.get("labels") or ()
    labels = list(map(Path, [given] if isinstance(given, str | PathLike) else given))
    return Coded._make(sheet.frame() for sheet in corpus.code(coders, labels))


def blind_sample(
    source: File, codebook: "Book", *, out: File, force: bool = False, **options: Unpack[CodeOptions]
) -> int:
    """Write passages to the CSV file `out` in a random order, for a person to label. Returns how many.

    The sheet names no arm, seed or player, and holds no model's answer. The questions go beside it, in a file whose
    name ends in `.guide.txt`. `source`, `codebook` and the `options` are those of `code`, and `force` overwrites. No
    model is called.
    """
    check_writable(path := Path(out), force=force)
    check_writable(guide := guide_to(path), force=force)
    if path.resolve() in (Path(each).resolve() for each in (source, codebook) if not isinstance(each, Mapping)):
        raise BadInput(f"{path}: the sheet cannot take the place of what it is made from; choose another name")
    corpus, _ = prepare(source, codebook, options)
    sheet = corpus.blinded()
    sheet.save(path, "utf-8-sig")  # Without the mark, Excel misreads accents.
    write_whole(guide, f"{corpus.book.guide}\n".encode())
    return len(sheet.rows)


def guide_to(sheet: Path) -> Path:
    return sheet.with_suffix(".guide.txt")


def prepare(source: File, codebook: "Book", options: CodeOptions) -> tuple["Corpus", "Coders"]:
    """What is to be coded, and by whom. Nothing is called or written yet."""
    from townsfolk.experiments.coding.codebook import read_codebook
    from townsfolk.experiments.coding.coders import Coders
    from townsfolk.experiments.coding.corpus import Corpus
    from townsfolk.llm.settings import Limits
    from townsfolk.runs.scenarios import Options

    check_names(options, CodeOptions)
    settings = Options(options.get("settings") or {}, base_url=options.get("base_url")).as_settings()
    if (thoughts := options.get("thoughts")) is not None:
        settings["thoughts"] = thoughts
    models, store = options.get("model") or (), options.get("store")
    book = read_codebook(codebook, settings, [models] if isinstance(models, str) else models)
    limits: dict[str, Any] = {key: value for key, value in options.items() if key in Limits.__slots__}
    corpus = Corpus(Path(source), book, options.get("sample"), options.get("seed", 0), Path(store) if store else None)
    return corpus, Coders(book, Limits(**limits), progress=options.get("progress", False))
