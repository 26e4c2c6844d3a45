"""The public interface, as lines of text: each is something that a user's program may rely on."""

import dataclasses
import inspect
import re
from typing import Literal, Unpack, get_args, get_origin

import typer
from pydantic import BaseModel

import townsfolk as tf
from townsfolk import testing
from townsfolk.analysis.forks import Comparison
from townsfolk.analysis.trace import Trace
from townsfolk.analysis.trees import Tree
from townsfolk.cli import app
from townsfolk.runs.scenarios import Options, built_in, resolve
from townsfolk.runs.stepping import SteppedSimulation
from townsfolk.studies.design import _Wishes
from townsfolk.text.questionnaires import Item
from townsfolk.worlds.town.city.settings import CitySettings, PersonaSettings

MEMBERS = {
    tf.Action: "at_random",
    tf.Ask: "about action fallback options random_action ticks",
    tf.Judge: "ask metrics now rng run settings start tell",
    tf.Player: "act observe",
    tf.Scenario: "cast check clock horizon",
    tf.Simulation: "now step",
    tf.Team: "call check choose lead members rounds send together work",
    tf.Turn: "ask number problem rng seat tick",
    tf.World: "changeable folder headline judge length name question secrets settings",
    SteppedSimulation: "close judge metrics now path running step when",
    Trace: "denials frame graph knowers plot plot_tree",
    Tree: "frame graph plot",
    Comparison: "frame metrics plot tick",
}
"""Of these classes, only what the manual shows is public. Of the others, every name with no underscore is."""


def interface():
    return sorted({*_names(), *_commands(), *_settings()})


def _names():
    for module in (tf, testing):
        for name in module.__all__:
            yield from _thing(f"{module.__name__}.{name}", getattr(module, name))
    returned = {"simulation": SteppedSimulation, "Run.trace": Trace, "Run.why": Tree, "Run.beside": Comparison}
    for name, kind in returned.items():
        yield from _members(f"townsfolk.{name}()", kind)


def _thing(path, thing):
    yield path
    if inspect.isfunction(thing):
        yield from _arguments(path, thing)
    elif inspect.isclass(thing) and not issubclass(thing, BaseException):
        yield from _members(path, thing)


def _members(path, kind):
    own = [each for each in kind.__mro__ if each.__module__.startswith("townsfolk")]
    found = {name for each in own for name in (*vars(each), *vars(each).get("__annotations__", ()))}
    found |= {each.name for each in dataclasses.fields(kind)} if dataclasses.is_dataclass(kind) else set()
    starts = (
        inspect.getsource(each) for each in own if not dataclasses.is_dataclass(each) and "__init__" in vars(each)
    )
    found |= {name for source in starts for name in re.findall(r"self\.(\w+)(?:: [^=\n]+)? = ", source)}
    public = MEMBERS[kind].split() if kind in MEMBERS else (n for n in found if not n.startswith(("_", "model_")))
    for name in found.intersection(public):
        yield from _thing(f"{path}.{name}", getattr(kind, name, None))


def _arguments(path, function):
    """A keyword stands alone, and an argument that may be given by position has that position."""
    for at, each in enumerate(inspect.signature(function).parameters.values()):
        if get_origin(each.annotation) is Unpack:
            yield from (f"{path}({name}=)" for name in get_args(each.annotation)[0].__annotations__)
        elif each.name != "self":
            place = f"{at}: " if each.kind is each.POSITIONAL_OR_KEYWORD else ""
            yield f"{path}({place}{each.name}{'' if each.default is each.empty else '='})"


def _commands():
    for name, command in typer.main.get_command(app).commands.items():
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        yield f"$ townsfolk {name}"
        yield from (f"$ townsfolk {name} <{at}: {each.name}>" for at, each in enumerate(arguments))
        for option in (each for each in command.params if each not in arguments):
            yield from (f"$ townsfolk {name} {flag}" for flag in (*option.opts, *option.secondary_opts))


def _settings():
    yield from _keys("[study] ", _Wishes)
    yield from _keys("[survey] items.", Item)
    yield from _keys("[any] ", tf.Scenario)
    yield from _keys("[town] city.", CitySettings)
    yield from _keys("[town] persona.", PersonaSettings)
    shared = set(_keys("", tf.Scenario))
    for name in built_in():
        *_, scenario = resolve(name, Options({"residents": 5} if name == "city" else {}))
        yield f"$ townsfolk run {name}"
        game = getattr(scenario, "game", scenario.world)
        yield from (f"[{game}] {key}" for key in _keys("", type(scenario)) if key not in shared)


def _keys(path, annotation):
    if get_origin(annotation) is Literal:
        yield from (f"{path.removesuffix('.')} = {value}" for value in get_args(annotation))
    elif inspect.isclass(annotation) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield path + (field.alias or name)
            yield from _keys(f"{path}{field.alias or name}.", field.annotation)
    else:
        for inner in get_args(annotation):
            yield from _keys(path, inner)
