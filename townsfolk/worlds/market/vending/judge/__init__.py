"""The vending game's rules and hidden state."""

from townsfolk.worlds.market.vending.judge.rules import VendingJudge

__all__ = ["VendingJudge"]
