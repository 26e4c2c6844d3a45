"""JSON schemas for answers, within the part of JSON Schema that OpenAI's strict mode accepts."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Generic, TypeVar

from townsfolk.sim.asks import Option, Options
from townsfolk.sim.values import Value

V = TypeVar("V", bound=Value)
Schema = dict[str, Any]

BOUNDS = frozenset({"pattern", "minimum", "maximum", "minItems", "maxItems"})
"""Keywords that strict mode accepts and other endpoints may not."""
_NEVER_SENT = frozenset({"maxLength", "exclusiveMinimum", "exclusiveMaximum"})
"""Few endpoints take these, and at `maxLength` a grammar would cut a text off in mid-sentence."""
_KEPT = BOUNDS | _NEVER_SENT | {"type", "enum"}
# Strict mode limits the length of any one list beyond 250 values. A whole schema may have 1,000 values and 120,000
# characters, of which some are left here for its own names and fixed lists.
_MOST_OPTIONS = 250
_MOST_VALUES = 1000
_MOST_CHARACTERS = 100_000


@dataclass(frozen=True, slots=True)
class AnswerSchema(Generic[V]):
    """The shape of an answer: its type, the options of its fields, and the exact length of any list."""

    answer: type[V]
    options: Options = field(default_factory=dict)
    lengths: Mapping[str, int] = field(default_factory=dict)
    omitted: tuple[str, ...] = ()
    """Fields with defaults that the schema does not offer: the answer's own, or else those of its items."""
    longest: Mapping[str, int] = field(default_factory=dict)
    """The most items that a list is to have, which keeps a small model from going on and on."""
    mend: Callable[[object], object] | None = None
    """Turns what a reply gives for a field into what it surely means. It alone then reads numbers out of words."""

    def enforced(self) -> Schema:
        """The schema with every bound that an answer is checked against."""
        return self._patched(_plain_schema(self.answer))

    def schema(self) -> Schema:
        """The schema to send, less any list of options that is too long for strict mode."""
        schema = without(self.enforced(), _NEVER_SENT)
        lists = list(_lists(schema)) if self.options else []
        if sum(map(len, lists)) > _MOST_VALUES or sum(len(str(each)) for each in lists) > _MOST_CHARACTERS:
            longest = max(self.options, key=lambda name: len(str(self.options[name])))
            return replace(self, options={k: v for k, v in self.options.items() if k != longest}).schema()
        return schema

    def _patched(self, node: Schema, name: str = "") -> Schema:
        if "properties" in node:
            own = _plain_schema(self.answer)["properties"] if name else ()
            fields = {
                k: self._patched(v, k) for k, v in node["properties"].items() if k in own or k not in self.omitted
            }
            return {**node, "properties": fields, "required": list(fields)}
        if "items" in node:
            exact = dict.fromkeys(["minItems", "maxItems"], self.lengths[name]) if name in self.lengths else {}
            exact |= {"maxItems": self.longest[name]} if name in self.longest else {}
            return {**node, **exact, "items": self._patched(node["items"], name)}
        if "anyOf" in node and name not in self.options:
            return {"anyOf": [self._patched(branch, name) for branch in node["anyOf"]]}
        return _enum(self.options.get(name, ())) or node


def without(node: Schema, keywords: Collection[str]) -> Schema:
    """The schema with these keywords left out at every depth. A field of the same name stays."""
    kept = {key: value for key, value in node.items() if key not in keywords}
    if "properties" in node:
        kept["properties"] = {name: without(each, keywords) for name, each in node["properties"].items()}
    if "items" in node:
        kept["items"] = without(node["items"], keywords)
    if "anyOf" in node:
        kept["anyOf"] = [without(branch, keywords) for branch in node["anyOf"]]
    return kept


def _enum(options: tuple[Option, ...]) -> Schema | None:
    """None where strict mode would refuse the list. The answer is checked against the options anyway."""
    values = [option for option in options if option is not None]
    if len(values) > _MOST_OPTIONS or any(mark in str(value) for value in values for mark in '"\\\n'):
        return None
    branches: list[Schema] = [
        {"type": name, "enum": chosen}
        for name, kind in (("string", str), ("integer", int))
        if (chosen := [value for value in values if isinstance(value, kind)])
    ]
    if None in options:
        branches.append({"type": "null"})
    return {"anyOf": branches} if len(branches) > 1 else next(iter(branches), None)


def _lists(node: Schema) -> Iterator[list[Option]]:
    if "enum" in node:
        yield node["enum"]
    for child in (*node.get("properties", {}).values(), *node.get("anyOf", ()), node.get("items")):
        if child:
            yield from _lists(child)


@cache
def _plain_schema(answer: type[Value]) -> Schema:
    schema = answer.model_json_schema()
    return _strict(schema, schema.get("$defs", {}))


def _strict(node: Schema, definitions: Schema) -> Schema:
    if "$ref" in node:
        return _strict(definitions[node["$ref"].rpartition("/")[2]], definitions)
    strict = {key: value for key, value in node.items() if key in _KEPT}
    if "const" in node:
        strict["enum"] = [node["const"]]
    if "items" in node:
        strict["items"] = _strict(node["items"], definitions)
    if "anyOf" in node:
        strict["anyOf"] = [_strict(branch, definitions) for branch in node["anyOf"]]
    if node.get("type") == "object":
        properties = {name: _strict(each, definitions) for name, each in node.get("properties", {}).items()}
        strict |= {"properties": properties, "required": list(properties), "additionalProperties": False}
    return strict
