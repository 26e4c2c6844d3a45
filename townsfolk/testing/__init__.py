"""Checks for any world, ours or yours: the leak audit, and `check_world`."""

from townsfolk.testing.checks import CheckFailed, check_world
from townsfolk.testing.leaks import Audit, audit

__all__ = ["Audit", "CheckFailed", "audit", "check_world"]
