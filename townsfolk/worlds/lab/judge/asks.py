"""The ask that a phase puts to one person: its text, and its options or bounds."""

from collections.abc import Sequence
from math import ceil, floor

from townsfolk.errors import BadInput
from townsfolk.sim.asks import Ask
from townsfolk.text.words import quoted
from townsfolk.worlds.lab.actions import Answer, Choice, Prompt, Words, number_between, numbers_between
from townsfolk.worlds.lab.formulas import as_text
from townsfolk.worlds.lab.judge.rounds import RoundState
from townsfolk.worlds.lab.phases import Phase
from townsfolk.worlds.lab.reading import facts_of


def order_of_others(state: RoundState, phase: Phase, name: str) -> list[str]:
    """Those for whom a person is to choose a number. The order is drawn each time, so nobody can be followed."""
    if not phase.each_other:
        return []
    others = [each for each in state.others(name) if phase.each_other in state.variables[each]]
    return state.rng("others", name).sample(others, len(others))


def prompt_for(state: RoundState, index: int, name: str) -> Prompt:
    phase = state.settings.phases[index]
    facts = tuple((each, state.value(each, name)) for each in map(".".join, facts_of(state.settings, phase)))
    return Prompt(at=state.at, phase=index, text=state.text(phase.question, name), facts=facts)


def ask_for(state: RoundState, index: int, name: str, others: Sequence[str]) -> Ask[Answer]:
    phase, prompt = state.settings.phases[index], prompt_for(state, index, name)
    if phase.answer:
        return Ask(Words, about=prompt, fallback=Words(answer=""))
    if phase.has_options:
        return Ask(Choice, about=prompt, option=_options(state, phase, name))
    low, high = _bounds(state, phase, name)
    prompt = prompt.model_copy(update={"low": low, "high": high, "decimals": phase.decimals})
    if not phase.each_other:
        return Ask(number_between(low, high, decimals=phase.decimals), about=prompt)
    shown = {
        "each_other": phase.each_other,
        "others": tuple(state.variables[each][phase.each_other] for each in others),
        "names": tuple(others) if phase.shows_names else (),
    }
    return Ask(numbers_between(low, high, len(others), decimals=phase.decimals), about=prompt.model_copy(update=shown))


def _options(state: RoundState, phase: Phase, name: str) -> list[int | str]:
    given = state.value(phase.options_from, name) if phase.options_from else phase.options
    if not (isinstance(given, tuple) and given):
        raise BadInput(f"options: {quoted(phase.options_from or '')} gives {given!r}, and no list of options")
    options = list(dict.fromkeys(each if type(each) is int else as_text(each) for each in given))
    if state.settings.option_order == "shuffled":
        state.rng("options", name).shuffle(options)
    return options[::-1] if state.settings.option_order == "reversed" else options


def _bounds(state: RoundState, phase: Phase, name: str) -> tuple[float, float]:
    low, high = state.number(phase.low, name), state.number(phase.high or "", name)
    if not phase.decimals:
        low, high = ceil(low), floor(high)
    if low > high:
        raise BadInput(f"{phase.variable}: {name} has no number to choose, since low is {low} and high is {high}")
    return low, high
