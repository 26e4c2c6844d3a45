"""The progress bar, on standard error."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from townsfolk.runs.execution import Execution


@contextmanager
def progress_bar(execution: Execution, *, shown: bool, transient: bool = False) -> Iterator[None]:
    """It looks at the execution from a thread of its own, so it moves while the engine waits for a model."""

    def line() -> Table:
        now, spent = execution.simulation.now, execution.gateway.budget.spent
        row = Table.grid(padding=(0, 2))
        bar = ProgressBar(total=execution.horizon, completed=now, width=24)
        row.add_row(Text(execution.simulation.clock.label(now)), bar, Text(str(spent) if spent.calls else ""))
        return row

    if not shown:
        yield
        return
    with Live(
        get_renderable=line,
        console=Console(stderr=True),
        redirect_stdout=False,
        refresh_per_second=5,
        transient=transient,
    ) as live:
        yield
    if not transient and not live.console.is_terminal and not live.console.is_jupyter:
        live.console.line()
