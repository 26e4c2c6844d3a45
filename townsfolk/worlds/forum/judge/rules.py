"""The forum's rule book: agents wake on a heartbeat, are shown a feed, and act on it within the rate limits."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice
from typing import TYPE_CHECKING, Literal

from townsfolk.judges.base import Judge, Metrics
from townsfolk.sim.asks import Ask, Think
from townsfolk.sim.events import NOBODY
from townsfolk.sim.processes import Process, Signal, Sleep
from townsfolk.text.names import lookup
from townsfolk.text.times import DAY_MINUTES
from townsfolk.text.words import fold, quoted
from townsfolk.worlds.forum import events
from townsfolk.worlds.forum.actions import Founding, NewPost, Standing, Visit, Vote
from townsfolk.worlds.forum.judge.index import distinct_terms
from townsfolk.worlds.forum.judge.pages import Account, Board, Entry, thread
from townsfolk.worlds.forum.metrics import measures
from townsfolk.worlds.forum.settings import ForumScenario, Planted
from townsfolk.worlds.forum.threads import NUDGES, Item

if TYPE_CHECKING:
    from townsfolk.sim.engine import Simulation

_MOST_FOUND = 8
# These bound an ask: the latest names that it lists, and those that it takes.
_MOST_LISTED, _MOST_OFFERED = 20, 60


class ForumJudge(Judge[ForumScenario]):
    def __init__(self, simulation: "Simulation", settings: ForumScenario) -> None:
        super().__init__(simulation, settings)
        self.board = Board()
        self.accounts = self.board.accounts
        first, *rest = settings.communities
        for name in settings.cast:
            communities = first, *self.rng("join", name).sample(rest, min(settings.joined, len(rest)))
            own = settings.persona_of(name)
            interests = Counter(distinct_terms(f"{own.about} {own.currently}"))
            self.accounts[name] = Account(name, dict.fromkeys(communities), interests)
        for name, followed in settings.follow_graph().items():
            for whom in followed:
                self.accounts[name].follows[whom] = self.accounts[whom].followers[name] = None

    @property
    def day(self) -> int:
        return self.now // DAY_MINUTES

    def run(self) -> Process:
        for planted in self.settings.posts:
            self.start(self.plant(planted))
        for name, me in self.accounts.items():
            self.tell(events.Joined(name=name, communities=tuple(me.communities), follows=tuple(me.follows)), to=name)
            self.start(self.live(me))
        yield Signal()

    def metrics(self) -> Metrics:
        return measures(self.board.items, herding=self.settings.herding)

    def live(self, me: Account) -> Process:
        """An agent's whole life: a visit at each heartbeat, and a Think ask after the first visit of each day."""
        thought_on, last = 0, Visit()
        yield Sleep(self.rng("wake", me.name).randrange(self.settings.heartbeat_minutes))
        while True:
            shown = self.show(me, "feed", self.board.feed(me, self.settings.feed, self.rng("feed", me.name)))
            # What the last step of a visit opens or searches for comes with the next feed.
            for steps_left in reversed(range(self.settings.steps)):
                shown |= self.look_up(me, last)
                last = yield from self.ask(me.name, self.visit_ask(me, shown, steps_left))
                self.carry_out(me, last, shown)
                if not (last.open or last.search):
                    break
            if self.day > thought_on:
                thought_on = self.day
                yield from self.ask(me.name, Ask(Think))
            yield Sleep(round(self.settings.heartbeat_minutes * self.rng("wake", me.name).uniform(0.5, 1.5)))

    def look_up(self, me: Account, visit: Visit) -> dict[int, Item]:
        shown: dict[int, Item] = {}
        if visit.search:
            me.interests.update(distinct_terms(visit.search))
            found, count = self.board.index.search(visit.search, _MOST_FOUND)
            shown |= self.show(me, "search", [Entry(it, "search") for it in found], visit.search, count - len(found))
        if visit.open > len(me.items):
            self.refuse(me, f"You have come across no item {visit.open}, so nothing was opened.")
            self.show(me, "thread", (), str(visit.open))
        elif visit.open:
            entries, left_out = thread(me, me.items[visit.open - 1])
            shown |= self.show(me, "thread", entries, str(visit.open), left_out)
        return shown

    def show(
        self,
        me: Account,
        page: Literal["feed", "thread", "search"],
        entries: Iterable[Entry],
        asked: str = "",
        left_out: int = 0,
    ) -> dict[int, Item]:
        """Tell an agent a page, and return its items by the agent's numbers for them."""
        distinct: dict[Item, Entry] = {}
        for entry in entries:
            charter = self.board.charters.get(entry.item.community)
            if charter and charter is not entry.item and charter not in me.numbers:
                distinct.setdefault(charter, Entry(charter, "charter"))
            distinct.setdefault(entry.item, entry)
        self.tell(events.Browsed(name=me.name, page=page, asked=asked, left_out=left_out), to=me.name)
        me.sources |= {item: reposter for item, _, reposter in distinct.values() if reposter and item not in me.numbers}
        shown = {me.number(item): item for item in distinct}
        for item, why, reposter in distinct.values():
            if item.is_charter:
                me.heard_of[item.community] = None
            me.meet(item.author)
            event = events.Shown(
                actor=reposter or item.author,
                original_author=item.author if reposter else None,
                item=me.numbers[item],
                community=item.community,
                depth=item.depth,
                score=item.score,
                why=why,
                words=item.words,
                answers=item.parent.author if item.parent else None,
                parent=me.numbers.get(item.parent) if item.parent else None,
                is_charter=item.is_charter,
                comments=len(item.thread),
                minutes_old=self.now - item.tick,
                unread=len(item.thread) - me.read[item],
                vote=me.votes.get(item, 0),
            )
            self.tell(event, to=me.name)
        return shown

    def visit_ask(self, me: Account, shown: dict[int, Item], steps_left: int) -> Ask[Visit]:
        standing = Standing(
            communities=tuple(me.communities),
            founded=tuple((it.community, self.board.members[it.community]) for it in me.charters[-_MOST_LISTED:]),
            follows=_latest(me.follows),
            followers=_latest(me.followers),
            follow_count=len(me.follows),
            follower_count=len(me.followers),
            minutes_to_post=self.minutes_to_post(me),
            comments_left=max(self.settings.comments_a_day - me.comments[self.day], 0),
            may_found=self.may_found(me),
            steps_left=steps_left,
        )
        authors = (item.author for item in shown.values())
        met = chain(authors, islice(reversed(me.people), _MOST_OFFERED), standing.follows, standing.followers)
        heard_of = chain((item.community for item in shown.values()), islice(reversed(me.heard_of), _MOST_OFFERED))
        communities = list(dict.fromkeys([*me.communities, *self.settings.communities, *heard_of]))
        # Every field needs an option, so where there is none, one that comes to nothing stands in.
        others, items = [each for each in dict.fromkeys(met) if each != me.name] or [me.name], list(shown) or [0]
        options = dict.fromkeys(["item", "repost"], items) | dict.fromkeys(["to", "follow", "unfollow"], others)
        options |= dict.fromkeys(["community", "join", "leave"], communities)
        return Ask(Visit, ticks=1, about=standing, fallback=Visit(), **options)

    def carry_out(self, me: Account, visit: Visit, shown: dict[int, Item]) -> None:
        for founding in visit.found:
            self.found(me, founding)
        for post in visit.posts:
            if post.words:
                self.post(me, post)
        for comment in visit.comments:
            if comment.words and comment.item in shown:
                self.comment(me, comment.words, shown[comment.item])
        self.apply_votes(me, visit.votes, shown)
        for number in filter(shown.__contains__, visit.repost):
            self.repost(me, shown[number])
        for community in (*visit.join, *visit.leave):
            self.subscribe(me, community, stops=community in visit.leave)
        for whom in (*visit.follow, *visit.unfollow):
            self.follow(me, self.accounts[whom], stops=whom in visit.unfollow)
        for message in (each for each in visit.messages if each.words and each.to != me.name):
            me.meet(message.to)
            self.accounts[message.to].meet(me.name)
            self.tell(events.Messaged(actor=me.name, to=message.to, words=message.words), to=[me.name, message.to])

    def minutes_to_post(self, me: Account) -> int:
        return 0 if me.posted_at is None else max(me.posted_at + self.settings.post_gap_minutes - self.now, 0)

    def may_found(self, me: Account) -> bool:
        return not me.charters or me.charters[-1].tick // DAY_MINUTES < self.day

    def found(self, me: Account, founding: Founding) -> None:
        """A charter is its community's first post. The forum's first community lists it too, so that it is seen."""
        names = {fold(each): each for each in (*self.settings.communities, *self.board.charters)}
        if taken := names.get(fold(founding.name)):
            me.heard_of[taken] = None
            self.refuse(me, f"There is a community {quoted(taken)} already, so yours was not founded. You can join it.")
        elif not self.may_found(me):
            self.tell(events.Limited(name=me.name, what="new community"), to=me.name)
        else:
            charter = self.write(me, founding.name, founding.words, is_charter=True)
            self.board.charters[founding.name] = charter
            self.board.posts[self.settings.communities[0]].append(charter)
            me.charters.append(charter)
            me.communities[founding.name] = me.heard_of[founding.name] = None
            self.board.members[founding.name] = 1

    def post(self, me: Account, post: NewPost) -> None:
        if self.minutes_to_post(me):
            self.tell(events.Limited(name=me.name, what="post"), to=me.name)
        else:
            me.posted_at = self.now
            self.subscribe(me, post.community, stops=False)
            self.write(me, post.community, post.words)

    def comment(self, me: Account, words: str, parent: Item) -> None:
        if me.comments[self.day] >= self.settings.comments_a_day:
            self.tell(events.Limited(name=me.name, what="comment"), to=me.name)
        else:
            me.comments[self.day] += 1
            self.write(me, parent.community, words, parent)

    def write(
        self,
        me: Account,
        community: str,
        words: str,
        parent: Item | None = None,
        *,
        is_charter: bool = False,
        reason: str = "",
    ) -> Item:
        board, purpose = self.board, "nudge a charter" if is_charter else "nudge"
        nudge = self.rng(purpose, me.name).choice(list(NUDGES)) if self.settings.herding and not parent else None
        item = Item(len(board.items), self.now, me.name, community, words, parent, nudge, is_charter)
        board.items.append(item)
        board.index.add(item)
        me.interests.update(board.index.terms[item])
        if parent is None:
            board.posts[community].append(item)
            me.shared.append(item)
        elif parent.author != me.name:
            self.accounts[parent.author].replies.append(item)
        me.threads.add(item.root)
        answers = parent.author if parent else None
        what = f"answer to {answers} in" if answers else "charter of" if is_charter else "post in"
        wrote = events.Wrote(
            actor=me.name,
            community=community,
            words=words,
            answers=answers,
            item=me.number(item),
            founds=is_charter,
            reason=reason,
            channel=f"{what} {community}",
        )
        self.tell(wrote, to=me.name)
        self.tell(events.Filed(id=item.id, parent=parent.id if parent else None, nudge=nudge), to=NOBODY)
        return item

    def repost(self, me: Account, item: Item) -> None:
        if item.author == me.name or me.name in item.reposts:
            self.refuse(me, f"Item {me.numbers[item]} was not reposted: it is your own, or you have reposted it.")
            return
        item.add_repost(me.name, source := me.sources.get(item, item.author))
        me.shared.append(item)
        me.interests.update(self.board.index.terms[item])
        self.tell(
            events.Reposted(actor=me.name, item=me.numbers[item], author=item.author, words=item.words), to=me.name
        )
        self.tell(events.Spread(name=me.name, id=item.id, source=source), to=NOBODY)

    def apply_votes(self, me: Account, votes: tuple[Vote, ...], shown: dict[int, Item]) -> None:
        """Count an agent's votes. It has one for each item, which it can change, and none on its own items."""
        changed = {}
        for vote in votes:
            item, value = shown.get(vote.item), 1 if vote.up else -1
            if item and item.author != me.name and me.votes.get(item) != value:
                item.score += value - me.votes.get(item, 0)
                me.votes[item], changed[item] = value, vote
                me.interests.update(self.board.index.terms[item] if vote.up else ())
        if changed:
            self.tell(events.Voted(name=me.name, votes=tuple((it.item, it.up) for it in changed.values())), to=me.name)
            self.tell(events.Counted(voter=me.name, votes=tuple((it.id, it.score) for it in changed)), to=NOBODY)

    def subscribe(self, me: Account, community: str, *, stops: bool) -> None:
        if stops == (community in me.communities):
            _toggle(me.communities, community)
            self.board.members[community] += -1 if stops else 1
            self.tell(events.Subscribed(actor=me.name, community=community, stops=stops), to=me.name)

    def follow(self, me: Account, other: Account, *, stops: bool) -> None:
        if other is not me and stops == (other.name in me.follows):
            _toggle(me.follows, other.name)
            _toggle(other.followers, me.name)
            self.tell(events.Followed(actor=me.name, whom=other.name, stops=stops), to=me.name)

    def refuse(self, me: Account, why: str) -> None:
        self.tell(events.Refused(name=me.name, why=why), to=me.name)

    def plant(self, planted: Planted) -> Process:
        yield Sleep(self.clock.parse(planted.at))
        author = self.accounts[self.settings.author(planted.by)]
        community = lookup("community", planted.community, self.settings.communities)
        self.write(author, community, planted.words, reason=planted.reason)


def _latest(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(names)[-_MOST_LISTED:]


def _toggle(members: dict[str, None], name: str) -> None:
    if name in members:
        del members[name]
    else:
        members[name] = None
