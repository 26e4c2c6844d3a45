"""The town, as the viewer shows it."""

from townsfolk.worlds.town.scene.town import TownScene

SCENE = TownScene
