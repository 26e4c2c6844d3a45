"""A conversation as one speaker sees it: who is there, what has been said, and the voice to speak in."""

from townsfolk.agents.rules import phrases
from townsfolk.agents.rules.character import character_of, tie_to
from townsfolk.agents.rules.grammar import own_words
from townsfolk.agents.rules.news import News, all_news, news_in
from townsfolk.text.names import first_name
from townsfolk.text.words import terms
from townsfolk.worlds.town.agent.encounters import Speak
from townsfolk.worlds.town.agent.rules.reading import habits_of, is_duty


class Chat:
    def __init__(self, question: Speak) -> None:
        self.context = context = question.context
        self.company = question.company
        self.situation = question.situation
        self.lines = question.transcript
        self.me = context.persona.name
        self.you = question.company[0]
        """Who speaks next, and so whom a question is put to."""
        self.tie = tie_to(self.you, context)
        self.character = character_of(context.persona)
        self.rng = context.rng("speech", None)
        self.earlier = [
            memory
            for memory in context.memories
            if memory.kind == "conversation" and self.you in memory.talkers and self.me in memory.talkers
        ]
        self.news = all_news(context)
        self.here = next((place for place in context.places if place.name == self.situation.place), None)
        hour = context.now.hour
        self.daytime = "morning" if 3 <= hour < 12 else "afternoon" if 12 <= hour < 18 else "evening"

    @property
    def workplace(self) -> str | None:
        habits = habits_of(self.context.persona, self.context.places)
        return next((each.place for each in habits if is_duty(each)), None)

    def say(self, move: str, to: str | None = None, **blanks: str) -> str:
        you = first_name(to or self.you)
        return phrases.say(move, self.character.voice, self.rng, you=you, daytime=self.daytime, **blanks)

    def made(self, move: str, *, by: str | None = None, ever: bool = False) -> bool:
        """Whether a move was made in this conversation, or with `ever` in an earlier one that comes to mind."""
        lines = [*self.lines, *(self.earlier if ever else ())]
        return any(by in (None, m.source) and phrases.heard(move, m.content) is not None for m in lines)

    def aired(self, *, before: int | None = None) -> list[News]:
        """The news that these two have told each other, but for the lines from `before` on."""
        lines = [line for line in [*self.earlier, *self.lines] if before is None or line.number < before]
        return [news for line in lines for news in news_in(line, self.context)]

    def answer_to(self, question: str) -> News | None:
        """News that settles something that is wondered about."""
        plain = (news for news in [*self.news, *self.aired()] if not news.gathering)
        return next((news for news in plain if len(set(terms(question)) & set(terms(news.words))) >= 2), None)

    def own_work(self) -> str | None:
        if not self.character.pursuits:
            return None
        return self.say("tell_work", pursuit=own_words(self.rng.choice(self.character.pursuits)))
