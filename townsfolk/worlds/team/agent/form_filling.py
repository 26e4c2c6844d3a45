"""How the rule mind does the task `form`: as the one at the browser, as the one who asks the user, or as both.

The one at the browser sends a question a line. The other mails each back with the user's answer on a second line.
"""

import re
from typing import cast

from townsfolk.sim.tools import Browse, Entry
from townsfolk.text.words import sentences
from townsfolk.worlds.team.actions import Answer, AskUser, AtWork, CallIn, Mail, Work
from townsfolk.worlds.team.agent.questions import DoWork
from townsfolk.worlds.team.events import Envelope, Said, Used

_FIELD = re.compile(r'(?:textbox|spinbutton|combobox) "([^"]+)".*?\[ref=(\w+)\]')
_BUTTON = re.compile(r'button "Book".*?\[ref=(\w+)\]')
_REFUSAL = re.compile(r"^The page refuses: ([^:]+): ([^|\n]+)", re.MULTILINE)
_CODE = re.compile(r"booking code is (\w+)")


def work(question: DoWork) -> Work:
    is_at_browser = "browse" in question.worker.tools and cast(AtWork, question.ask.about).job.parts
    return _at_the_browser(question) if is_at_browser else _on_the_phone(question)


def _at_the_browser(question: DoWork) -> Work:
    log = question.desk.log
    steps = [each for each in log if isinstance(each, Used) and each.tool == "browse"]
    if not steps or steps[-1].result.startswith("No page is open"):
        return Work(browse=(Browse(open="http://fair.test/"),))
    if code := _CODE.search(page := steps[-1].result):
        return Work(answers=(Answer(part="booking", answer=code[1]),))
    refs, replies = dict(_FIELD.findall(page)), _replies(question)
    # Each question with its field. A field that the page refuses is asked for again, in the page's words.
    labels = {f"What is your {label.lower()}?": label for label in refs}
    labels |= {sentences(why)[-1]: label for step in steps for label, why in _REFUSAL.findall(step.result)}
    unanswered = [each for each in labels if each not in replies]
    values = {label: replies[each] for each, label in labels.items() if each in replies and label in refs}
    entries = tuple(Entry(ref=refs[label], text=value) for label, value in values.items())
    button = _BUTTON.search(page)
    step = Browse(fill=entries, click=button[1] if button and not unanswered else "")
    is_new = entries and step.model_dump_json(exclude_defaults=True) != steps[-1].given
    return _asking(question, unanswered).model_copy(update={"browse": (step,) if is_new else ()})


def _asking(question: DoWork, unanswered: list[str]) -> Work:
    """Ask the user; or else have a teammate who can reach the user put the questions that it has not had yet."""
    if "ask_user" in question.worker.tools:
        return Work(ask_user=tuple(AskUser(question=each) for each in unanswered[:1]))
    sent = [each.result for each in question.desk.log if isinstance(each, Used) and each.tool in ("call_in", "mail")]
    new = "\n".join(each for each in unanswered if each not in "".join(sent))
    caller = next((each.name for each in question.briefing.team if "ask_user" in each.tools), None)
    if not (new and caller):
        return Work()
    return (
        Work(mail=(Mail(teammate=caller, words=new),)) if sent else Work(call_in=(CallIn(teammate=caller, task=new),))
    )


def _on_the_phone(question: DoWork) -> Work:
    """Pass the last answer on, and put the next question in the same turn."""
    log, replies = question.desk.log, _replies(question)
    letters = [each for each in log if isinstance(each, Envelope) and each.purpose in ("request", "mail")]
    asked = {each.words for each in log if isinstance(each, Said)}
    lines = [line for each in letters for note in each.body.notes for line in note.words.splitlines()]
    waiting = [line for line in lines if line not in asked]
    sent = "".join(each.result for each in log if isinstance(each, Used) and each.tool == "mail")
    mail = [
        Mail(teammate=letters[0].actor, words=f"{each}\n{replies[each]}")
        for each in replies
        if letters and each not in sent
    ]
    return Work(mail=tuple(mail), ask_user=tuple(AskUser(question=each) for each in waiting[:1]))


def _replies(question: DoWork) -> dict[str, str]:
    """By question, the user's answers that were heard or mailed. Of "My age is 40." only "40" is kept."""
    replies, asked = {}, ""
    for event in question.desk.log:
        if isinstance(event, Said) and event.actor == question.worker.name:
            asked = event.words
            replies[asked] = ""
        elif isinstance(event, Said):
            replies[asked] = event.words.rpartition(" is ")[2].rstrip(".")
        elif isinstance(event, Envelope) and event.purpose == "mail" and "browse" in question.worker.tools:
            replies |= dict(note.words.partition("\n")[::2] for note in event.body.notes)
    return replies
