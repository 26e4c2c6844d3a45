"""What is printed at the end of a run: who played, what happened, what it cost, and what to try next."""

from collections.abc import Sequence

from townsfolk.api.runs import Run
from townsfolk.cli.output import as_argument, say, say_json, say_minds, say_table, warn
from townsfolk.replays.reader import RunFile
from townsfolk.replays.rows import Usage
from townsfolk.runs.seating import HUMAN, is_code
from townsfolk.runs.spec import RunSpec
from townsfolk.sim.events import Whispered

_LONGEST_HINT = 80


def say_summary(run: Run, *, as_json: bool) -> None:
    replay = RunFile(run.path)
    spec, end = RunSpec.of(replay), replay.clock.label(replay.progress.ticks)
    if as_json:
        say_json(run.summary())
    elif not (run.reason and any(HUMAN in players for players in replay.header.players.values())):
        # To someone who is still in the game, even a count of events could give a secret away.
        say(f"{spec.name}, seed {run.seed}: {run.status} at {end}, after {replay.count_events():,} events.")
        if replay.header.forked_at is not None:
            same = " Nothing came out otherwise." if replay.header.parent == run.digest else ""
            say(f"It is a fork, and parts from its parent at {replay.clock.label(replay.header.forked_at)}.{same}")
        if run.world != "panel":  # Nobody plays it, and who answers is named with each survey.
            say_minds(run.minds)
        for remark in spec.world.remarks_on(spec.scenario):
            say(remark)
        if run.metrics:
            say(spec.world.headline(run.metrics))
        for flag in run.flags:
            say(f"This run may be degenerate. {flag.text}")
        _say_usage(replay.usage())
        say(f"Saved in {run.path} (digest {run.digest[:12]}).")
    file = as_argument(str(run.path))
    allow = f" --allow {as_argument(run.world)}" if is_code(run.world) else ""
    if run.reason:
        warn(f"Stopped: {run.reason}.\nGo on with: townsfolk resume {file}{allow}{_options_to_resume(spec)}")
    elif not as_json:
        say("\nTry next:")
        for command in _next_commands(replay, spec, file, allow):
            say(f"  townsfolk {command}")


def _next_commands(replay: RunFile, spec: RunSpec, file: str, allow: str) -> list[str]:
    if spec.world.name == "panel":
        return [f"survey {file} QUESTIONS.toml --model NAME", f"export {file} toplines"]
    commands, seats = [f"view {file}{allow}", f"report {file}{allow}"], replay.header.seats
    if news := spec.scenario.topic or _first_whisper(replay):
        commands.append(f"trace {file} {as_argument(news)}")
    if agent := next(filter(spec.seating_at(replay.progress.ticks).has_mind, seats), None):
        commands.append(f"ask {file} {as_argument(agent)} {as_argument(spec.world.question)}{allow}")
    return [*commands, f"export {file} events --as {as_argument(seats[0])}"]


def _first_whisper(replay: RunFile) -> str:
    return next((each.text for each in replay.events(kinds=[Whispered.kind]) if len(each.text) <= _LONGEST_HINT), "")


def say_estimate(usage: Sequence[Usage], *, as_json: bool) -> None:
    total = Usage.total("", usage)
    if as_json:
        purposes = {each.purpose: {"calls": each.calls, "tokens": each.tokens, "cost": each.cost} for each in usage}
        say_json({"calls": total.calls, "tokens": total.tokens, "cost": total.cost, "purposes": purposes})
    elif not usage:
        say("No model of ours plays, so this run buys 0 calls and costs nothing. Name one with --model.")
    else:
        _say_usage(usage)
        say("This is the run as rules play it. A model that talks more, or reasons, takes more; set a budget.")


def _say_usage(usage: Sequence[Usage]) -> None:
    if not usage:
        return
    total = Usage.total("in all", usage)
    rows = [
        (
            each.purpose,
            f"{each.calls:,}",
            f"{'~' if each.estimated else ''}{each.tokens:,}",
            "unknown" if each.cost is None else f"${each.cost:,.4f}",
            f"{each.fallbacks:,}",
        )
        for each in (*usage, total)
    ]
    say_table([("purpose", "calls", "tokens", "cost", "fallbacks"), *rows], numbers=True)
    if total.estimated:
        say("  ~ marks an estimate.")
    if total.cost is None:
        say("  The price is unknown. Give dollars a million tokens with --set 'llm.price={input=0.15, output=0.6}'.")
    if total.unanswered:
        say(f"  {total.unanswered:,} of these calls brought no answer.")
    if total.lost:
        say(f"  {total.lost:,} of those may have been billed, and count for the most that they could have cost.")
    if total.inherited:
        say(f"  {total.inherited:,} of these calls are the parent run's, and were not bought again.")


def _options_to_resume(spec: RunSpec) -> str:
    seating = spec.seating_at()
    main = seating.scenario.llm.base_url
    names = sorted({*seating.outside_names(), *seating.scenario.needs_leave()}, key=lambda name: (name != main, name))
    return "".join(f" {'--base-url' if name == main else '--allow'} {as_argument(name)}" for name in names)
