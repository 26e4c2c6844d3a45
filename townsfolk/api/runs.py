"""A run, as users hold it in Python."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Unpack, cast

from townsfolk.analysis import trees
from townsfolk.analysis.degeneracy import Flag
from townsfolk.analysis.forks import Comparison, compare
from townsfolk.analysis.network import network
from townsfolk.analysis.sheets import Sheet, export
from townsfolk.analysis.tables import View
from townsfolk.analysis.trace import Trace, trace
from townsfolk.api.coding import Coded, CodeOptions, code
from townsfolk.api.options import (
    ContrastOptions,
    ReaderOptions,
    Reading,
    RunOptions,
    invocation_from,
    reader_from,
    times_of,
)
from townsfolk.errors import BadInput
from townsfolk.experiments import reading
from townsfolk.experiments.effects import Contrast, Effect, effect
from townsfolk.files.io import File, check_writable, write_whole
from townsfolk.files.questionnaires import Questions, read_items
from townsfolk.replays.reader import RunFile
from townsfolk.replays.rows import Usage
from townsfolk.sim.clock import Time

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd
    from matplotlib.axes import Axes

    from townsfolk.experiments.coding.codebook import Book
    from townsfolk.runs.commands import Invocation, Outcome


class Run:
    """A run file, as far as it had got when it was loaded."""

    def __init__(self, path: File, reason: str | None = None) -> None:
        self.path = Path(path)
        self._replay = replay = RunFile(self.path)
        self.world: str = replay.header.world
        self.seed: int = replay.header.seed
        self.seats: tuple[str, ...] = replay.header.seats
        self.minds: str = replay.header.minds
        self.digest: str = replay.progress.digest
        self.metrics: dict[str, float | int | None] = replay.progress.metrics
        self.status: str = "stopped" if reason else replay.progress.status
        self.reason: str | None = reason or replay.progress.reason
        """Why it stopped."""
        self._code: frozenset[str] = frozenset()
        """The `python:` names that the user gave to make this run, and so need not allow again."""

    def __repr__(self) -> str:
        end = self._replay.clock.label(self._replay.progress.ticks)
        return f"<Run {self.path}: {self.world}, seed {self.seed}, {self.status} at {end}, played by {self.minds}>"

    def _repr_html_(self) -> str:
        return reading.summary_page(self._replay)

    @property
    def events(self) -> "pd.DataFrame":
        return self.table("events")

    @property
    def memories(self) -> "pd.DataFrame":
        return self.table("memories")

    @property
    def calls(self) -> "pd.DataFrame":
        return self.table("calls")

    @property
    def flags(self) -> list[Flag]:
        """Signs of a degenerate run: agents who repeat themselves, all say the same, or never speak."""
        return reading.flags_of(self._replay)

    @property
    def methods(self) -> dict[str, Any]:
        """For a methods section: the players, versions, templates' hashes, scenario, changes, and what was sent."""
        changes = [(c.tick, c.kind, c.target, c.value) for c in self._replay.changes()]
        recorded = {"scenario": self._replay.scenario, "changes": changes, "requests": self._replay.requests()}
        return self._replay.header.model_dump() | recorded

    def table(
        self, name: str, *, seat: str | None = None, at: Time | None = None, **arguments: object
    ) -> "pd.DataFrame":
        """A table that `townsfolk export` knows: all of it, or what one seat knew, or up to a time."""
        columns, rows = reading.read_table(self._replay, name, seat, at, arguments)
        return Sheet(columns, list(rows)).frame()

    def export(
        self,
        name: str,
        out: File,
        *,
        seat: str | None = None,
        at: Time | None = None,
        force: bool = False,
        **arguments: object,
    ) -> Path:
        """Write a `table` to a file whose name ends in .csv, .jsonl or .parquet; or `files` to a folder."""
        if name == reading.FILES:
            reading.export_files(self._replay, Path(out), seat, at, force=force)
        else:
            check_writable(Path(out), force=force)
            export(Path(out), *reading.read_table(self._replay, name, seat, at, arguments))
        return Path(out)

    def plot(self, name: str, ax: "Axes | None" = None, **arguments: object) -> "Axes":
        """One of the plots that the run's summary lists."""
        return reading.plot(self._replay, name, ax, arguments)

    def trace(
        self, text: str, *, at: Time | None = None, by: Reading | None = None, **options: Unpack[RunOptions]
    ) -> Trace:
        """Who has heard a claim or a topic, since when and from whom.

        `by` chooses the reader. Unless given, it is `"words"` for a run on rules, and otherwise `"meaning"`, which
        downloads two small networks once. With `model=`, that language model reads, within any budget.
        """
        reader = reader_from(self._replay, by, options, only_reads=True)
        return trace(self._replay, text, self._replay.tick(at), reader)

    def network(self, *, at: Time | None = None) -> "nx.Graph[str]":
        """Who knew each other from the start, and who has talked with whom."""
        return network(reading.findings_of(self._replay).copies, self._replay, View.of(self._replay, None, at))

    def reflections(self, name: str, *, at: Time | None = None, most: int = 6, depth: int = 6) -> trees.Tree:
        """An agent's reflections, each with `most` of the memories that it cites, and so on down."""
        return trees.reflections(self._replay, self._replay.seat(name), self._replay.tick(at), most, depth)

    def why(
        self,
        name: str,
        *,
        at: Time | None = None,
        kind: str | None = None,
        about: str | None = None,
        by: Literal["meaning", "words"] | None = None,
        most: int = 3,
        depth: int = 10,
    ) -> trees.Tree:
        """From a seat's latest action, back through the memories behind it to those who said them, and why they did.

        With `about`, only memories that speak of that are followed. They are read as in `trace`.
        """
        return trees.why(self._replay, self._replay.seat(name), self._replay.tick(at), kind, about, by, most, depth)

    def beside(self, other: "Run | File") -> Comparison:
        """A fork and its parent, from where they part."""
        return compare(self._replay, _replay_of(other))

    def report(
        self,
        out: File | None = None,
        *,
        trace: Iterable[str] = (),
        parent: "Run | File | None" = None,
        force: bool = False,
        **reader_options: Unpack[ReaderOptions],
    ) -> Path:
        """Write one self-contained page: plots, the transcript and the methods. News is read as in `trace`."""
        path = Path(out) if out else self.path.with_suffix(".html")
        if path.resolve() == self.path.resolve():
            raise BadInput(f"{path}: the report cannot take the run's place; choose another name")
        check_writable(path, force=force)
        news = [trace] if isinstance(trace, str) else list(trace)
        reader = reader_from(
            self._replay, reader_options.pop("by", None), cast(RunOptions, reader_options), only_reads=True
        )
        page = reading.report_page(self._replay, news, _replay_of(parent) if parent else None, reader)
        write_whole(path, page.encode())
        return path

    def ask(self, name: str, question: str, *, at: Time | None = None, **options: Unpack[RunOptions]) -> str | None:
        """Interview an agent. The answer is stored, never enters its memory, and is None if the model failed."""
        from townsfolk.experiments import interviews

        return interviews.ask(self.path, [(name, question)], at, self._invocation(options))[0].answer

    def recall(
        self,
        text: str,
        *,
        question: str | None = None,
        at: Time | None = None,
        by: Reading | None = None,
        **options: Unpack[RunOptions],
    ) -> "pd.DataFrame":
        """Ask every agent about some news: who has `heard` it, and who `recalls` it.

        `by` is as in `trace`. Here `model=` answers for the agents, and reads only with `by="model"`.
        """
        from townsfolk.experiments import questioning

        reader = reader_from(self._replay, by, options)
        found = questioning.recall(
            self._replay, text, reader, question, self._replay.tick(at), self._invocation(options)
        )
        return found.frame().astype({"recalls": "boolean"})

    def battery(
        self,
        names: Sequence[str] | None = None,
        *,
        at: Time | None = None,
        ablate: bool = False,
        by: Reading | None = None,
        **options: Unpack[RunOptions],
    ) -> "pd.DataFrame":
        """Put fifteen questions of five kinds to each agent, and count the claims that no memory supports.

        With `ablate`, they are put again with less and less of its memory within the agent's reach.
        `by` is as in `recall`.
        """
        from townsfolk.experiments import questioning

        reader, invocation = reader_from(self._replay, by, options), self._invocation(options)
        return questioning.battery(
            self._replay, names, self._replay.tick(at), reader, invocation, ablate=ablate
        ).frame()

    def survey(
        self,
        questions: Questions,
        *,
        at: Time | Iterable[Time] | None = None,
        names: Sequence[str] | None = None,
        **options: Unpack[RunOptions],
    ) -> "pd.DataFrame":
        """Put a survey to everyone at each time. The answers are stored, and never enter memory."""
        from townsfolk.experiments import questioning

        answers = questioning.survey(
            self._replay, read_items(questions), times_of(at) or [None], names, self._invocation(options)
        )
        return questioning.as_sheet(self._replay, answers).frame()

    def code(self, codebook: "Book", **options: Unpack[CodeOptions]) -> Coded:
        """Have models answer a codebook's questions about what was said or thought. The answers are stored."""
        return code(self.path, codebook, **options)

    def effect(self, item: str, **contrast: Unpack[ContrastOptions]) -> "pd.DataFrame":
        """How much more the treated changed in a survey's item than the controls, with its 95% interval."""
        return Sheet(Effect._fields, [effect(self._replay, Contrast(item=item, **contrast))]).rounded().frame()

    def fork(
        self, *, at: Time, tell: Mapping[str, str] | None = None, out: File | None = None, **options: Unpack[RunOptions]
    ) -> "Run":
        """Branch at a time, with whispered thoughts, other players or changed settings."""
        from townsfolk.runs import commands

        return loaded(commands.fork(self.path, at, Path(out) if out else None, tell or {}, self._invocation(options)))

    def summary(self) -> dict[str, object]:
        """What `--json` prints."""
        total = Usage.total("", self._replay.usage())
        return {
            "run": str(self.path),
            "world": self.world,
            "seed": self.seed,
            "status": self.status,
            "digest": self.digest,
            "seats": list(self.seats),
            "events": self._replay.count_events(),
            "calls": total.calls,
            "unanswered": total.unanswered,
            "tokens": total.tokens,
            "fallbacks": total.fallbacks,
            "metrics": self.metrics,
            "flags": [flag._asdict() for flag in self.flags],
        }

    def _invocation(self, options: RunOptions) -> "Invocation":
        invocation = invocation_from(options)
        return replace(invocation, allow=invocation.allow | self._code)


def load(path: File) -> Run:
    """Open a run file. This runs no code from it, and sends nothing anywhere."""
    return Run(path)


def _replay_of(given: Run | File) -> RunFile:
    return given._replay if isinstance(given, Run) else RunFile(Path(given))


def loaded(outcome: "Outcome") -> Run:
    """The run that has just been executed. If it stopped, the caller's caller is warned."""
    if outcome.stop:
        warnings.warn(f"{outcome.path} stopped, and can be resumed: {outcome.stop}", stacklevel=3)
    run = Run(outcome.path, str(outcome.stop) if outcome.stop else None)
    run._code = outcome.code
    return run
