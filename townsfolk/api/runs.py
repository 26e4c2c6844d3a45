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
    """One run, as its file stood when it was opened. `run` and `load` return one."""

    def __init__(self, path: File, reason: str | None = None) -> None:
        self.path = Path(path)
        """The run file."""
        self._replay = replay = RunFile(self.path)
        self.world: str = replay.header.world
        """The world's name, such as `town`."""
        self.seed: int = replay.header.seed
        """The seed that it was run with."""
        self.seats: tuple[str, ...] = replay.header.seats
        """The seats' names."""
        self.minds: str = replay.header.minds
        """Who played, in words: the rules, or which models."""
        self.digest: str = replay.progress.digest
        """A hash of all the events. Two runs with the same digest went the same way."""
        self.metrics: dict[str, float | int | None] = replay.progress.metrics
        """The world's numbers that sum the run up, by name."""
        self.status: str = "stopped" if reason else replay.progress.status
        """`finished`, or `stopped` if it ended early and can be resumed."""
        self.reason: str | None = reason or replay.progress.reason
        """Why it stopped, if it did."""
        self._code: frozenset[str] = frozenset()
        """The `python:` names that the user gave to make this run, and so need not allow again."""

    def __repr__(self) -> str:
        end = self._replay.clock.label(self._replay.progress.ticks)
        return f"<Run {self.path}: {self.world}, seed {self.seed}, {self.status} at {end}, played by {self.minds}>"

    def _repr_html_(self) -> str:
        return reading.summary_page(self._replay)

    @property
    def events(self) -> "pd.DataFrame":
        """A DataFrame of all that happened, with who was told of it."""
        return self.table("events")

    @property
    def memories(self) -> "pd.DataFrame":
        """A DataFrame of every agent's memories."""
        return self.table("memories")

    @property
    def calls(self) -> "pd.DataFrame":
        """A DataFrame of the calls to models and other outside players, with each request and reply."""
        return self.table("calls")

    @property
    def flags(self) -> list[Flag]:
        """Signs of a degenerate run: agents who repeat themselves, all say the same, or never speak."""
        return reading.flags_of(self._replay)

    @property
    def remarks(self) -> list[str]:
        """The summary's lines on the scenario: what was taken from it, what was guessed, and what went unread."""
        return reading.remarks_on(self._replay)

    @property
    def methods(self) -> dict[str, Any]:
        """For a methods section: the players, versions, templates' hashes, scenario, changes, and what was sent."""
        changes = [(c.tick, c.kind, c.target, c.value) for c in self._replay.changes()]
        recorded = {"scenario": self._replay.scenario, "changes": changes, "requests": self._replay.requests()}
        return self._replay.header.model_dump() | recorded

    def table(
        self, name: str, *, seat: str | None = None, at: Time | None = None, **arguments: object
    ) -> "pd.DataFrame":
        """The table called `name`, as a DataFrame.

        `seat` keeps only what that seat knew, and `at` only what had happened by then. Any further `arguments` are the
        table's own, such as `news=` for `attendance`.
        """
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
        """Write a table to the file `out`, whose name ends in .csv, .jsonl or .parquet. `files` goes to a folder.

        `name`, `seat`, `at` and the `arguments` are those of `table`. `force` overwrites.
        """
        if name == reading.FILES:
            reading.export_files(self._replay, Path(out), seat, at, force=force)
        else:
            check_writable(Path(out), force=force)
            export(Path(out), *reading.read_table(self._replay, name, seat, at, arguments))
        return Path(out)

    def plot(self, name: str, ax: "Axes | None" = None, **arguments: object) -> "Axes":
        """Draw the plot called `name` on the axes `ax`, or on new ones, and return the axes.

        Any further `arguments` are the plot's own, such as `product=` for `prices`.
        """
        return reading.plot(self._replay, name, ax, arguments)

    def trace(
        self, text: str, *, at: Time | None = None, by: Reading | None = None, **options: Unpack[RunOptions]
    ) -> Trace:
        """Find who has heard a piece of news, since when and from whom.

        Args:
            text: A claim, as a sentence, or a bare topic.
            at: The time up to which to look; unless given, the end.
            by: How lines are read. Unless given, it is `"words"` for a run on rules, and otherwise `"meaning"`, which
                downloads two small networks once.
            **options: With `model=`, that language model reads. The endpoint and budgets are those of `run`.
        """
        reader = reader_from(self._replay, by, options, only_reads=True)
        return trace(self._replay, text, self._replay.tick(at), reader)

    def network(self, *, at: Time | None = None) -> "nx.Graph[str]":
        """A networkx graph of who knew each other from the start, and who had talked by the time `at`."""
        return network(reading.findings_of(self._replay).copies, self._replay, View.of(self._replay, None, at))

    def reflections(self, name: str, *, at: Time | None = None, most: int = 6, depth: int = 6) -> trees.Tree:
        """A tree of the reflections that the agent `name` had made by the time `at`, with their evidence.

        Each has at `most` so many of the memories that it cites, down to `depth` levels.
        """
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
        """A tree that leads from an action back to the memories behind it, and on to those who said them.

        Args:
            name: The seat that acted.
            at: Its latest action by this time is taken; unless given, its last.
            kind: Only an action of this kind, as in the table `actions`.
            about: Follow only the memories that speak of this.
            by: How they are read for that, as in `trace`.
            most: The most memories to follow at each step.
            depth: The most steps to go back.
        """
        return trees.why(self._replay, self._replay.seat(name), self._replay.tick(at), kind, about, by, most, depth)

    def beside(self, other: "Run | File") -> Comparison:
        """Compare a fork with its parent, from where they part. `other` is the other of the two, or its file."""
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
        """Write one self-contained web page with the plots, the transcript and the methods, and return its path.

        Args:
            out: The file to write; unless given, the run's name with `.html`.
            trace: Pieces of news whose spread to show.
            parent: For a fork, the run to compare it with.
            force: Overwrite the file.
            **reader_options: `by`, `model` and `base_url`, which say how news is read, as in `trace`.
        """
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
        """Put a `question` to the agent `name`, as it was at the time `at`. Returns None if the model failed.

        The answer is stored, and never enters the agent's memory. The `options` are those of `run`.
        """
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
        """Ask every agent about the news in `text`. The table says who has `heard` it, and who `recalls` it.

        `question` replaces our wording. `at` and `by` are as in `trace`. The `options` are those of `run`: here
        `model=` answers for the agents, and reads their answers only with `by="model"`.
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
        """Put fifteen questions to each agent, or to those in `names`, and count the claims that no memory supports.

        With `ablate`, they are put again with less and less of the agent's memory within its reach. `at`, `by` and the
        `options` are as in `recall`.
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
        """Put a survey to the agents, and return a row for each answer. No answer enters an agent's memory.

        Args:
            questions: A TOML file of items, or a list of dictionaries.
            at: A time, or several; unless given, the end.
            names: Whom to ask; unless given, everyone.
            **options: Those of `run`, such as `model` and `max_cost`.
        """
        from townsfolk.experiments import questioning

        answers = questioning.survey(
            self._replay, read_items(questions), times_of(at) or [None], names, self._invocation(options)
        )
        return questioning.as_sheet(self._replay, answers).frame()

    def code(self, codebook: "Book", **options: Unpack[CodeOptions]) -> Coded:
        """Have models answer the questions of a `codebook` about this run. The `options` are those of `tf.code`."""
        return code(self.path, codebook, **options)

    def effect(self, item: str, **contrast: Unpack[ContrastOptions]) -> "pd.DataFrame":
        """How much more the treated changed in a survey's `item` than the controls, with a 95% interval.

        The keywords in `contrast` choose among what the run holds: the `treatment`, the surveys `before` and `after`
        it, the item's `wording` and the `mind` that answered. `answer` gives the effect on the share who chose that
        option, and `weight` names a column of survey weights.
        """
        return Sheet(Effect._fields, [effect(self._replay, Contrast(item=item, **contrast))]).rounded().frame()

    def fork(
        self, *, at: Time, tell: Mapping[str, str] | None = None, out: File | None = None, **options: Unpack[RunOptions]
    ) -> "Run":
        """Copy the run up to the time `at`, play on from there with a change, and return the new `Run`.

        `tell` gives thoughts to put into agents' heads, by name. `out` is the new file. The `options` are those of
        `run`, and can change the players or the settings.
        """
        from townsfolk.runs import commands

        return loaded(commands.fork(self.path, at, Path(out) if out else None, tell or {}, self._invocation(options)))

    def summary(self) -> dict[str, object]:
        """The run's status, counts and metrics, as `--json` prints them."""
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
            "remarks": self.remarks,
        }

    def _invocation(self, options: RunOptions) -> "Invocation":
        invocation = invocation_from(options)
        return replace(invocation, allow=invocation.allow | self._code)


def load(path: File) -> Run:
    """Open the run file at `path` as a `Run`. This runs no code from it, and sends nothing anywhere."""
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
