"""Patterns in which members do not address each other, but a pool of topics or a board."""

from collections import defaultdict

from townsfolk.sim.processes import Process, Signal, Sleep, Steps
from townsfolk.worlds.team.events import Envelope, Refused
from townsfolk.worlds.team.handoffs import Handoff
from townsfolk.worlds.team.judge.team import Team
from townsfolk.worlds.team.judge.workspace import Denied

_TASK = "task"


def pool(team: Team, job: Handoff) -> Steps[Handoff]:
    """Each publishes answers under their parts' names, and works when what it subscribes to comes (as MetaGPT)."""
    return (yield from _Pool(team, job).run())


class _Pool:
    def __init__(self, team: Team, job: Handoff) -> None:
        self._team, self._job = team, job
        self._own = team.deal(job.parts, team.members)
        self._needs = {part.name: set(part.needs) & set(job.parts) for part in team.shared.problem.parts}
        self._inbox: defaultdict[str, list[Envelope]] = defaultdict(list)
        self._mail, self._working, self._published = Signal(), 0, Handoff()

    def run(self) -> Steps[Handoff]:
        team = self._team
        members = [team.start(self._member(name)) for name in team.members if self._own[name]]
        self._publish(team.lead, _TASK, self._job, 1)
        while True:
            yield from team.shared.bus.drained()
            yield Sleep(1)
            if not self._working and team.shared.bus.is_idle:
                break
        for each in members:
            each.cancel()
        return self._published.settled()

    def _topics(self, name: str) -> set[str]:
        """Unless the role says: the task, its own parts, and those that they build on."""
        own = self._own[name]
        return set(self._team.shared.staff[name].subscribes) or {_TASK, *own, *(n for p in own for n in self._needs[p])}

    def _publish(self, sender: str, topic: str, body: Handoff, depth: int) -> None:
        for name in self._team.members:
            if topic in self._topics(name) and (name != sender or topic == _TASK):
                envelope = Envelope(
                    actor=sender,
                    to=name,
                    purpose="task" if topic == _TASK else "result",
                    body=body,
                    topic=topic,
                    depth=depth,
                )
                self._team.shared.bus.send(envelope, self._take)

    def _take(self, envelope: Envelope) -> None:
        self._team.shared.show(envelope, envelope.to)
        self._inbox[envelope.to].append(envelope)
        self._mail.fire()

    def _member(self, name: str) -> Process:
        known, said, own = Handoff(), Handoff(), self._own[name]
        for _ in self._team.rounds(len(self._job.parts) + 1):
            while not self._inbox[name]:
                yield self._mail
            news = self._inbox.pop(name)
            known = known.after(*(each.body for each in news))
            if not (ready := [p for p in own if self._needs[p] <= {*known.answers, *own}]):
                continue
            facts = [*self._job.facts, *(each for each in known.settled().drafts if each.part not in own)]
            self._working += 1
            report = yield from self._team.work_or_fail(name, self._job.after(known).but(parts=ready, facts=facts))
            self._working -= 1
            self._published = self._published.after(report)
            for finding in (each for each in report.drafts if each not in said.drafts):
                self._publish(name, finding.part, report.but(drafts=(finding,)), 1 + max(each.depth for each in news))
            said = said.after(report)


def blackboard(team: Team, job: Handoff) -> Steps[Handoff]:
    """All work at once from a shared file, and write to it under optimistic locking. No message is sent."""
    shared, path, board = team.shared, "/shared/board", Handoff()

    def contribute(name: str, parts: tuple[str, ...]) -> Process:
        nonlocal board
        version, facts = shared.workspace.latest(name, path).version, board.settled().drafts
        seen = job.after(board).but(task=f"This is what {path} holds.", parts=parts, faults=board.faults)
        report = yield from team.work_or_fail(
            name,
            seen.but(
                facts=[*job.facts, *(e for e in facts if e.part not in parts)],
                drafts=[e for e in seen.drafts if e.part in parts],
            ),
        )
        while report.drafts or report.notes:
            rejected = {(each.part, each.answer) for each in board.faults if each.part in report.answers}
            standing = [each for each in board.drafts if (each.part, each.answer) not in rejected]
            new = board.but(drafts=standing).after(report)
            try:
                shared.workspace.commit(name, path, version, new.describe())
            except Denied as denial:
                shared.show(Refused(actor=name, tool="write", given=path, result=str(denial)), name)
                version = shared.workspace.latest(name, path).version
                yield Sleep(1)
            else:
                board = new
                return

    for _ in team.rounds():
        before, able = board, [name for name in team.members if not shared.bus.is_down(name)] or [team.lead]
        dealt = team.deal(team.open_parts(job, board.settled()) or job.parts, able)
        yield from team.together(contribute(name, parts) for name, parts in dealt.items() if parts)
        board = board.but(faults=(yield from team.check(team.lead, board.settled())))
        # Where evidence is split, what has just been written may yet change the others' minds.
        if not team.open_parts(job, board.settled()) and not (shared.problem.split and board.notes != before.notes):
            break
    return board.settled()
