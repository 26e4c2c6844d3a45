"""A person in a seat."""

from townsfolk.agents.human.console import Console, Prompt
from townsfolk.agents.human.forms import Form
from townsfolk.agents.human.guide import Guide
from townsfolk.agents.simple import OutsidePlayer
from townsfolk.sim.asks import Action
from townsfolk.sim.events import Told
from townsfolk.sim.loop import on_daemon_thread
from townsfolk.sim.players import Player, Turn
from townsfolk.sim.records import Answers


class Human(Player):
    def __init__(self, console: Console, guide: Guide) -> None:
        self._console = console
        self._guide = guide
        self._form = Form(self._read, self._console.remark)
        self._heard: list[str] = []
        self.show = self._show

    def act(self, turn: Turn) -> Action:
        if not turn.ask.action.model_fields:
            return turn.ask.action()
        for line in filter(None, [turn.problem, *self._guide.situation(turn)]):
            self._console.remark(line)
        self._heard = turn.journal.heard
        return self._form.fill(turn.ask, self._guide.impossible(turn.ask))

    def _read(self, prompt: Prompt) -> str:
        reply = self._console.read(prompt)
        self._heard += reply.heard
        return reply.text

    def _show(self, told: Told) -> None:
        if told.number == 0 and (introduction := self._guide.introduction()):
            self._console.remark(introduction)
        if (words := self._guide.take(told)) is None:
            self._console.show(told)
        else:
            self._console.retell(told, words)


class HumanMeanwhile(OutsidePlayer):
    """A person who answers while the world goes on. They get their events with each ask, so none cuts into a reply."""

    def __init__(self, name: str, answers: Answers, person: Human) -> None:
        super().__init__(name, answers, lambda: person, str, needs_io=True)
        self._person = person

    def leave_seat(self) -> None:
        self._show_unseen()

    async def _consult(self, turn: Turn) -> object:
        def show_and_ask() -> Action:
            self._show_unseen()
            return self._person.act(turn)

        return await on_daemon_thread(show_and_ask)

    def _show_unseen(self) -> None:
        while self._unseen and self._person.show:
            self._person.show(self._unseen.pop(0))
