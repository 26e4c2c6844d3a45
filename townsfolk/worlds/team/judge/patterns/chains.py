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
    """Each stage builds on the last. What it sends back, or the checker rejects, returns to the stage that made it."""
    named = team.settings.stages if team.members == team.settings.members else ()
    stages = [(each,) if isinstance(each, str) else each for each in named or team.members]
    own = team.deal(job.parts, [name for stage in stages for name in stage])
    inputs, holder, rollbacks = [job.but(drafts=())], stages[0][0], 0
    sent_back: tuple[Fault, ...] = ()
    while (at := len(inputs) - 1) < len(stages):
        done, workers = yield from _stage(team, holder, {name: own[name] for name in stages[at]}, inputs[at])
        holder = next(iter(workers), holder)
        faults = done.sent_back or (yield from team.check(holder, done))
        authors = {each.by for each in done.facts if any(fault.part == each.part for fault in faults)}
        blamed = next((n for n in range(at + 1) if authors.intersection(stages[n])), None)
        if blamed is not None and rollbacks < team.settings.rounds:
            rollbacks += 1
            team.rule("rolled back to", *stages[blamed])
            earlier = inputs[blamed]
            inputs[blamed:] = [earlier.but(faults=(*_of_checker(earlier), *faults), files=done.files)]
        else:
            inputs.append(done)
            if sent_back := done.sent_back:
                break
    last = inputs[-1]
    drafts = tuple(each for each in last.facts if each.part in job.parts)
    return Handoff(drafts=drafts, notes=last.notes, files=last.files, faults=sent_back)


def _stage(
    team: Team, sender: str, parts: dict[str, tuple[str, ...]], given: Handoff
) -> Steps[tuple[Handoff, list[str]]]:
    """The next stage's input, and those who reported. This stage's answers are facts, unless it sends work back."""
    jobs = {
        name: given.but(
            parts=own,
            facts=[each for each in given.facts if each.part not in own],
            drafts=[each for each in given.facts if each.part in own],
            returnable=tuple(given.answers),
        )
        for name, own in parts.items()
    }
    reports = yield from team.together(team.call(sender, name, each) for name, each in jobs.items())
    done, sent_back = given.after(*reports).settled(), [fault for each in reports for fault in each.sent_back]
    facts = {each.part: each for each in (*given.facts, *(() if sent_back else done.drafts))}
    reporters = [name for name, report in zip(jobs, reports, strict=True) if report.drafts or report.faults]
    return done.but(facts=tuple(facts.values()), drafts=(), faults=(*_of_checker(given), *sent_back)), reporters


def _of_checker(state: Handoff) -> tuple[Fault, ...]:
    return tuple(each for each in state.faults if not each.by)


def handoff(team: Team, job: Handoff) -> Steps[Handoff]:
    """Whoever has the work passes it to anyone, but not back to one who has had it and would find nothing new."""
    task = "Do what your role and tools allow, and say what is left. You then choose who goes on, or finish."
    state, sender, holder = job.but(task=task), team.lead, team.lead
    seen: dict[str, object] = {}
    for _ in team.rounds(len(team.members)):
        share = state.but(parts=team.next_parts(holder, job, state))
        call = None if sender == holder else team.open_call(sender, holder, share)
        state = state.revised((yield from call.report() if call else team.work(holder, share)))
        seen[holder] = news = state.answers, state.notes, state.files
        holder = sender if call and call.status != "done" else holder
        fresh = [name for name in team.members if name != holder and seen.get(name) != news]
        choice = yield from team.choose(
            holder, "next", f'Who should go on with this? "{FINISH}" hands it in as it is.', [FINISH, *fresh], state
        )
        if choice == FINISH:
            break
        sender, holder = holder, choice
    return state


def review(team: Team, job: Handoff) -> Steps[Handoff]:
    """The lead proposes. The second member reviews, with the checker's evidence, which the lead does not get itself."""
    proposer, reviewer = team.lead, team.others[0]
    draft, objections = (yield from team.work(proposer, job)), list[Fault]()

    def request() -> Handoff:
        task = "Review this: check it for yourself, and say what is wrong."
        return job.after(draft).but(task=task, returnable=tuple(draft.answers))

    def scrutinise(team: Team) -> Steps[Handoff]:
        faults = yield from team.check(reviewer, draft)
        own = yield from team.work(reviewer, request().but(faults=faults), told=True)
        own = own.but(faults=(*faults, *own.faults))
        state, options = draft.after(own).but(faults=own.faults), ["revise"] if own.sent_back else ["approve", "revise"]
        verdict = yield from team.choose(reviewer, "verdict", "Is the draft good?", options, state)
        return own.but(task="Revise it.") if verdict == "revise" else Handoff(task="Approved.")

    for _ in team.rounds():
        comments = yield from team.open_call(proposer, reviewer, request(), scrutinise, purpose="request").report()
        if comments.task != "Revise it.":
            return draft.but(faults=()) if comments.task else draft
        objections += comments.faults
        revising = job.after(comments).but(task=comments.task, faults=objections)
        revision = yield from team.work(proposer, revising, told=True)
        unmended = [each for each in comments.sent_back if each.part not in revision.answers]
        draft = draft.after(revision).but(faults=unmended)
    return draft
