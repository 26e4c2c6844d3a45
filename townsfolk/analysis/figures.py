"""What all plots share. Each says who played, and takes nobody's text for markup."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from textwrap import fill
from typing import TYPE_CHECKING, Any

from townsfolk.replays.rows import is_mostly_rules
from townsfolk.text.words import one_line

if TYPE_CHECKING:
    from matplotlib.axes import Axes as Axes
else:
    # Matplotlib is slow to import, and a table needs none of it.
    Axes = Any

_PALETTE = ("2f7ed8", "e8742c", "2fa36b", "d6477a", "8465d6", "c9a21d", "1fa5b0", "c4443c", "7a9a27", "b562b1")
GREY, INK = "#a3aab8", "#2a3040"


@dataclass(frozen=True, slots=True)
class Plot:
    draw: Callable[..., Axes]
    """Takes the replay and the axes or None, and any arguments of its own by name."""
    caption: str
    """How to read it, for the report."""
    traces: bool = False
    """Whether it traces news, and so takes a reader as `by`."""


def colour(number: int) -> str:
    return f"#{_PALETTE[number % len(_PALETTE)]}"


def plain(text: object, width: int = 70) -> str:
    """Text for a label: short, and with no dollar sign that would start a formula."""
    line = one_line(str(text))
    return (line if len(line) <= width else f"{line[: width - 1]}…").replace("$", r"\$")


def axes(
    ax: Axes | None, title: str, minds: str, *, size: tuple[float, float] = (7, 4), x: str = "", y: str = ""
) -> Axes:
    """Style the axes, or new ones of `size` inches: a title, a note of who played, and the labels `x` and `y`."""
    from matplotlib import pyplot

    ax = ax or pyplot.subplots(figsize=size, layout="constrained")[1]
    note = f"played by {minds}" + ("; an illustration, not evidence" if is_mostly_rules(minds) else "")
    ax.set_title(plain(title, 90), loc="left", fontsize=11, fontweight="bold", color=INK, pad=18)
    where = {"xycoords": "axes fraction", "textcoords": "offset points"}
    ax.annotate(plain(note, 110), (0, 1), (0, 5), fontsize=8, color="#6d778c", **where)  # type: ignore[arg-type]
    ax.set(xlabel=plain(x), ylabel=plain(y), axisbelow=True)
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(axis="y", color="#e8eaf0")
    return ax


def whole_numbers(ax: Axes, which: str = "y") -> None:
    from matplotlib.ticker import MaxNLocator

    (ax.yaxis if which == "y" else ax.xaxis).set_major_locator(MaxNLocator(integer=True))


def legend(ax: Axes) -> None:
    """Add a legend beside the plot, if anything has a label."""
    if ax.get_legend_handles_labels()[0]:
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=8)


def rows(ax: Axes, names: Iterable[object], width: int = 34) -> None:
    """Label the y axis with a row for each name, the first on top."""
    labels = [plain(name, width) for name in names]
    ax.set_yticks(range(len(labels)), labels, fontsize=9 if len(labels) < 15 else 8)
    ax.set_ylim(max(len(labels), 1) - 0.4, -0.6)
    ax.grid(axis="y", visible=False)
    ax.grid(axis="x", color="#e8eaf0")


def height_for(count: float) -> float:
    return min(1.5 + 0.24 * count, 40)


def outline(ax: Axes, lines: Sequence[tuple[int, str, str]], width: float, size: float) -> Axes:
    """A tree as an indented list: for each line its depth, colour and text."""
    above: dict[int, int] = {}
    for row, (depth, shade, text) in enumerate(lines):
        above[depth] = row
        if depth:
            ax.plot([depth - 1, depth - 1, depth], [above[depth - 1], row, row], color=GREY, linewidth=0.8, zorder=1)
        ax.plot(depth, row, "o", color=shade, markersize=6)
        ax.text(
            depth + width / 80, row, plain(text, max(135 - 4 * depth, 40)), va="center", fontsize=size, clip_on=True
        )
    ax.set(xlim=(-width / 80, width), ylim=(max(len(lines), 1), -1))
    ax.set_axis_off()
    return ax if lines else say_none(ax, "There is nothing to show.")


def say_none(ax: Axes, why: str) -> Axes:
    ax.text(0.5, 0.5, fill(why, 60), ha="center", va="center", color="#6d778c", transform=ax.transAxes)
    ax.set(xticks=[], yticks=[])
    return ax
