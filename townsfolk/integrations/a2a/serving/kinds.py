"""Turning a view back into the events and the ask of the world that is served."""

import sys
from collections import defaultdict
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from townsfolk.errors import BadInput
from townsfolk.integrations.a2a.views import AskView, EventView
from townsfolk.llm.schemas import AnswerSchema
from townsfolk.sim.asks import Action, Ask
from townsfolk.sim.events import Event, Told
from townsfolk.sim.values import Value, subclasses
from townsfolk.worlds.world import World

V = TypeVar("V", bound=Value)

_SHARED = ("townsfolk.sim.", "townsfolk.judges.", "townsfolk.worlds.people")
_ASKS_OWN_WORDS = frozenset({"self", "action", "ticks", "about", "fallback"})


class Kinds:
    """A request only chooses among the types that the world has already loaded. It can have nothing imported."""

    def __init__(self, world: World[Any]) -> None:
        self._world = world.name
        self._types: defaultdict[str, list[type[Value]]] = defaultdict(list)
        for each in dict.fromkeys(subclasses(Value)):
            file = getattr(sys.modules.get(each.__module__), "__file__", None)
            own = each.__module__ == world.judge.__module__
            if own or each.__module__.startswith(_SHARED) or (file and Path(file).is_relative_to(world.folder)):
                self._types[each.kind].append(each)

    def told(self, view: EventView) -> Told:
        events = self._read(Event, view.kind, view.data)
        return Told(view.number, view.tick, next((e for e in events if e.describe() == view.text), events[0]))

    def ask(self, view: AskView) -> Ask[Action]:
        if not all(view.options.values()) or view.options.keys() & _ASKS_OWN_WORDS:
            raise BadInput("the ask's options must be lists that are not empty, by the name of a field")
        actions = self._named(Action, view.kind)
        action = next((a for a in actions if AnswerSchema(a, view.options).schema() == view.answer_schema), actions[0])
        about = self._read(Value, view.about.kind, view.about.data)[0] if view.about else None
        try:
            return Ask(action, ticks=view.ticks, about=about, fallback=None, **view.options)
        except TypeError as error:
            raise BadInput(f"{error!s:.300}; use one version on both sides") from None

    def _named(self, base: type[V], kind: str) -> list[type[V]]:
        """Several, where a world's games use one name."""
        if found := [each for each in self._types.get(kind, ()) if issubclass(each, base)]:
            return found
        raise BadInput(f'{self._world} has no {base.__name__.lower()} "{kind:.60}"; use one version on both sides')

    def _read(self, base: type[V], kind: str, data: dict[str, Any]) -> list[V]:
        values, problem = [], ""
        for each in self._named(base, kind):
            try:
                values.append(each.model_validate(data))
            except ValidationError as failure:
                problem = f"{failure.errors()[0]['loc']}: {failure.errors()[0]['msg']}"
        if not values:
            raise BadInput(f'the data of "{kind}" does not fit ({problem:.200}); use one version on both sides')
        return sorted(values, key=lambda value: value.model_dump(mode="json") != data)
