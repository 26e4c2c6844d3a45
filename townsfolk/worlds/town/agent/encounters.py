"""The questions of meeting the world: how to react, what to say next, and what a talk came to."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from townsfolk.agents.questions import Question, Sentence, require_words
from townsfolk.llm.schemas import AnswerSchema
from townsfolk.sim.records import Memory
from townsfolk.sim.values import Line, Value
from townsfolk.text.names import first_name, places_in
from townsfolk.worlds.town.actions import Situation
from townsfolk.worlds.town.agent.plans import Arranging, Commitment, NamingPeople, PlannedStep


class Detour(PlannedStep):
    minutes: int = Field(ge=1, le=240)


class Decision(Value):
    thought: Line = Field(default="", max_length=1000)
    talk_to: str | None = None
    instead: Detour | None = None
    importance: int = Field(default=5, ge=1, le=10)
    replan: bool = False


class React(NamingPeople[Decision]):
    """Carry on, talk to someone, or do something else?"""

    purpose = "reaction"
    max_tokens = 300

    situation: Situation
    happened: tuple[Memory, ...]
    company: tuple[str, ...]
    """Those who can be talked to."""
    new: tuple[str, ...]
    talking_with: tuple[str, ...]
    people: tuple[str, ...]
    states: Mapping[str, str]

    @property
    def spots(self) -> tuple[str, ...]:
        """Those in this room and, by their whole addresses, in the first other place that has just come up."""
        here, places = self.situation, {place.name: place.spots for place in self.context.places}
        near = [spot for spot in places.get(here.place or "", ()) if spot.startswith(f"{here.room}: ")]
        named = places_in(" ".join(each.text for each in self.happened), tuple(places))
        others = [name for name in named if name != here.place][:1]
        return (*near, *(f"{name}: {spot}" for name in others for spot in places[name]))

    def form(self) -> AnswerSchema[Decision]:
        """The mere sight of someone is no cause to drop everything."""
        if not self.happened:
            return AnswerSchema(
                Decision, {"talk_to": (None, *self.company)}, omitted=("instead", "importance", "replan")
            )
        spots = self.spots + self.context.place_names
        return self.schema(Decision, self.people, {"talk_to": (None, *self.company), "spot": spots}, ("finishes",))

    def check(self, answer: Decision) -> Decision:
        if not self.happened:
            return Decision(thought=answer.thought, talk_to=answer.talk_to)
        if answer.instead:
            return answer.model_copy(update={"talk_to": None, "instead": answer.instead.as_attempt(self.context)})
        return answer


class Utterance(Value):
    words: Sentence
    leaving: bool = False


class Speak(Question[Utterance]):
    """What to say next."""

    purpose = "speech"
    max_tokens = 250

    situation: Situation
    company: tuple[str, ...]
    transcript: tuple[Memory, ...]
    intent: str
    turns_left: int
    states: Mapping[str, str]
    in_earshot: tuple[str, ...] = ()
    by_phone: bool = False

    def form(self) -> AnswerSchema[Utterance]:
        return AnswerSchema(Utterance)

    def check(self, answer: Utterance) -> Utterance:
        name = self.context.persona.name
        words = re.sub(rf"^(?:{re.escape(name)}|{re.escape(first_name(name))}):\s*", "", answer.words)
        require_words(words, "words")
        return Utterance(words=words, leaving=answer.leaving)


class Note(Value):
    person: str
    note: Line = Field(min_length=1, max_length=400)


class Summary(Value):
    summary: Line = Field(min_length=1, max_length=600)
    ratings: tuple[Annotated[int, Field(ge=1, le=10)], ...] = ()
    notes: tuple[Note, ...] = ()
    commitments: tuple[Commitment, ...] = Field(default=(), max_length=8)
    settled: tuple[int, ...] = ()
    """Positions in the diary, from 1, of what is over or called off."""
    currently: Line | None = Field(default=None, max_length=1000)
    outdated: tuple[int, ...] = ()
    """Positions in the question's memories, from 1, of what is no longer true."""
    replan: bool = False


class Summarise(Arranging[Summary]):
    """What did a conversation come to?"""

    purpose = "summary"
    max_tokens = 1000

    situation: Situation
    company: tuple[str, ...]
    transcript: tuple[Memory, ...]
    by_phone: bool = False

    @property
    def where(self) -> str:
        """To follow the word "conversation"."""
        return " on the phone" if self.by_phone else f" at {self.situation.place}" if self.situation.place else ""

    @property
    def others(self) -> tuple[str, ...]:
        """Those who were spoken of."""
        return tuple(each.name for each in self.context.people if each.name not in self.company)

    def form(self) -> AnswerSchema[Summary]:
        people = (*self.company, *self.others)
        longest = {"ratings": len(self.transcript), "notes": len(people), "outdated": len(self.context.memories)}
        return replace(self.arranging(Summary, {"person": people}), longest=longest | {"settled": len(self.diary)})

    def check(self, answer: Summary) -> Summary:
        require_words(answer.summary, "summary")
        return answer
