"""Patterns in which the work is with one member, or one stage, at a time."""

from townsfolk.sim.processes import Steps
from townsfolk.worlds.team.actions import FINISH
from townsfolk.worlds.team.handoffs import Fault, Handoff
from townsfolk.worlds.team.judge.team import Team


def single(team: Team, job: Handoff) -> Steps[Handoff]:
    """The baseline. It has the checker too, so that a team must win by being a team."""
    report = Handoff()
    for number in team.rounds():
        if not (parts := team.open_parts(job, report)):
            break
        attempt = yield from team.work(team.lead, job.but(parts=parts, task="Try again." if number else job.task))
        report = report.after(attempt)
        report = report.but(faults=(yield from team.check(team.lead, report)))
    return report


def callin(team: Team, job: Handoff) -> Steps[Handoff]:
    """The lead works as if alone, but with its role's tools only, and has teammates whom it can call in."""
    return (yield from single(team, job))


def pipeline(team: Team, job: Handoff) -> Steps[Handoff]:
    """Each stage builds on the last. A fault at its gate rolls the work back to the stage that answered that part."""
    named = team.settings.stages if team.members == team.settings.members else ()
    stages = [(each,) if isinstance(each, str) else each for each in named or team.members]
    own = team.deal(job.parts, [name for stage in stages for name in stage])
    inputs, holder, rollbacks = [job.but(drafts=())], stages[0][0], 0
    while (at := len(inputs) - 1) < len(stages):
        done, workers = yield from _stage(team, holder, {name: own[name] for name in stages[at]}, inputs[at])
        holder = next(iter(workers), holder)
        faults = yield from team.check(holder, done)
        authors = {each.by for each in done.facts if any(fault.part == each.part for fault in faults)}
        blamed = next((n for n in range(at + 1) if authors.intersection(stages[n])), None)
        if blamed is None or rollbacks == team.settings.rounds:
            inputs.append(done)
        else:
            rollbacks += 1
            team.rule("rolled back to", *stages[blamed])
            inputs[blamed:] = [inputs[blamed].but(faults=(*inputs[blamed].faults, *faults))]
    last = inputs[-1]
    return Handoff(
        drafts=tuple(each for each in last.facts if each.part in job.parts), notes=last.notes, files=last.files
    )


def _stage(
    team: Team, sender: str, parts: dict[str, tuple[str, ...]], given: Handoff
) -> Steps[tuple[Handoff, list[str]]]:
    """The next stage's input, in which this one's answers are facts; and those who reported."""
    jobs = {
        name: given.but(parts=own, facts=[e for e in given.facts if e.part not in own]) for name, own in parts.items()
    }
    reports = yield from team.together(team.call(sender, name, each) for name, each in jobs.items())
    done = given.after(*reports).settled()
    facts = {each.part: each for each in (*given.facts, *done.drafts)}
    reporters = [name for name, report in zip(jobs, reports, strict=True) if report.drafts]
    return done.but(facts=tuple(facts.values()), drafts=()), reporters


def handoff(team: Team, job: Handoff) -> Steps[Handoff]:
    """Whoever has the work passes it to anyone, but not back to one who has had it and would find nothing new."""
    state, sender, holder = job, team.lead, team.lead
    seen: dict[str, object] = {}
    for _ in team.rounds(len(team.members)):
        call = team.open_call(sender, holder, state.but(parts=team.next_parts(holder, job, state)))
        state = state.revised((yield from call.report()))
        seen[holder] = state.answers
        holder = holder if call.status == "done" else sender
        fresh = [name for name in team.members if name != holder and seen.get(name) != state.answers]
        choice = yield from team.choose(holder, "next", "Who should go on with this?", [FINISH, *fresh], state)
        if choice == FINISH:
            break
        sender, holder = holder, choice
    return state


def review(team: Team, job: Handoff) -> Steps[Handoff]:
    """The lead proposes. The second member reviews, with the checker's evidence, which the lead does not get itself."""
    proposer, reviewer = team.lead, team.others[0]
    draft, objections = (yield from team.work(proposer, job)), list[Fault]()

    def scrutinise(team: Team) -> Steps[Handoff]:
        faults = yield from team.check(reviewer, draft)
        own = yield from team.work(reviewer, job.after(draft).but(task="Review this.", faults=faults), told=True)
        own = own.but(faults=faults)
        verdict = yield from team.choose(
            reviewer, "verdict", "Is the draft good?", ["approve", "revise"], draft.after(own).but(faults=faults)
        )
        return own.but(task="Revise it.") if verdict == "revise" else Handoff(task="Approved.")

    for _ in team.rounds():
        asking = job.after(draft).but(task="Review this: work it out for yourself, and say what is wrong.")
        comments = yield from team.open_call(proposer, reviewer, asking, scrutinise, purpose="request").report()
        if comments.task != "Revise it.":
            break
        objections += comments.faults
        revising = job.after(comments).but(task=comments.task, faults=objections)
        draft = draft.after((yield from team.work(proposer, revising, told=True)))
    return draft
