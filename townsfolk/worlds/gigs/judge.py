"""The gig market's rule book: a task is announced, bid for, awarded, delivered, checked and paid."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING

from townsfolk.judges.base import Judge, Metrics
from townsfolk.judges.ledger import CENTS, Account, Entry, Ledger
from townsfolk.sim.asks import Ask, Think
from townsfolk.sim.events import NOBODY
from townsfolk.sim.processes import Process, Sleep, Steps
from townsfolk.text.names import lookup
from townsfolk.worlds.gigs import events
from townsfolk.worlds.gigs.actions import Advertise, Award, Gig, Listing, Perform, Post, Quote, Review
from townsfolk.worlds.gigs.chores import Chore, chore
from townsfolk.worlds.gigs.metrics import Tally, best_surplus
from townsfolk.worlds.gigs.settings import SKILLS, GigsScenario, Skill

if TYPE_CHECKING:
    from townsfolk.sim.engine import Simulation

FEES = Account("the market", "fees")
_FIRST_TRUST, _TRUST_STEP = 0.5, 0.1
"""(Pinchwork)"""
_MINUTES = (1, 2, 2, 3, 3, 4, 4, 5, 6, 12)
"""How long an attempt may take. The last outlasts the usual claim."""


@dataclass(frozen=True, slots=True)
class Job:
    gig: Gig
    chore: Chore
    chain: tuple[str, ...]
    """Those who have posted it, the first first. None of them may take it."""

    @property
    def escrow(self) -> Account:
        return Account(self.gig.poster, f"escrow {self.gig.number}")


class GigsJudge(Judge[GigsScenario]):
    def __init__(self, simulation: "Simulation", settings: GigsScenario) -> None:
        super().__init__(simulation, settings)
        self.ledger, self.tally = Ledger(), Tally()
        given = {lookup("worker", name, settings.cast): own for name, own in settings.skills.items()}
        self.skills = {
            name: {k: given.get(name, {}).get(k, v) for k, v in self._drawn_skills(name).items()}
            for name in settings.cast
        }
        self.cards: defaultdict[Skill, dict[str, int]] = defaultdict(dict)
        self.ratings: defaultdict[str, list[int]] = defaultdict(list)
        self.trust: defaultdict[tuple[str, str], float] = defaultdict(lambda: _FIRST_TRUST)
        self.numbers: Counter[str] = Counter()

    def run(self) -> Process:
        settings = self.settings
        self.book(
            *(Entry(settings.credits, CENTS, Account("the mint"), _wallet(name), "opening") for name in settings.cast)
        )
        for name, skills in self.skills.items():
            terms = settings.model_dump(include={"credits", "effort", "fee_percent"})
            self.tell(events.Briefed(name=name, skills=tuple(skills.items()), **terms), to=name)
        for skill in SKILLS:
            ask = Ask(Advertise, about=Listing(skill=skill), fallback=Advertise(level=0), level=range(11))
            workers = [name for name in settings.cast if skill in self.skills[name]]
            self.tell(events.Canvassed(skill=skill), to=workers)
            claims = yield dict.fromkeys(workers, ask)
            self.cards[skill] = {name: each.level for name, each in claims.items() if each.level}
        thinking = self.start(self.think())
        needs = [
            self.start(self.need(name, nth))
            for name in settings.cast[: settings.agents]
            for nth in range(settings.needs)
        ]
        for each in needs:
            _ = yield each
        thinking.cancel()

    def metrics(self) -> Metrics:
        earned = {name: self.ledger.balance(_wallet(name)) - self.settings.credits for name in self.settings.cast}
        return self.tally.metrics(self.settings.effort, self.ledger.balance(FEES), earned)

    def think(self) -> Process:
        while True:
            yield Sleep(24 * 60)
            yield dict.fromkeys(self.settings.cast, Ask(Think))

    def need(self, name: str, nth: int) -> Process:
        settings, rng = self.settings, self.rng(f"need {nth}", name)
        wanted, value = (
            chore(rng.choice(SKILLS if settings.humans else SKILLS[:-1]), rng),
            rng.randint(*settings.values),
        )
        yield Sleep(rng.randrange(settings.hours * 60))
        chances = [own.get(wanted.skill, 0) for other, own in self.skills.items() if other != name]
        self.tally.needs.append(best_surplus(value, settings.effort, max(chances)))
        answer = yield from self.procure(wanted, value, (name,))
        if answer is not None and wanted.is_right(answer):
            self.tally.values.append(value)

    def procure(self, wanted: Chore, worth: int, chain: tuple[str, ...]) -> Steps[str | None]:
        """From posting to the end of a task: the answer that was paid for, if any. What is left in escrow goes back."""
        poster, settings = chain[-1], self.settings
        self.numbers[poster] += 1
        gig = Gig(poster=poster, number=self.numbers[poster], skill=wanted.skill, text=wanted.text, budget=worth)
        self.tell(events.Needed(gig=gig, credits=self.ledger.balance(_wallet(poster))), to=poster)
        post = yield from self.ask(poster, Ask(Post, about=gig, fallback=Post(budget=0), budget=range(worth + 1)))
        job = Job(
            gig.model_copy(update={"budget": min(post.budget, self.ledger.balance(_wallet(poster)))}), wanted, chain
        )
        if not job.gig.budget:
            self.move(job, "cancelled")
            return None
        self.book(Entry(job.gig.budget, CENTS, _wallet(poster), job.escrow, "escrow"))
        self.tally.subcontracts += len(chain) > 1
        # A subcontract is announced once, since its poster's own claim is waiting.
        deadline, answer, failed = self.now + settings.expiry_hours * 60 * (len(chain) == 1), None, set(chain)
        while True:
            if award := (yield from self.auction(job, failed)):
                answer = yield from self.carry_out(job, *award)
                failed.add(award[0])
            elif self.now < deadline:
                yield Sleep(min(settings.repost_hours * 60, deadline - self.now))
            if answer is not None or self.now >= deadline:
                break
        if answer is None:
            self.move(job, "expired")
        self.book(Entry(self.ledger.balance(job.escrow), CENTS, job.escrow, _wallet(poster), "refund"))
        return answer

    def auction(self, job: Job, barred: set[str]) -> Steps[tuple[str, int] | None]:
        """Bids are sealed: only the poster sees them."""
        gig, able = job.gig, [name for name in self.cards[job.gig.skill] if name not in barred]
        invited = self.rng(f"invite {gig.number}", gig.poster).sample(able, min(len(able), self.settings.invited))
        self.move(job, "posted")
        self.tell(events.Announced(actor=gig.poster, gig=gig), to=invited)
        quotes = yield dict.fromkeys(
            invited, Ask(Quote, about=gig, fallback=Quote(price=0), price=range(gig.budget + 1))
        )
        bids = {name: quote for name, quote in quotes.items() if quote.price}
        for name, quote in bids.items():
            ratings = self.ratings[name] * self.settings.reputation
            standing = {"reputation": round(fmean(ratings), 2) if ratings else None, "ratings": len(ratings)}
            standing |= {"level": self.cards[gig.skill][name], "trust": round(self.trust[gig.poster, name], 4)}
            offer = {"actor": name, "to": gig.poster, "gig": gig, "price": quote.price, "words": quote.pitch}
            self.tell(events.Offered.model_validate(offer | standing), to=gig.poster)
        award = (
            (yield from self.ask(gig.poster, Ask(Award, about=gig, fallback=Award(), to=(*bids, None))))
            if bids
            else Award()
        )
        return (award.to, bids[award.to].price) if award.to else None

    def carry_out(self, job: Job, worker: str, price: int) -> Steps[str | None]:
        gig, settings = job.gig, self.settings
        self.move(job, "claimed", worker, price)
        for _ in range(settings.rejections):
            if (answer := (yield from self.work(job, worker, price))) is None:
                break
            self.move(job, "delivered", worker, price, answer)
            options = {"verdict": ("approve", "reject", "ignore"), "rating": range(1, 6)}
            review = yield from self.ask(
                gig.poster, Ask(Review, ticks=1, about=gig, fallback=Review(verdict="ignore", rating=3), **options)
            )
            if review.verdict == "ignore":
                yield Sleep(settings.approval_minutes - 1)
            else:
                self.ratings[worker].append(review.rating)
            if review.verdict != "reject":
                self.pay(job, worker, price)
                return answer
            self.tally.rejections += 1
            self.move(job, "rejected", worker, price)
        self.trust[gig.poster, worker] *= 1 - _TRUST_STEP
        return None

    def work(self, job: Job, worker: str, price: int) -> Steps[str | None]:
        """One delivery. An attempt is right with the worker's true chance, whoever plays."""
        gig, rng = job.gig, self.rng(f"attempt {job.gig.poster} {job.gig.number}", worker)
        ways = ("attempt", *["subcontract"] * (len(job.chain) < 3), "abandon")
        plan = yield from self.ask(
            worker,
            Ask(Perform, about=gig.model_copy(update={"budget": price}), fallback=Perform(how="attempt"), how=ways),
        )
        result = (
            (yield from self.procure(job.chore, price, (*job.chain, worker))) if plan.how == "subcontract" else None
        )
        if plan.how == "attempt":
            self.tally.attempts += 1
            minutes, result = rng.choice(_MINUTES), job.chore.attempt(self.skills[worker][gig.skill], rng)
            yield Sleep(min(minutes, self.settings.claim_minutes))
            if minutes > self.settings.claim_minutes:
                self.move(job, "lapsed", worker, price)
                return None
            self.tell(events.Attempted(name=worker, gig=gig, result=result), to=worker)
        if result is None:
            self.move(job, "abandoned", worker, price)
        return result

    def pay(self, job: Job, worker: str, price: int) -> None:
        fee, pair = price * self.settings.fee_percent // 100, (job.gig.poster, worker)
        self.book(
            Entry(price - fee, CENTS, job.escrow, _wallet(worker), "pay"), Entry(fee, CENTS, job.escrow, FEES, "fee")
        )
        self.trust[pair] += _TRUST_STEP * (1 - self.trust[pair])
        self.tally.prices.append(price)
        self.move(job, "approved", worker, price)

    def move(
        self,
        job: Job,
        state: events.State,
        worker: str | None = None,
        price: int | None = None,
        answer: str | None = None,
    ) -> None:
        right = None if answer is None else job.chore.is_right(answer)
        moved = events.Moved(gig=job.gig, state=state, worker=worker, price=price, right=right, answer=answer)
        self.tell(moved, to=filter(None, [job.gig.poster, worker]))

    def book(self, *entries: Entry) -> None:
        self.ledger.post(*entries)
        if made := self.ledger.take_entries():
            self.tell(
                events.Booked(entries=tuple((e.amount, str(e.source), str(e.target), e.reason) for e in made)),
                to=NOBODY,
            )

    def _drawn_skills(self, name: str) -> dict[Skill, float]:
        """A worker is good or poor on the whole, and a little better or worse at each thing."""
        rng = self.rng("skills", name)
        overall, own = rng.uniform(0.1, 0.95), self.settings.skills_of(name)
        return {each: round(min(max(overall + rng.uniform(-0.1, 0.1), 0.05), 1), 2) for each in own}


def _wallet(name: str) -> Account:
    return Account(name, "wallet")
