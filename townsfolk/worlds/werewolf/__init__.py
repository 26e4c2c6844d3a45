"""Werewolf: a village votes by day, and the wolves among it kill by night."""
