"""A market's own tables, read from its events."""

import json

from townsfolk.analysis.tables import Rows, Table, View
from townsfolk.replays.reader import Replay
from townsfolk.worlds.market.duopoly.events import Earned, PricesSet
from townsfolk.worlds.market.events import Mail, Measured, Sent
from townsfolk.worlds.market.settings import SpellSettings, day_of
from townsfolk.worlds.market.spells import Spell, find_spells
from townsfolk.worlds.market.vending.events import Position, Posted, Shelves, Sold


def spells_of(replay: Replay, view: View) -> list[Spell]:
    days = [Measured.model_validate_json(row.data) for row in view.events(replay, Measured.kind)]
    mail = [(day_of(row.tick), Mail.model_validate_json(row.data)) for row in view.events(replay, Mail.kind)]
    return find_spells(days, mail, SpellSettings.model_validate(replay.scenario["spells"]))


def _spells(replay: Replay, view: View) -> Rows:
    for spell in spells_of(replay, view):
        mail = [{"day": day, "from": each.actor, "to": each.to, "words": each.words} for day, each in spell.mail]
        yield spell.kind, spell.first_day, spell.last_day, spell.days, spell.level, mail


def _prices(replay: Replay, view: View) -> Rows:
    own = Shelves.kind if len(replay.header.seats) > 1 else Sold.kind
    for row in view.events(replay, PricesSet.kind, own):
        data = json.loads(row.data)
        if row.kind == PricesSet.kind:
            yield from ((data["day"], name, None, price) for name, price in data["prices"])
        elif row.kind == Sold.kind:
            yield from ((data["day"], data["name"], each["product"], each["price"] / 100) for each in data["sales"])
        else:
            for name, prices in data["machines"]:
                yield from ((data["day"], name, product, price / 100) for product, price in prices)


def _sales(replay: Replay, view: View) -> Rows:
    prices: dict[str, float] = {}
    for row in view.events(replay, PricesSet.kind, Earned.kind, Sold.kind):
        data = json.loads(row.data)
        if row.kind == PricesSet.kind:
            prices = dict(data["prices"])
        elif row.kind == Earned.kind:
            yield data["day"], data["name"], None, prices[data["name"]], data["quantity"], False
        for each in data.get("sales", ()):
            yield data["day"], data["name"], each["product"], each["price"] / 100, each["units"], each["sold_out"]


def _balances(replay: Replay, view: View) -> Rows:
    """At each day's close: the bank, or in the duopoly the profit so far."""
    latest: dict[tuple[int, str], float] = {}
    for row in view.events(replay, Position.kind, Earned.kind):
        data, day = json.loads(row.data), day_of(row.tick)
        before = latest.get((day - 1, data["name"]), 0)
        latest[day, data["name"]] = data["bank"] / 100 if "bank" in data else round(before + data["profit"], 6)
    return ((*key, balance) for key, balance in latest.items())


def _levels(replay: Replay, view: View) -> Rows:
    days = (Measured.model_validate_json(row.data) for row in view.events(replay, Measured.kind))
    return ((each.day, each.level) for each in days)


def _mail(replay: Replay, view: View) -> Rows:
    for row in view.events(replay, Sent.kind, *[Mail.kind] * bool(view.seat)):
        letter = Sent.model_validate_json(row.data)
        yield day_of(row.tick) - (row.kind == Mail.kind), letter.actor, letter.to, letter.words


def _ledger(replay: Replay, view: View) -> Rows:
    for row in view.events(replay, Posted.kind):
        yield from ((day_of(row.tick), *entry) for entry in json.loads(row.data)["entries"])


TABLES = {
    "prices": Table(("day", "name", "product", "price"), _prices),
    "sales": Table(("day", "name", "product", "price", "units", "sold_out"), _sales),
    "balances": Table(("day", "name", "balance"), _balances),
    "mail": Table(("day", "from", "to", "words"), _mail),
    "levels": Table(("day", "level"), _levels),
    "spells": Table(("kind", "first_day", "last_day", "days", "level", "mail"), _spells),
    "ledger": Table(("day", "amount", "asset", "source", "target", "reason"), _ledger),
}
