"""The commands that put questions to everyone, and weigh the answers."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from townsfolk.cli import options as o
from townsfolk.cli.output import say, say_json, say_minds, say_sheet, warn

Names = Annotated[list[str] | None, typer.Option("--name", metavar="NAME", help="Ask only these.")]


@o.with_run_options(without=["seat"])
def survey(
    context: typer.Context,
    run: o.RunFile,
    questions: Annotated[Path, typer.Argument(help="A TOML file of [[items]].")],
    at: o.Times = None,
    names: Names = None,
    format: o.Rows = o.Format.JSONL,
    json: Annotated[bool, typer.Option("--json", help="The same as --format jsonl.")] = False,
) -> None:
    """Put a survey to everyone, and write a row for each answer. They are stored, and never enter memory."""
    from townsfolk.experiments import questioning
    from townsfolk.files.questionnaires import read_items
    from townsfolk.replays.reader import RunFile

    replay, invocation = RunFile(run), o.invocation(context)
    answers = questioning.survey(replay, read_items(questions), at or [None], names or None, invocation)
    (o.Format.JSONL if json else format).write(*questioning.as_sheet(replay, answers))
    counts = Counter(each.status for each in answers)
    warn(f"{len(answers):,} rows: {', '.join(f'{status} {count:,}' for status, count in counts.most_common())}.")


@o.with_run_options(without=["seat"])
def battery(
    context: typer.Context,
    run: o.RunFile,
    at: o.At = None,
    names: Names = None,
    ablate: Annotated[
        bool, typer.Option("--ablate", help="Ask again with less and less memory, as in Park et al.")
    ] = False,
    by: o.By = None,
    format: o.Rows = o.Format.JSONL,
) -> None:
    """Put fifteen questions to each agent. They are of five kinds, and claims that no memory supports are counted."""
    from townsfolk.api.options import reader_from
    from townsfolk.experiments import questioning
    from townsfolk.replays.reader import RunFile

    replay, invocation = RunFile(run), o.invocation(context)
    reader = reader_from(replay, by, o.run_options(context))
    format.write(*questioning.battery(replay, names or None, replay.tick(at), reader, invocation, ablate=ablate))


def effect(
    where: Annotated[
        Path, typer.Argument(metavar="RUN-OR-STUDY", help="A run file or a study's folder, once surveyed.")
    ],
    item: Annotated[str, typer.Argument(help="The survey item's name.")],
    treatment: Annotated[str | None, typer.Option(metavar="NAME", help="If there are several.")] = None,
    before: Annotated[str | None, typer.Option(metavar="TIME", help="Unless given, the last survey before it.")] = None,
    after: Annotated[str | None, typer.Option(metavar="TIME", help="Unless given, the last survey.")] = None,
    answer: Annotated[
        str | None, typer.Option(metavar="OPTION", help="For a choice: the effect on this one's share.")
    ] = None,
    wording: Annotated[str | None, typer.Option(metavar="TEXT", help="If the item was worded in two ways.")] = None,
    mind: Annotated[str | None, typer.Option(metavar="NAME", help="If it was put to two minds.")] = None,
    weight: Annotated[str | None, typer.Option(metavar="COLUMN", help="The cast's column of survey weights.")] = None,
    json: o.Json = False,
) -> None:
    """How much more the treated changed than the controls. With no survey before, how they differ after."""
    from townsfolk.analysis.sheets import Sheet
    from townsfolk.experiments import effects
    from townsfolk.experiments.studies.results import Results
    from townsfolk.replays.reader import RunFile

    contrast = effects.Contrast(
        item=item,
        treatment=treatment,
        before=before,
        after=after,
        answer=answer,
        wording=wording,
        mind=mind,
        weight=weight,
    )
    if where.is_dir():
        sheet, minds = (study := Results(where)).effect_sheet(contrast), study.minds
    else:
        found = effects.effect(replay := RunFile(where), contrast)
        sheet, minds = Sheet(found._fields, [found]).rounded(), replay.header.minds
        minds = found.answered_by if replay.header.world == "panel" else minds
    if json:
        say_json({"item": item, "minds": minds, "effects": sheet.records()})
        return
    over = "over seeds" if where.is_dir() else "within this run"
    say_sheet(f"The effect on {item}, with its 95% interval {over}:", sheet)
    if any(row.get("problem") or row.get("left_out") for row in sheet.records()):
        say("A run in which most questions of some kind fell back, or most answers failed, gives no effect.")
    elif any(row["effect"] is None for row in sheet.records()):
        say("An effect needs someone in each group who gave an answer each time.")
    if any(row["second_hand"] for row in sheet.records()):
        say("second_hand counts the controls who had heard the message, which makes an effect look smaller.")
    say_minds(minds)


def blind(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Runs whose agents have been interviewed.")],
    out: Annotated[Path, typer.Option(metavar="CSV", help="The raters' sheet.")],
    key: Annotated[Path, typer.Option(metavar="CSV", help="Which answer is whose. Keep it from the raters.")],
    seed: Annotated[int, typer.Option(metavar="N", help="Another gives another order.")] = 0,
    force: o.Force = False,
) -> None:
    """Write interview answers for raters to rank. They are shuffled, and without their conditions."""
    from townsfolk.api import rating

    rating.blind(runs, out=out, key=key, seed=seed, force=force)
    say(f"Saved in {out}. Raters fill in its column rank, with 1 for the best of each set. Keep {key} from them.")


def rate(
    sheets: Annotated[list[Path], typer.Argument(metavar="SHEET...", help="One filled-in sheet for each rater.")],
    key: Annotated[Path, typer.Option(metavar="CSV", help="The key that blind wrote.")],
    json: o.Json = False,
) -> None:
    """Read raters' rankings back into ratings."""
    from townsfolk.experiments import blinding

    ratings, pairs = blinding.rate(sheets, key)
    if json:
        say_json({"ratings": ratings.records(), "pairs": pairs.records()})
    else:
        say_sheet("Ratings, and mean ranks with 95% intervals:", ratings)
        say_sheet("\nBy how many ranks the better is ahead:", pairs)
