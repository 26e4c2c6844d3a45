"""Werewolf, as the viewer shows it."""

from townsfolk.worlds.werewolf.scene.table import TableScene

SCENE = TableScene
