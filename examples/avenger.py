"""A player of Werewolf who votes against whoever has voted against it most."""

from collections import Counter
from collections.abc import Sequence

import townsfolk as tf


class Avenger(tf.Player):
    def __init__(self) -> None:
        self.ballots: list[tuple[str, str | None]] = []

    def observe(self, events: Sequence[tf.Told], journal: object) -> None:
        for told in events:
            if told.event.kind == "voted":
                self.ballots += told.event.model_dump()["ballots"]

    def act(self, turn: tf.Turn) -> tf.Action:
        ask = turn.ask
        if ask.action.kind == "vote":
            grudges = Counter(voter for voter, target in self.ballots if target == turn.seat)
            for name, _ in grudges.most_common():
                if name in ask.options["target"]:
                    return ask.action.model_validate({"target": name})
        return ask.random_action(turn.rng("lots"))
