"""What an agent on a forum may know, and other forums that would have looked the same to it."""

from collections.abc import Callable
from random import Random

from townsfolk.sim.asks import Action
from townsfolk.sim.records import AskRecord
from townsfolk.sim.scripts import Actions
from townsfolk.sim.values import Value
from townsfolk.worlds.forum.actions import Comment, Message, NewPost, Visit
from townsfolk.worlds.forum.events import Joined
from townsfolk.worlds.forum.settings import ForumScenario
from townsfolk.worlds.secrets import Secrets


class ForumSecrets(Secrets[ForumScenario]):
    @classmethod
    def marked(cls, scenario: ForumScenario, mark: Callable[[str, str], str]) -> ForumScenario:
        return scenario.with_briefs(mark)

    def may_learn(self, reader: str, tick: int, origin: AskRecord, part: Value, field: str) -> bool:
        return reader == part.to if isinstance(part, Message) else isinstance(part, NewPost | Comment)

    def redeal(self, seat: str, until: int, rng: Random) -> tuple[ForumScenario, Actions]:
        """Others' briefs and messages change, and the posts that no feed of the seat's could have had."""
        asks, twist = self.transcript.asks, f" {'!?'[rng.randrange(2)] * 3}"
        joined = (told.event for told in self.transcript.events if isinstance(told.event, Joined))
        communities = next(each.communities for each in joined if each.name == seat)
        visits = [each.action for each in asks.values() if each.seat == seat and isinstance(each.action, Visit)]
        followed, searched = {name for each in visits for name in each.follow}, any(each.search for each in visits)

        def otherwise(name: str, action: Action) -> Action:
            if name == seat or not isinstance(action, Visit):
                return action
            hidden = [not (searched or name in followed or each.community in communities) for each in action.posts]
            posts = [
                each.model_copy(update={"words": each.words + twist * far})
                for each, far in zip(action.posts, hidden, strict=True)
            ]
            messages = [
                each.model_copy(update={"words": each.words + twist * (each.to != seat)}) for each in action.messages
            ]
            return action.model_copy(update={"posts": tuple(posts), "messages": tuple(messages)})

        scenario = self.scenario.with_briefs(lambda name, text: text + twist * (name != seat))
        return scenario, {cue: otherwise(record.seat, record.action) for cue, record in asks.items()}
