"""Patterns in which the lead hands the parts out."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from townsfolk.sim.asks import Ask
from townsfolk.sim.processes import Process, Steps
from townsfolk.worlds.team.actions import Assignment, Delegate, Split, Staffing
from townsfolk.worlds.team.events import Spawned
from townsfolk.worlds.team.handoffs import Fault, Handoff
from townsfolk.worlds.team.judge.calls import Call
from townsfolk.worlds.team.judge.team import Team

_HIGHEST_BID = 10

Tries = Counter[tuple[str, str]]
"""How often each manager has given out each part."""


def manager(team: Team, job: Handoff) -> Steps[Handoff]:
    """The lead takes members on as it needs them, and gives out again what comes back faulty or not at all."""
    return (yield from _manage(team, job, dict.fromkeys(team.others, ()), Tries()))


def hierarchy(team: Team, job: Handoff) -> Steps[Handoff]:
    """The lead manages `span` members, each of whom manages a share of the rest in the same way."""
    return (yield from _manage_level(team, job, Tries()))


def _manage_level(team: Team, job: Handoff, tries: Tries) -> Steps[Handoff]:
    """The tries are counted over the whole hierarchy, or they would multiply with each level."""
    others, span = team.members[1:], team.settings.span
    if not others:
        return (yield from team.work(team.lead, job, told=True))
    under = {name: others[span + at :: span] for at, name in enumerate(others[:span])}
    return (yield from _manage(team, job, under, tries))


def contract(team: Team, job: Handoff) -> Steps[Handoff]:
    """Lots are announced, bid for, and awarded to the highest bidder who has least to do (Smith's Contract Net)."""
    load: Counter[str] = Counter()

    def assign(parts: Sequence[str], state: Handoff) -> Steps[list[Handoff]]:
        awards: dict[str, list[str]] = {}
        for lot in dict.fromkeys(filter(None, team.deal(parts, team.others).values())):
            bids = yield from team.together(_bid(team, name, lot) for name in team.others)
            offers = {name: bid for name, bid in zip(team.others, bids, strict=True) if bid}
            if offers:
                winner = max(offers, key=lambda name: (offers[name], -load[name]))
                team.rule(f"the lot of {', '.join(lot)} is awarded to", winner)
                load[winner] += len(lot)
                awards.setdefault(winner, []).extend(lot)
        calls = (team.call(team.lead, name, _subjob(team, job, state, own)) for name, own in awards.items())
        reports = yield from team.together(calls)
        return [report.but(parts=own) for report, own in zip(reports, awards.values(), strict=True)]

    return (yield from _in_dependency_order(team, job, assign, Tries()))


def _bid(team: Team, bidder: str, lot: tuple[str, ...]) -> Steps[int]:
    notice, text = Handoff(task="Bids are invited.", parts=lot), "How well would you do it? 0 declines."

    def offer(team: Team) -> Steps[Handoff]:
        return Handoff(task=str((yield from team.choose(bidder, "bid", text, range(_HIGHEST_BID + 1), notice))))

    reply = yield from team.open_call(team.lead, bidder, notice, offer, purpose="request").report()
    return int(reply.task or 0)


def _manage(team: Team, job: Handoff, under: dict[str, tuple[str, ...]], tries: Tries) -> Steps[Handoff]:
    """`under` has the lead's own teammates, each with those below it."""
    statuses, settled = dict.fromkeys(under, "free"), False

    def open_call(assignment: Assignment, state: Handoff) -> Call:
        name = assignment.teammate
        piece = _subjob(team, job, state, assignment.parts)
        if name != team.lead:
            team.shared.tell(Spawned(actor=team.lead, name=name, role=assignment.role), [name])
        below = (lambda own: _manage_level(own.of([name, *under[name]]), piece, tries)) if under[name] else None
        return team.open_call(team.lead, name, piece, below)

    def follow(call: Call, parts: tuple[str, ...], calls: list[Call], reports: list[Handoff]) -> Process:
        nonlocal settled
        report = yield from call.report()
        statuses[call.to] = call.status
        if settled:
            return  # A second finder changes nothing, and stops nobody again.
        reports.append(report.but(parts=parts))
        if settled := any(each.found for each in report.drafts):
            team.rule("settled by", call.to)
            yield from team.together(each.stop() for each in calls)

    def assign(parts: Sequence[str], state: Handoff) -> Steps[list[Handoff]]:
        nonlocal settled
        about = Staffing(statuses=tuple(statuses.items()))
        plan = yield from team.shared.ask(
            team.lead, Ask(Delegate, about=about, fallback=Delegate(), teammate=under, parts=parts)
        )
        assignments = list({each.teammate: each for each in (plan.assignments if plan else ()) if each.parts}.values())
        reports, settled = list[Handoff](), False
        for batch in [assignments] if team.settings.parallel else [[each] for each in assignments]:
            calls = [] if settled else [open_call(each, state.after(*reports)) for each in batch]
            yield from team.together(
                follow(call, each.parts, calls, reports) for call, each in zip(calls, batch, strict=False)
            )
        return reports

    return (yield from _in_dependency_order(team, job, assign, tries))


def _in_dependency_order(
    team: Team, job: Handoff, assign: Callable[[Sequence[str], Handoff], Steps[list[Handoff]]], tries: Tries
) -> Steps[Handoff]:
    """Parts go out once those that they build on are in. What the reports do not settle, the lead does.

    `assign` gives a report for each job, with the job's parts.
    """
    whole, job = job.parts, (yield from _split(team, job))
    state, given, past_faults = Handoff(), set[str](), list[Fault]()
    needs = {part.name: set(part.needs) for part in team.shared.problem.parts}
    for _ in team.rounds(len(job.parts)):
        spent = {part for part in given if tries[team.lead, part] >= team.settings.rounds}
        waiting = [part for part in team.open_parts(job, state) if part not in spent]
        if not (parts := [part for part in waiting if needs[part].isdisjoint(waiting)]):
            break
        known = state.but(faults=past_faults)
        if job.parts != whole == tuple(parts):
            last_job = _subjob(team, job, known, parts).but(task="Put the parts together.")
            reports = [(yield from team.work(team.lead, last_job, told=True))]
        else:
            reports = yield from assign(parts, known)
        given.update(tried := {part for each in reports for part in each.parts} or set(parts))
        tries.update((team.lead, part) for part in tried)
        sent_back = [fault for each in reports for fault in each.sent_back]
        news = Handoff().after(*(each for each in reports if not each.sent_back))
        # Answers that rest on different evidence need putting together even if they agree.
        drafts = Counter(each.part for each in news.drafts)
        if several := [part for part in parts if drafts[part] > 1 or team.shared.problem.split]:
            merging = _subjob(team, job, known, several).after(news).but(task="Put these together.", returnable=())
            news = news.revised((yield from team.work(team.lead, merging, told=True)))
        unmended = [each for each in state.sent_back if each.part not in news.answers]
        state = state.revised(news.settled())
        faults = (*sent_back, *(yield from team.check(team.lead, state)))
        state, past_faults = state.but(faults=(*unmended, *faults)), [*past_faults, *faults]
        if any(each.part not in job.parts for each in sent_back):
            break  # That is for the manager above.
    return state


def _split(team: Team, job: Handoff) -> Steps[Handoff]:
    """Let the lead split a task that has no parts yet. Its one part then builds on all the new ones."""
    problem = team.shared.problem
    if not problem.can_be_split:
        return job
    problem.can_be_split = False
    plan = yield from team.shared.ask(team.lead, Ask(Split, fallback=Split()))
    if plan and plan.parts:
        problem.add_parts(plan.parts)
        team.shared.brief()
    return job.but(parts=[part.name for part in problem.parts])


def _subjob(team: Team, job: Handoff, state: Handoff, parts: Iterable[str]) -> Handoff:
    """A job of some parts, with only the facts and faults that bear on them."""
    own = tuple(dict.fromkeys(parts))
    needed = {name for part in team.shared.problem.parts if part.name in own for name in part.needs}
    facts = [each for each in (*job.facts, *state.drafts) if each.part in needed.difference(own)]
    faults = [each for each in (*job.faults, *state.faults) if each.part in own]
    notes = (*job.notes, *state.notes)
    job = job.but(files=tuple(dict.fromkeys([*job.files, *state.files])))
    return job.but(parts=own, facts=facts, drafts=(), notes=notes, faults=faults, returnable=[e.part for e in facts])
