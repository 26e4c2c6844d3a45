"""What comes of using a tool. Those that involve teammates are in `helpers`."""

from collections.abc import Hashable

from townsfolk.sim.asks import Ask
from townsfolk.sim.events import Event
from townsfolk.sim.processes import Steps
from townsfolk.sim.tools import Browse, CallMcp, Run, ToolResult
from townsfolk.sim.values import Value
from townsfolk.text.words import quoted
from townsfolk.worlds.team.actions import AskUser, Calculate, Delete, Edit, Query, Read, Reply, Tool, Write
from townsfolk.worlds.team.events import Refused, Said, Shown, Used, Wrote
from townsfolk.worlds.team.judge.arithmetic import evaluate
from townsfolk.worlds.team.judge.shared import SharedState
from townsfolk.worlds.team.judge.workspace import Denied, File
from townsfolk.worlds.team.settings import USER

_LONGEST_RESULT = 20_000
"""Characters of a file, a listing or a result that one call shows."""


def use(shared: SharedState, seat: str, tool: str, call: Value) -> Steps[Event]:
    """Use a tool for a seat, and return the event that tells its result. Raises `Denied`."""
    workspace = shared.workspace
    match call:
        case Read() if not (listing := workspace.visible(seat, f"{call.path.rstrip('/')}/")):
            return _read(seat, call, workspace.read(seat, call.path))
        case Read():
            result = "\n".join(f"{path} ({len(file.text or '')} characters)" for path, file in listing.items())
        case Write():
            note = workspace.write(seat, call.path, call.text) + _warning(shared, call.path)
            return Wrote(actor=seat, path=call.path, text=call.text, old=None, result=note)
        case Edit():
            note = workspace.edit(seat, call.path, call.old, call.new) + _warning(shared, call.path)
            return Wrote(actor=seat, path=call.path, text=call.new, old=call.old, result=note)
        case Delete():
            result = workspace.write(seat, call.path, None) + _warning(shared, call.path)
        case Calculate():
            result = _calculate(call.expression)
        case AskUser():
            return (yield from _ask_user(shared, seat, call.question))
        case Run():
            result = yield from _run(shared, seat, call)
        case Browse() | CallMcp():
            if isinstance(call, CallMcp) and call.server not in shared.tools[seat]:
                raise Denied("that server is not among their tools")
            shared.problem.see(outcome := (yield from shared.toolbox.use(seat, call)))
            return Used(actor=seat, tool=tool, given=given_to(call), result=outcome.text)
        case _:
            result = _use_own(call)
    if (cut := len(result) - _LONGEST_RESULT) > 0:
        result = f"{result[:_LONGEST_RESULT]}\n[{cut} more characters are not shown]"
    return Used(actor=seat, tool=tool, given=given_to(call), result=result)


def given_to(call: Value) -> str:
    """What a tool was given, as its event shows it: the first argument, or all where none is the chief one."""
    if isinstance(call, Tool | Browse | CallMcp):
        return call.model_dump_json(exclude_defaults=True)
    return str(next(iter(dict(call).values())))


def gain(outcome: Event) -> Hashable:
    """What a use of a tool gave, equal for two uses that gave the same whatever the file's version."""
    return (outcome.actor, outcome.path, outcome.lines) if isinstance(outcome, Shown) else outcome


def merge(shared: SharedState, seat: str) -> list[Event]:
    return [
        Refused(actor=seat, tool="write", given=path, result=conflict)
        if conflict
        else Used(actor=seat, tool="write", given=path, result=f"merged{_warning(shared, path)}")
        for path, conflict in shared.workspace.merge(seat)
    ]


def _read(seat: str, call: Read, file: File) -> Shown:
    text, end = file.text or "", call.start + _LONGEST_RESULT
    lines, remaining = tuple(text[call.start : end].split("\n")), max(len(text) - end, 0)
    return Shown(actor=seat, path=call.path, version=file.version, lines=lines, start=call.start, remaining=remaining)


def _calculate(expression: str) -> str:
    if isinstance(value := evaluate(expression), str):
        raise Denied(value)
    return str(value).removesuffix(".0")


def _ask_user(shared: SharedState, seat: str, question: str) -> Steps[Said]:
    hearers = (*shared.settings.sharing(seat), USER)
    shared.tell(Said(actor=seat, to=USER, words=question), hearers)
    ask = Ask(Reply, ticks=shared.settings.user_ticks, about=Query(asker=seat, question=question), fallback=Reply())
    if not (words := (yield from shared.judge.ask(USER, ask)).words):
        raise Denied("the user gave no answer")
    return Said(actor=USER, to=seat, words=words)


def _run(shared: SharedState, seat: str, call: Run) -> Steps[str]:
    """The command's output, and what became of each file that it changed."""
    before = shared.workspace.visible(seat, "/shared/")
    outcome: ToolResult = yield from shared.toolbox.use(seat, call, files=shared.sandbox_files(seat))
    changes: dict[str, str | None] = {each.path: each.text for each in outcome.files} | dict.fromkeys(outcome.removed)
    notes = []
    for name, text in changes.items():
        path = f"/shared/{name}"
        try:
            note = shared.workspace.write(seat, path, text, before[path].version if path in before else None)
        except Denied as denial:
            note = f"not saved: {denial}"
        notes.append(f"[{path}: {note}]")
    return "\n".join([outcome.text, *notes])


def _use_own(call: Value) -> str:
    assert isinstance(call, Tool)
    try:
        return str(call.use())
    except Exception as error:  # An agent's odd arguments must not end the run.
        raise Denied(f"it raised {type(error).__name__}") from None


def _warning(shared: SharedState, path: str) -> str:
    broken = shared.workspace.broken_links() if path.startswith("/shared/") else []
    return f"; these links now lead nowhere: {', '.join(map(quoted, broken))}" if broken else ""
