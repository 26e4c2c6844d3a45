"""The rule mind's turn in a conversation: answer what was said, then bring something up or take leave."""

from collections.abc import Iterator

from townsfolk.agents.encounters import Speak, Utterance
from townsfolk.agents.rules import chances, phrases
from townsfolk.agents.rules.character import character_of, tie_to
from townsfolk.agents.rules.days import obstacle
from townsfolk.agents.rules.grammar import own_words, to_listener, with_article
from townsfolk.agents.rules.lexicon import groups_in, kinds_of, place_in
from townsfolk.agents.rules.news import Gathering, News, all_news, news_in
from townsfolk.agents.speech import words_of
from townsfolk.sim.records import Memory
from townsfolk.text.names import first_name
from townsfolk.text.times import MONTHS, spoken_date, spoken_time
from townsfolk.text.words import FUNCTION_WORDS, terms

_REMARKS = ("remark_eatery", "remark_pub", "remark_park", "remark_shop", "remark_home")
_STOCK_REPLIES = {
    "follow_up": "tell_progress",
    "tell_work": "admire_work",
    "tell_fondness": "agree",
    "gossip": "note_gossip",
    "accept": "welcome_yes",
    **dict.fromkeys(("decline_busy", "decline_asleep", "decline_unwilling"), "regret_no"),
    **dict.fromkeys(_REMARKS, "note_remark"),
}
_LONGEST_TALK = 10
"""Lines. The transcript that a speaker is shown goes back no further."""


def speak(question: Speak) -> Utterance:
    return _Turn(question).take()


def describe(gathering: Gathering, today_ordinal: int) -> str:
    """`a concert at the hall tomorrow, May 13, from 6 pm to 8 pm`."""
    day = gathering.start.date()
    days = {0: "today", 1: f"tomorrow, {MONTHS[day.month - 1]} {day.day},"}
    when = days.get(day.toordinal() - today_ordinal, f"on {spoken_date(day)},")
    hours = f"at {spoken_time(gathering.start)}"
    if gathering.end:
        hours = f"from {spoken_time(gathering.start)} to {spoken_time(gathering.end)}"
    room = f"in the {gathering.room} " if gathering.room else ""
    return f"{with_article(gathering.title)} {room}at {gathering.place} {when} {hours}"


class _Turn:
    def __init__(self, question: Speak) -> None:
        self.question = question
        self.context = context = question.context
        self.me = context.persona.name
        self.character = character_of(context.persona)
        self.rng = context.rng("speech", None)
        self.lines = question.transcript
        self.last = self.lines[-1] if self.lines and self.lines[-1].source != self.me else None
        self.you = (
            self.last.source if self.last and self.last.source in question.company else question.company[0]
        )
        self.tie = tie_to(self.you, context)
        self.earlier = [m for m in context.memories if m.kind == "conversation" and self._shared(m)]
        self.news = all_news(context)

    def take(self) -> Utterance:
        heard = words_of(self.last) if self.last else ""
        if phrases.heard("part", heard) is not None and len(self.question.company) == 1:
            return Utterance(words=self._say("part_back"), leaving=True)
        said = [*self._greeting(heard), *self._answer(heard)]
        news = next(self._news_to_tell(), None)
        patience = 2 if self.tie == "hostile" else round(3 + 6 * self.character.sociability)
        over = self.question.turns_left <= 2 or len(self.lines) >= _LONGEST_TALK
        # A long answer is a turn in itself, and leaves the other something to respond to.
        if not over and len(" ".join(said)) > 90:
            return Utterance(words=" ".join(said))
        topic = news if news and (self.lines or self.tie != "stranger") else None
        if not topic and (news or len(self.lines) < patience):
            topic = next(self._small_talk(), None) if self.lines or self.tie != "stranger" else ""
        if over or topic is None:
            return Utterance(
                words=" ".join([*said, self._say("part")]), leaving=len(self.question.company) > 1
            )
        return Utterance(words=" ".join([*said, topic]))

    def _say(self, move: str, **blanks: str) -> str:
        hour = self.context.now.hour
        daytime = "morning" if 3 <= hour < 12 else "afternoon" if 12 <= hour < 18 else "evening"
        usual = {"you": first_name(str(self.you)), "daytime": daytime}
        return phrases.say(move, self.character.voice, self.rng, **usual, **blanks)

    def _shared(self, memory: Memory) -> bool:
        heading = memory.text.partition(': "')[0]
        return str(self.you) in heading and self.me in heading

    def _made(self, move: str, *, by: str | None = None, ever: bool = False) -> bool:
        lines = [*self.lines, *(self.earlier if ever else ())]
        return any(by in (None, m.source) and phrases.heard(move, words_of(m)) is not None for m in lines)

    def _greeting(self, heard: str) -> Iterator[str]:
        if any(line.source == self.me for line in self.lines) or len(self.lines) >= _LONGEST_TALK:
            return
        trade = f", {own_words(self.character.trade)}" if self.character.trade else ""
        today = any(self.context.clock.when(m.tick).date() == self.context.now.date() for m in self.earlier)
        if len(self.question.company) > 1:
            yield self._say("join") if not self.lines else self._say("greet_back")
        elif phrases.heard("introduce", heard) is not None and self.tie in ("stranger", "known"):
            yield self._say("introduce_back", me=self.me + trade)
        elif self.tie == "stranger" and not self.lines:
            yield self._say("introduce", me=self.me + trade)
        elif self.tie == "family":
            yield from [self._say("greet_family")] * (not self.lines)
        elif self.tie == "hostile":
            yield self._say("greet_coldly")
        else:
            yield self._say("greet_back" if self.lines else "greet_again" if today else "greet")

    def _answer(self, heard: str) -> Iterator[str]:
        if self.last is None:
            return
        if news := news_in(self.last, self.context):
            yield from self._take_news(news[0], heard)
        elif (wondered := phrases.heard("wonder", heard)) is not None:
            wanted = set(terms(wondered.get("question", heard)))
            known = [each for each in self.news if len(wanted.intersection(terms(each.words))) >= 2]
            yield (
                self._tell("answer_with_news", known[0])
                if known and not known[0].gathering
                else self._say("no_idea")
            )
        elif phrases.heard("ask_day", heard) is not None:
            yield self._say("tell_day", doing=own_words(self.question.situation.activity or "out for a walk"))
        elif phrases.heard("ask_work", heard) is not None:
            yield self._own_work() or self._say("tell_no_work")
        elif asked := phrases.heard("ask_after", heard):
            known_to_me = tie_to(
                next(iter(self.context.roster.named_in(asked["person"])), None), self.context
            )
            well = known_to_me in ("family", "close", "known")
            yield self._say("speak_well" if well else "speak_little", person=asked["person"])
        elif move := next((m for m in _STOCK_REPLIES if phrases.heard(m, heard) is not None), None):
            yield self._say(_STOCK_REPLIES[move])
        elif heard.endswith("?") and len(self.lines) > 1 and phrases.heard("join", heard) is None:
            yield self._say("vague")

    def _take_news(self, news: News, heard: str) -> Iterator[str]:
        known = any(news.same_as(each) for each in self.news)
        if news.gathering and news.gathering.host == self.me:
            yield self._say("own_gathering")
        elif news.gathering:
            yield from [self._say("known_already")] * known
            reason = obstacle(news.gathering, self.context)
            yield self._say(f"decline_{reason}" if reason else "accept")
        elif known:
            yield self._say("known_already")
        elif {"fire", "trouble"}.intersection(groups_in("things", news.words)):
            yield self._say("alarm")
        else:
            yield self._say("wish_luck" if news.words.startswith(str(self.you)) else "surprise")

    def _news_to_tell(self) -> Iterator[str]:
        aired = [news for line in [*self.lines, *self.earlier] for news in news_in(line, self.context)]
        for news in sorted(self.news, key=lambda news: news.source is not None):
            host = news.gathering.host if news.gathering else None
            theirs = {news.source, host, *self.context.roster.named_in(news.words)[:1]} & {
                *self.question.company
            }
            started = news.gathering is not None and news.gathering.start <= self.context.now
            if theirs or started or self.tie == "hostile" or any(news.same_as(each) for each in aired):
                continue
            own = host == self.me or news.source is None
            # One draw for the whole conversation, or a long talk would tell everything.
            draw = self.context.rng(f"tell {self.you} {news.words}", self.context.now.toordinal()).random()
            if own or draw < chances.passing_on(self.character.sociability, self.tie):
                yield self._tell(
                    "own_news" if own and "I" in news.words.replace("'", " ").split() else "relay_news", news
                )

    def _tell(self, move: str, news: News) -> str:
        if gathering := news.gathering:
            move = (
                "invite"
                if gathering.host == self.me
                else "relay_gathering"
                if gathering.host
                else "mention_gathering"
            )
            return self._say(
                move, host=gathering.host or "", gathering=describe(gathering, self.context.now.toordinal())
            )
        common = news.words.split()[0].lower() in FUNCTION_WORDS - {"i"}
        inline = news.words[0].lower() + news.words[1:] if common else news.words
        return self._say(
            move, news=news.words, news_inline=inline, source=first_name(news.source or "Someone")
        )

    def _own_work(self) -> str | None:
        if not self.character.pursuits:
            return None
        return self._say("tell_work", pursuit=own_words(self.rng.choice(self.character.pursuits)))

    def _small_talk(self) -> Iterator[str]:
        """Things to bring up that have not come up yet, likeliest first."""
        if len(self.lines) <= 1 and not self._made("ask_day") and self.rng.random() < 0.7:
            yield self._say("ask_day")
        topics = [*self._about_you(), *self._about_me(), *self._about_here()]
        yield from self.rng.sample(topics, len(topics))

    def _about_you(self) -> Iterator[str]:
        told = (phrases.heard("tell_work", words_of(m)) for m in self.earlier if m.source == self.you)
        if self._made("follow_up", by=self.me) or self._made("tell_work", by=self.you):
            return
        if work := next(filter(None, told), None):
            yield from [self._say("follow_up", pursuit=to_listener(work["pursuit"]))] * 3
        elif self.tie != "family" and not self._made("ask_work", by=self.me, ever=True):
            yield from [self._say("ask_work")] * 2

    def _about_me(self) -> Iterator[str]:
        if not self._made("tell_work", by=self.me, ever=True) and (work := self._own_work()):
            yield work
        if self.character.fondnesses and self.tie != "family" and not self._made("tell_fondness", ever=True):
            yield self._say("tell_fondness", fondness=own_words(self.rng.choice(self.character.fondnesses)))
        for curiosity in self.character.curiosities:
            answered = any(
                len(set(terms(curiosity)).intersection(terms(each.words))) >= 2 for each in self.news
            )
            if not answered and not self._made("wonder", ever=True):
                yield from [self._say("wonder", question=curiosity)] * 3

    def _about_here(self) -> Iterator[str]:
        context, present = self.context, {self.me, *self.question.company}
        here = next((place for place in context.places if place.name == self.question.situation.place), None)
        kinds = ("home",) if here and here.name == context.persona.home else kinds_of(here) if here else ()
        if (
            kinds
            and phrases.has_move(f"remark_{kinds[0]}")
            and not any(self._made(m, ever=True) for m in _REMARKS)
        ):
            yield self._say(f"remark_{kinds[0]}")
        for memory in context.memories:
            others = [name for name in context.roster.named_in(memory.text) if name not in present]
            if memory.kind == "observation" and others and not self._made("gossip"):
                place, today = place_in(memory.text, context.places), context.clock.when(memory.tick).date()
                if place and not place.residence and place != here and today == context.now.date():
                    yield self._say("gossip", person=others[0], place=place.name)
        for person in context.people:
            mutual = [n for note in person.notes for n in context.roster.named_in(note) if n not in present]
            if person.name == self.you and mutual and not self._made("ask_after", ever=True):
                yield self._say("ask_after", person=first_name(mutual[0]))
