"""A resident as the member of channels: what to write, and to whom."""

from collections import defaultdict
from dataclasses import replace
from datetime import date
from typing import Any

from townsfolk.agents.agent import Agent
from townsfolk.agents.answering import Deciding, reasoned
from townsfolk.agents.context import AskContext
from townsfolk.agents.parts import Part
from townsfolk.agents.rules import phrases
from townsfolk.agents.rules.character import character_of, tie_to
from townsfolk.agents.rules.mind import Rules
from townsfolk.agents.rules.news import News, all_news, describe, news_in
from townsfolk.llm.replies import Unusable
from townsfolk.llm.schemas import AnswerSchema
from townsfolk.sim.asks import Action
from townsfolk.sim.events import Told
from townsfolk.sim.records import Memory
from townsfolk.text.names import first_name
from townsfolk.worlds.town.agent.planning import Planning
from townsfolk.worlds.town.agent.rules import chances
from townsfolk.worlds.town.agent.rules.days import obstacle
from townsfolk.worlds.town.agent.senses import TELLING
from townsfolk.worlds.town.channels import ONE_TO_ONE, ChannelTurn, Message, MessageSent, is_call_line

_THREAD = 12
"""The latest messages of a channel that a member is shown."""
_CONTACTS = 20


class Write(Deciding[tuple[Memory, ...]]):
    """Do you write anything? The notes are the channel's latest messages."""

    purpose = "message"
    max_tokens = 400

    contacts: tuple[str, ...]

    def form(self) -> AnswerSchema[Any]:
        return AnswerSchema(reasoned(Message), {"to": (None, *self.contacts)})

    def check(self, answer: Any) -> Any:
        if answer.words and self.contacts and not answer.to:
            raise Unusable('"to" must name whom the words are for')
        return answer


class Messaging(Part):
    def begin(self, agent: Agent) -> None:
        self._threads: defaultdict[str, list[int]] = defaultdict(list)
        """The numbers of the memories of each channel's messages."""
        self._sent: list[int] = []
        """Those of the resident's own, in any channel."""
        self._channels: dict[int, str] = {}
        """By the number of a message's event."""

    def observe(self, told: Told, agent: Agent) -> None:
        if isinstance(told.event, MessageSent) and not is_call_line(told.event):
            self._channels[told.number] = told.event.channel

    def remembered(self, memory: Memory, agent: Agent) -> None:
        if memory.event in self._channels:
            thread = self._threads[self._channels.pop(memory.event)]
            if memory.source == agent.name:
                self._sent.append(memory.number)
                if planning := agent.part(Planning):  # It may hold a promise, which needs what it answers.
                    earlier = (agent.stream[number] for number in thread[-_THREAD:])
                    answered = [each for each in earlier if not memory.to or each.source in memory.to][-1:]
                    for each in (*answered, memory):
                        planning.reconsider(each)
            thread.append(memory.number)

    async def act(self, ctx: AskContext) -> Action | None:
        agent, ask = ctx.agent, ctx.turn.ask
        if not isinstance(turn := ask.about, ChannelTurn):
            return None
        thread = ctx.reachable(self._threads[turn.channel][-_THREAD:])
        # Those of whom the resident last heard come first.
        people = agent.index.people
        latest = {
            name: max([*each.background[-1:], *each.thoughts[-1:], *each.talks[-1:], -1])
            for name, each in people.items()
        }
        contacts = sorted((str(name) for name in ask.options["to"] if name), key=lambda name: -latest.get(name, -1))
        topic = thread[-1].content if thread else agent.persona.currently or turn.channel
        recalled = [
            *ctx.uppermost(5, among=agent.index.heard),
            *ctx.latest(6, kinds=["conversation"]),
            *ctx.latest(2, kinds=["observation"]),
            *ctx.latest(3, kinds=["summary"]),
            *ctx.reachable(self._sent[-6:]),
            *await ctx.recall(topic, kinds=TELLING, purpose="message"),
        ]
        named = [*contacts, *(line.source for line in reversed(thread) if line.source)]
        context = ctx.context((memory for memory in recalled if memory not in thread), people=named)
        answer = await ctx.require(Write(context, ask, tuple(thread), tuple(contacts[:_CONTACTS])))
        return Message(to=answer.to, words=answer.words)


def write(question: Write) -> Message:
    """On rules: answer news that has just come, or else pass on some that the reader has not had."""
    context, turn, thread = question.context, question.about, question.notes
    me, known = context.persona.name, replace(context, memories=(*context.memories, *thread))
    last = thread[-1] if thread else None
    if last and me in last.to and (heard := news_in(last, context)):
        reason = heard[0].gathering and obstacle(heard[0].gathering, context)
        move = f"decline_{reason}" if reason else "accept" if heard[0].gathering else "surprise"
        return Message(to=last.source, words=_say(question, move, last.source))
    near = [person.name for person in context.people if person.name in question.contacts]
    for reader in question.rng("reader").sample(near, len(near)) if turn.medium in ONE_TO_ONE else [None]:
        shared = [line for line in known.memories if reader in line.talkers] if reader else thread
        aired = [news for line in shared for news in news_in(line, known)]
        for news in all_news(known):
            if not any(map(news.same_as, aired)) and _is_worth_telling(news, reader, question):
                return Message(to=reader, words=_tell(news, reader, question))
    return Message()


def _is_worth_telling(news: News, reader: str | None, question: Write) -> bool:
    """One's own news is, to all but strangers and enemies. That of others is passed on by chance, as in talk."""
    context, gathering = question.context, news.gathering
    tie = tie_to(reader, context) if reader else "known"
    theirs = {news.source, gathering and gathering.host, *context.roster.named_in(news.words)[:1]}
    if (
        tie in ("stranger", "hostile")
        or (reader and reader in theirs)
        or (gathering and gathering.start <= context.now)
    ):
        return False
    draw = context.rng(f"write {reader} {news.words} {context.now.date()}", 0).random()
    return news.source is None or draw < chances.passing_on(character_of(context.persona).sociability, tie)


def _tell(news: News, reader: str | None, question: Write) -> str:
    if gathering := news.gathering:
        is_own = gathering.host == question.context.persona.name
        move = "invite" if is_own else "relay_gathering" if gathering.host else "mention_gathering"
        # A message may be read on another day, so it gives the date in full.
        return _say(question, move, reader, host=gathering.host or "", gathering=describe(gathering, date.min))
    return _say(question, "own_news", reader, news=news.words)


def _say(question: Write, move: str, reader: str | None, **blanks: str) -> str:
    voice = character_of(question.context.persona).voice
    return phrases.say(move, voice, question.rng(), you=first_name(reader or "everyone"), **blanks)


RULES: Rules = {Write: write}
