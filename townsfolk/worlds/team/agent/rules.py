"""The rule mind in a team. It is never told the pattern."""

from collections import Counter
from typing import Any, cast

from townsfolk.agents.rules.mind import THINKING, Rules
from townsfolk.text.words import fold, sentences, terms
from townsfolk.worlds.team.actions import (
    FINISH,
    Answer,
    Assignment,
    AtWork,
    Choose,
    Decision,
    Delegate,
    Query,
    Reply,
    Split,
    Staffing,
    Work,
)
from townsfolk.worlds.team.agent import form_filling
from townsfolk.worlds.team.agent.crafts import CRAFTS, Bench, Needs, Stuck, clues
from townsfolk.worlds.team.agent.questions import AnswerAsUser, AtDesk, Decide, DoWork, HandOut, SplitTask
from townsfolk.worlds.team.handoffs import Handoff, Part

_USUAL_CONFIDENCE = 50
_LONGEST_REPLY = 2000


def _work(question: DoWork) -> Work:
    """Answer what can be answered now, and use a tool for the first part that cannot."""
    if question.briefing.task == "form":
        return form_filling.work(question)
    about, answers = cast(AtWork, question.ask.about), []
    # One who is paid for their own answers alone keeps their evidence to themselves.
    words = "" if question.briefing.pay == "competitive" else " ".join(clue[0] for clue in clues(question.desk))
    for part in (each for each in question.briefing.parts if each.name in set(about.job.parts) - set(about.answered)):
        try:
            answers.append(_considered(question, part))
            if question.briefing.one_is_enough and answers[-1].answer not in ("absent", "down"):
                return Work(answers=tuple(answers), found=True)
        except Needs as need:
            if need.tool in question.worker.tools:
                return Work.model_validate({need.tool: [need.call], "answers": answers, "done": False})
        except Stuck:
            continue
    return Work(answers=tuple(answers), words=words)


def _considered(question: DoWork, part: Part) -> Answer:
    """One's own answer, unless more of those who know as much, and have not been shown wrong, say otherwise."""
    desk, me = question.desk, question.worker.name
    own, sure = _worked_out(question, part), min(_USUAL_CONFIDENCE + len(clues(desk)), 100)
    support = {own: 1.0}
    for finding in desk.findings.values():
        if (
            finding.part == part.name
            and finding.by != me
            and finding.confidence >= sure
            and not desk.is_rejected(finding)
        ):
            weight = 2 * desk.reliability(finding.by) if question.worker.trust else 1
            support[finding.answer] = support.get(finding.answer, 0) + weight
    return Answer(part=part.name, answer=max(support, key=support.__getitem__), confidence=sure)


def _worked_out(question: DoWork, part: Part) -> str:
    """An error is a blind spot: a second try makes it again, unless the checker has objected in between."""
    briefing, desk, job = question.briefing, question.desk, cast(AtWork, question.ask.about).job
    if briefing.task not in CRAFTS:
        raise Stuck
    if part.tool and part.tool not in question.worker.tools:
        return _with_help(question, part)

    def answer_to(name: str) -> str:
        confirmed = [each.answer for each in (*job.drafts, *job.facts) if each.part == name]
        if confirmed and name not in job.parts:
            return confirmed[-1]
        return _considered(question, next(each for each in briefing.parts if each.name == name)).answer

    objections = sum(
        part.name == fault.part or part.name in _needs(question, fault.part) for fault in desk.faults.elements()
    )
    wrong = question.context.rng(f"error {part.name} {objections}", 0).random() < question.worker.error
    return CRAFTS[briefing.task](part, Bench(desk, briefing.statement, answer_to), wrong)


def _needs(question: AtDesk[Any], name: str) -> tuple[str, ...]:
    return next((each.needs for each in question.briefing.parts if each.name == name), ())


def _with_help(question: DoWork, part: Part) -> str:
    desk = question.desk
    offered = [each for each in desk.findings.values() if each.part == part.name and each.by != desk.me]
    if sound := [each for each in offered if not desk.is_rejected(each)]:
        return sound[-1].answer
    raise Stuck


def _reply(question: AnswerAsUser) -> Reply:
    """The sentences of the brief that share the most words with the question."""
    asked, post = set(terms(cast(Query, question.ask.about).question)), question.worker.post
    overlaps = {each: len(asked.intersection(terms(each))) for each in sentences(post.instructions if post else "")}
    best = [each for each, shared in overlaps.items() if shared == max(overlaps.values()) > 0]
    return Reply(words=" ".join(best)[:_LONGEST_REPLY] or "I do not know.")


def _decide(question: Decide) -> Choose:
    about, options = cast(Decision, question.ask.about), question.ask.options["choice"]
    state, briefing = about.state, question.briefing
    choice: Any
    if about.what == "next":
        choice = _next(question, about)
    elif about.what == "verdict":
        choice = "approve" if state.is_unanimous(()) and not state.faults else "revise"
    elif about.what in ("best", "worst"):
        choice = (max if about.what == "best" else min)(options, key=lambda name: _merit(question, state, str(name)))
    elif about.what == "bid":
        able = all(
            not each.tool or each.tool in question.worker.tools for each in briefing.parts if each.name in state.parts
        )
        choice = max(round((len(options) - 1) * (1 - question.worker.error)), 1) * able
    elif about.what == "grade":
        choice = (len(options) - 1) * len(state.answers) // len(briefing.parts)
    else:
        choice = options[0]
    return Choose(choice=choice)


def _merit(question: Decide, state: Handoff, name: str) -> tuple[int, float]:
    """By how sure a teammate is, and how many agree."""
    agreeing = Counter((each.part, fold(each.answer)) for each in state.drafts)
    support = sum(agreeing[each.part, fold(each.answer)] * each.confidence for each in state.drafts if each.by == name)
    return support, question.desk.reliability(name) * question.worker.trust


def _next(question: Decide, about: Decision) -> object:
    """One who can do what is left; or, while evidence is split, one who has not been heard; or else nobody."""
    briefing, state, options = question.briefing, about.state, question.ask.options["choice"]
    heard = {each.by for each in state.drafts} | {each.by for each in state.notes}
    left = [each for each in briefing.parts if each.name in state.parts and each.name not in state.answers]
    if any(each.found for each in state.drafts):
        left = []
    team = sorted((each for each in briefing.team if each.name in options), key=lambda each: each.name in heard)
    able = [each.name for each in team if left and (left[0].tool is None or left[0].tool in each.tools)]
    unheard = [each.name for each in team if briefing.split and each.name not in heard]
    return next(iter([*able, *unheard]), FINISH if FINISH in options else options[0])


def _hand_out(question: HandOut) -> Delegate:
    """Among those who have the tool and have not failed, in turn. Where evidence is split, to all."""
    statuses, briefing = dict(cast(Staffing, question.ask.about).statuses), question.briefing
    tools = {each.name: each.tools for each in briefing.team}
    names = [name for name in statuses if statuses[name] in ("free", "done", "stopped")] or list(statuses)
    if question.worker.trust:
        names = [name for name in names if question.desk.reliability(name) >= 0.5] or names
    given: dict[str, list[str]] = {name: [] for name in names}
    for part in (each for each in briefing.parts if each.name in question.ask.options["parts"]):
        able = [name for name in names if not part.tool or part.tool in tools[name]] or names
        for name in able if briefing.split else [min(able, key=lambda name: len(given[name]))]:
            given[name].append(part.name)
    assignments = (
        Assignment(teammate=name, parts=tuple(own), role=f"specialist in {own[0]}")
        for name, own in given.items()
        if own
    )
    return Delegate(assignments=tuple(assignments))


RULES: Rules = {
    **THINKING,
    DoWork: _work,
    Decide: _decide,
    HandOut: _hand_out,
    SplitTask: lambda _: Split(),
    AnswerAsUser: _reply,
}
