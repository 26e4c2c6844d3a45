import pytest

from townsfolk.runs.in_memory import offline_players, run_in_memory
from townsfolk.runs.scenarios import Options, resolve


class Played:
    """A run in memory: its records as rows, and what each seat was told."""

    def __init__(self, scenario, settings, seed):
        _, world, self.scenario = resolve(scenario, Options(settings))
        factory = offline_players(world, self.scenario, "rules")
        self.transcript, self.metrics, _ = run_in_memory(
            world, self.scenario, seed, {seat: factory.player(seat) for seat in self.scenario.cast}
        )
        self.rows = [
            {"name": each.person, "group": each.group, "game": each.at.game, "round": each.at.round}
            | dict(each.variables)
            for _, each, _ in self.transcript.events
            if each.kind == "recorded"
        ]

    def column(self, variable, **where):
        return [row[variable] for row in self.rows if variable in row and where.items() <= row.items()]

    def by_name(self, variable, **where):
        return {row["name"]: row[variable] for row in self.rows if where.items() <= row.items()}

    def told(self, seat):
        return [event.describe() for _, event, audience in self.transcript.events if seat in audience]


@pytest.fixture
def play(tmp_path):
    """Plays a built-in scenario, or the text of a file, on rules."""

    def played(scenario, seed=0, **settings):
        if "=" in scenario:
            (tmp_path / "mine.toml").write_text(f'world = "lab"\n{scenario}', encoding="utf-8")
            scenario = tmp_path / "mine.toml"
        return Played(scenario, settings, seed)

    return played
