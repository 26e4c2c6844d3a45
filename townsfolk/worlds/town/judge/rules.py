"""The town's rule book, as a list of mechanics."""

from townsfolk.files.components import configured
from townsfolk.worlds.town.judge.mechanic import Mechanic
from townsfolk.worlds.town.judge.mechanics.calls import Calls
from townsfolk.worlds.town.judge.mechanics.channels import Channels
from townsfolk.worlds.town.judge.mechanics.meeting import Meeting
from townsfolk.worlds.town.judge.mechanics.planning import Planning, Thinking
from townsfolk.worlds.town.judge.mechanics.polls import Polls
from townsfolk.worlds.town.judge.mechanics.reacting import Reacting
from townsfolk.worlds.town.judge.mechanics.scripted import Happenings, Treatments, Whispers
from townsfolk.worlds.town.judge.mechanics.stays import Stays
from townsfolk.worlds.town.judge.mechanics.talk import Talk
from townsfolk.worlds.town.settings import TownScenario

STOCK = (Calls, Whispers, Treatments, Happenings, Planning, Thinking, Reacting, Talk, Meeting)


def mechanics_of(scenario: TownScenario) -> list[type[Mechanic]]:
    """The stock mechanics and then the scenario's own, in the order in which they start. This loads the user's code."""
    # Whoever arrives is there for all else that happens in that tick.
    first = [Stays] if scenario.stays else []
    used = [kind for kind, settings in ((Channels, scenario.channels), (Polls, scenario.polls)) if settings]
    return [*first, *STOCK, *used, *(configured(name, scenario.python, Mechanic) for name in scenario.mechanics)]
