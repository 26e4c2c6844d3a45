"""Ways into an agent's memories other than retrieval: by person, and by source."""

from bisect import insort
from collections import defaultdict
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from townsfolk.agents.wording import stamp
from townsfolk.memory.stream import NOTABLE
from townsfolk.sim.records import Memory

if TYPE_CHECKING:
    from townsfolk.agents.agent import Agent


@dataclass(slots=True)
class Person:
    """The numbers of an agent's memories of someone."""

    background: list[int] = field(default_factory=list)
    thoughts: list[int] = field(default_factory=list)
    notes: list[int] = field(default_factory=list)
    summaries: list[int] = field(default_factory=list)
    talks: list[int] = field(default_factory=list)
    sightings: list[int] = field(default_factory=list)


class MemoryIndex:
    """It follows from the memories alone, so it is never stored."""

    def __init__(self, agent: "Agent") -> None:
        self._agent = agent
        self.people: defaultdict[str, Person] = defaultdict(Person)
        self.heard: list[int] = []
        """The memories of what the agent was told, and of what it saw that mattered."""
        self.outdated: dict[int, str] = {}
        """For a memory of something that the agent knows to be no longer so: how it now reads in a prompt."""
        self.replaced: list[int] = []
        """Notes and plans that have been written anew. No search finds them."""
        self.persona_memories = 0
        """How many of the first memories only repeat the persona, which a mind always has before it."""

    def add(self, memory: Memory) -> None:
        if memory.number == self.persona_memories and self._agent.persona.says(memory.text):
            self.persona_memories += 1
        elif memory.kind in ("background", "whisper", "conversation") and memory.source != self._agent.name:
            self.heard.append(memory.number)
        elif memory.tick < 0:
            self.rated(memory, memory.importance)
        if memory.kind == "correction":
            when = stamp(self._agent.clock.when(memory.tick))
            for number in memory.cites:
                self.outdated[number] = f"Some or all of this changed on {when}: {self._agent.stream[number].text}"
        for name in self._about(memory):
            if name != self._agent.name:
                self.replaced += self.people[name].notes[-1:] if memory.kind == "note" else ()
                getattr(self.people[name], _LISTS[memory.kind]).append(memory.number)

    def rated(self, memory: Memory, importance: int) -> None:
        if memory.kind == "observation" and importance >= NOTABLE:
            insort(self.heard, memory.number)  # A loaded agent gets its ratings last.

    def _about(self, memory: Memory) -> tuple[str, ...]:
        if memory.kind == "conversation":
            return memory.talkers if self._agent.name in memory.talkers else ()
        if memory.kind in ("note", "summary"):
            return memory.to
        if memory.kind not in _LISTS or (memory.number < self.persona_memories and self._is_passing(memory)):
            return ()
        names = self._agent.services.roster.named_in(memory.text)
        if memory.kind == "reflection":  # It is about the first whom it names.
            return tuple(name for name in names if name != self._agent.name)[:1]
        return tuple(name for name in names if memory.kind != "observation" or memory.text.startswith(name))

    def _is_passing(self, memory: Memory) -> bool:
        """Whether it repeats what was on the agent's mind at the start, which may soon be over."""
        return memory.text in self._agent.persona.currently


_LISTS = {
    "background": "background",
    "whisper": "thoughts",
    "reflection": "thoughts",
    "note": "notes",
    "summary": "summaries",
    "conversation": "talks",
    "observation": "sightings",
}
"""Which of a `Person`'s lists each kind of memory goes into."""
