"""What a member has been told, in the form that the rule mind works from, and what it makes of its teammates."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from townsfolk.sim.events import Event
from townsfolk.text.words import fold
from townsfolk.worlds.team import events
from townsfolk.worlds.team.handoffs import Fault, Finding, Handoff


@dataclass(slots=True)
class Desk:
    me: str
    files: dict[str, tuple[str, ...]] = field(default_factory=dict)
    results: defaultdict[tuple[str, str], list[str]] = field(default_factory=lambda: defaultdict(list))
    """By tool and what it was given. A refusal is an empty result."""
    texts: list[str] = field(default_factory=list)
    """All that has been read, and that others have said."""
    findings: dict[tuple[str, str], Finding] = field(default_factory=dict)
    """The latest, by part and author."""
    faults: Counter[Fault] = field(default_factory=Counter)
    """How often each is known to have been found."""
    log: list[Event] = field(default_factory=list)

    def take(self, event: Event) -> None:
        self.log.append(event)
        match event:
            case events.Shown():
                self.texts += event.lines
                if event.actor == self.me or not event.path.startswith("/private/"):
                    self.files[event.path] = event.lines
            case events.Refused() if event.actor == self.me:
                self.results[event.tool, event.given].append("")
            case events.Used() if not isinstance(event, events.Refused):
                self.results[event.tool, event.given].append(event.result)
            case events.Envelope(body=handoff) | events.Began(job=handoff):
                self._take_handoff(handoff)
            case events.Answered():
                self._take_handoff(Handoff(drafts=event.findings))
            case events.Checked():
                self.faults.update(event.faults)

    def is_rejected(self, finding: Finding) -> bool:
        return any((each.part, each.answer) == (finding.part, finding.answer) for each in self.faults)

    def record_of(self, name: str) -> tuple[int, int]:
        """How many of a teammate's answers stood up, and how many not: to the checker, or else beside one's own."""
        verdicts = []
        for (part, author), finding in self.findings.items():
            own = self.findings.get((part, self.me))
            if author == name and self.is_rejected(finding):
                verdicts.append(False)
            elif author == name and own and not self.is_rejected(own):
                verdicts.append(fold(own.answer) == fold(finding.answer))
        return verdicts.count(True), verdicts.count(False)

    def reliability(self, name: str) -> float:
        """By Laplace's rule of succession."""
        good, bad = self.record_of(name)
        return (good + 1) / (good + bad + 2)

    def _take_handoff(self, handoff: Handoff) -> None:
        self.texts += (note.words for note in handoff.notes)
        self.findings |= {(each.part, each.by): each for each in (*handoff.facts, *handoff.drafts)}
        self.faults |= Counter(handoff.faults)
