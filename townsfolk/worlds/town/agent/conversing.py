"""Taking turns in a conversation or a call, and going over it afterwards."""

from pydantic import Field

from townsfolk.agents import parts
from townsfolk.agents.agent import Agent
from townsfolk.agents.context import AskContext
from townsfolk.agents.parts import Part
from townsfolk.memory.stream import NOTABLE
from townsfolk.sim.asks import Action
from townsfolk.sim.events import Told
from townsfolk.sim.records import Memory
from townsfolk.text.names import places_in
from townsfolk.text.words import listed
from townsfolk.worlds.town import events
from townsfolk.worlds.town.actions import Floor, Noticed, Reaction, Speech
from townsfolk.worlds.town.agent.diary import Diary, diary_of, people_known
from townsfolk.worlds.town.agent.encounters import Speak, Summarise, Summary
from townsfolk.worlds.town.agent.planning import Planning
from townsfolk.worlds.town.agent.plans import Entry
from townsfolk.worlds.town.agent.senses import TELLING, states_at
from townsfolk.worlds.town.channels import CallEnded, is_call_line

_LINES_SHOWN = 24
_LINES_SUMMARISED = 80
_MOST_CITED = 3


class Conversing(Part):
    """Speaks for a resident. After a talk, one call gives its summary, the commitments, and a note on each person."""

    class State(parts.State):
        intents: dict[str, str] = Field(default_factory=dict)
        """Why the resident last went up to someone, by their name, until the next talk is over."""

    def begin(self, agent: Agent) -> None:
        self._lines: list[Memory] | None = None
        """Of the conversation that the resident is in."""
        self._last_talk: list[Memory] = []
        self._is_in_call = False
        self._was_call = False
        self._said: int | None = None
        """The number of the latest event, if it is a line of that conversation."""

    def observe(self, told: Told, agent: Agent) -> None:
        event = told.event
        is_joining = isinstance(event, events.Joined) and agent.name in (event.actor, *event.others)
        if (is_joining or is_call_line(event)) and self._lines is None:
            self._lines, self._is_in_call = [], not is_joining
        elif isinstance(event, events.Parted | CallEnded) and event.actor == agent.name:
            self._last_talk, self._lines, self._was_call = self._lines or [], None, isinstance(event, CallEnded)
        # One who is on the phone may overhear a talk in the room, which is no part of the call.
        is_line = is_call_line(event) if self._is_in_call else isinstance(event, events.Said)
        self._said = told.number if is_line else None

    def remembered(self, memory: Memory, agent: Agent) -> None:
        if self._lines is not None and memory.kind == "conversation" and memory.event == self._said:
            self._lines.append(memory)

    async def act(self, ctx: AskContext) -> Action | None:
        match ctx.turn.ask.about:
            case Floor() as floor:
                utterance = await ctx.require(await self._next_line(ctx, floor))
                return Speech(words=utterance.words, leaving=utterance.leaving)
            case Noticed(after_talk=True) as noticed:
                self.state.intents = {}
                return Reaction(replan=await self._go_over(ctx, noticed))
        return None

    async def _next_line(self, ctx: AskContext, floor: Floor) -> Speak:
        """From the speaker's own memory of the others, of the topic, and of what is on their mind."""
        agent, transcript = ctx.agent, (self._lines or [])[-_LINES_SHOWN:]
        intent = floor.purpose or " ".join(self.state.intents.get(name, "") for name in floor.company).strip()
        opening, k = transcript[0].number if transcript else len(agent.stream), ctx.settings.retrieved
        heard = [line.content for line in transcript if line.source != agent.name][-len(floor.company) :]
        topic = " ".join(heard) or f"{intent} {listed(floor.company)}"
        people = list(dict.fromkeys([*floor.company, *ctx.named_in([topic])]))
        summaries = (agent.index.people[name].summaries[-1:] for name in people[: len(floor.company) + 2])
        last_talks = ctx.reachable([number for latest in summaries for number in latest])
        earlier, half = [number for number in agent.index.heard if number < opening], k // 2 or 1
        is_first_line = all(line.source != agent.name for line in transcript)
        lately = ctx.latest(30 if is_first_line else 0, kinds=["observation"])
        own_doings = [memory for memory in lately if memory.text.startswith(agent.name)]
        context = ctx.context(
            # Or else the lines of one old talk would take every place.
            await ctx.recall(topic, k=half, kinds=["conversation"], among=range(opening), purpose="speech"),
            await ctx.recall(
                topic, k=half, kinds=[kind for kind in TELLING if kind != "conversation"], purpose="speech"
            ),
            ctx.uppermost(half, among=earlier),
            ctx.reachable(earlier[-2:] if is_first_line else ()),
            last_talks,
            own_doings[:4],
            await ctx.recall(topic, k=1, kinds=["background"], purpose="speech") if is_first_line else (),
            ctx.reachable([number for summary in last_talks[:1] for number in summary.cites]),
            await ctx.recall(topic, k=1, kinds=["observation"], purpose="speech"),
            people=people,
            places=[floor.situation.place],
        )
        states = states_at(agent, floor.situation.place, floor.situation.room)
        return Speak(
            context,
            floor.situation,
            floor.company,
            tuple(transcript),
            intent,
            floor.turns_left,
            states,
            floor.in_earshot,
            floor.by_phone,
        )

    async def _go_over(self, ctx: AskContext, noticed: Noticed) -> bool:
        """True if the steps that the resident has planned no longer hold."""
        agent, lines, planning = ctx.agent, self._last_talk[-_LINES_SUMMARISED:], ctx.agent.part(Planning)
        company = tuple(dict.fromkeys(name for line in lines for name in line.talkers if name != agent.name))
        if not any(agent.name in line.talkers for line in lines):
            return False
        said = " ".join(line.content for line in lines)
        beliefs = await ctx.recall(said, k=ctx.settings.retrieved // 2 or 1, kinds=["background"], purpose="summary")
        beliefs = [memory for memory in beliefs if memory.number not in agent.index.outdated]
        context = ctx.context(
            beliefs, people=[*company, *ctx.named_in([said])], places=places_in(said, tuple(agent.places))
        )
        people = people_known(ctx, lines, company)
        question = Summarise(context, people, diary_of(ctx), noticed.situation, company, tuple(lines), self._was_call)
        answer = await ctx.ask(question)
        summary, changes = _keep(ctx, question, answer) if answer else (None, [])
        if planning is None:
            return False
        planning.have_met(company, ctx.now, by_phone=self._was_call)
        changes = [(entry, memory) for entry, memory in changes if planning.covers(entry)]
        # A new entry calls for a change if the plan lacks it, and one that was struck out if the plan has it.
        is_due = any(planning.has_room_for(entry) != (entry.memory == memory.number) for entry, memory in changes)
        if answer and summary and (answer.replan or is_due):
            for memory in (summary, *(memory for _, memory in changes)):
                planning.reconsider(memory)
        return await planning.revise(ctx) or planning.relies_on(company, ctx.now)


def _keep(ctx: AskContext, question: Summarise, answer: Summary) -> tuple[Memory, list[tuple[Entry, Memory]]]:
    """Remember what a talk came to. Gives the summary, and any changes to the diary."""
    rated = list(zip(question.transcript, answer.ratings, strict=False))
    for line, rating in rated:
        ctx.rate(line, rating)
    cited = [line for line, rating in sorted(rated, key=lambda each: -each[1]) if rating >= NOTABLE][:_MOST_CITED]
    text = f"You talked with {listed(question.company)}{question.where}. {answer.summary}"
    summary = ctx.remember(text, "summary", cited, about=question.company, importance=max(answer.ratings, default=4))
    for each in answer.notes:
        ctx.remember(f"{each.person}: {each.note}", "note", [summary], about=[each.person], importance=3)
    for at, belief in enumerate(question.context.memories, 1):
        if at in answer.outdated:
            ctx.remember(f"That talk changed this, or some of it: {belief.text}", "correction", [belief], importance=2)
    diary = ctx.agent.part(Diary)
    return summary, diary.update(ctx, answer, question.diary, question.today, [summary]) if diary else []
