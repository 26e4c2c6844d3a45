"""Predicting what a run will cost, by playing it on rules and measuring the prompts that would be sent."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from townsfolk.agents.minds import ModelMind
from townsfolk.agents.player import GenerativePlayer
from townsfolk.agents.questions import Mind, Question, V
from townsfolk.agents.rules.mind import RuleMind
from townsfolk.agents.surveys import respond
from townsfolk.files.io import File
from townsfolk.files.questionnaires import Item, PersonalItem
from townsfolk.llm.access import Access
from townsfolk.llm.diagnosis import Workload
from townsfolk.llm.prices import Tokens, cost_of, estimate_tokens
from townsfolk.llm.settings import Limits
from townsfolk.replays.rows import Usage
from townsfolk.runs.execution import Execution
from townsfolk.runs.progress import progress_bar
from townsfolk.runs.scenarios import Options, resolve
from townsfolk.runs.spec import RunSpec
from townsfolk.sim.asks import Ask, Think
from townsfolk.sim.loop import run_now
from townsfolk.sim.players import Turn


@dataclass(frozen=True, slots=True)
class _CountingMind:
    """Answers by rule in a model mind's place, and counts what the model would have been sent."""

    mind: ModelMind
    rules: Mind
    usage: dict[str, Usage]
    workloads: dict[str, Workload]
    needs_io: bool = False

    async def answer(self, question: Question[V], turn: Turn) -> V:
        answer = await self.rules.answer(question, turn)
        model, prompt = self.mind.model, self.mind.prompt(question)
        request = model.request(prompt)
        tokens = Tokens(request.prompt_tokens, estimate_tokens(answer.model_dump_json()))
        first = Workload(model.settings, request, prompt.form)
        self.workloads.setdefault(model.settings.model_dump_json(), first).add(request, prompt.form, tokens)
        call = Usage(question.purpose, 1, 0, sum(tokens), cost_of(model.settings, tokens), estimated=True)
        self.usage[question.purpose] = Usage.total(
            question.purpose, [call, self.usage.get(question.purpose, Usage(""))]
        )
        return answer


def estimate(
    given: File,
    seed: int,
    options: Options,
    *,
    progress: bool,
    survey: Sequence[Item] = (),
    workloads: dict[str, Workload] | None = None,
) -> list[Usage]:
    """The calls, tokens and cost that a run would take, by purpose.

    A survey counts as put at the end. `workloads` is filled with what each model would be asked.
    """
    seen = {} if workloads is None else workloads
    name, world, scenario = resolve(given, options)
    usage: dict[str, Usage] = {}
    execution = Execution(RunSpec(name, world, scenario, seed), Access(None, frozenset(scenario.all_code())), Limits())
    with execution, progress_bar(execution, shown=progress):
        players = execution.seat_players(None, lambda mind: _CountingMind(mind, RuleMind(world.rules), usage, seen))
        execution.run_to_end()
    for (seat, player), item in product(players.items(), survey):
        if isinstance(player, GenerativePlayer):
            run_now(
                respond(
                    player.context(Turn(seat, -1, execution.simulation.now, Ask(Think), seed)),
                    PersonalItem(**dict(item)),
                )
            )
    return sorted(usage.values())
