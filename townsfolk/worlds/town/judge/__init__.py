"""The town's rules and hidden state."""

from townsfolk.worlds.town.judge.rules import TownJudge

__all__ = ["TownJudge"]
