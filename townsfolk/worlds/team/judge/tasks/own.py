"""A task that the user states. It has a score only where the user gives a way to check it."""

from random import Random

from townsfolk.errors import BadInput
from townsfolk.files.loading import load
from townsfolk.worlds.team.handoffs import Part
from townsfolk.worlds.team.judge.tasks.problem import Answers, Problem


class Own(Problem):
    def generate(self, members: tuple[str, ...], rng: Random) -> None:
        settings, given = self.settings, self.scenario.parts
        self.statement, self.one_is_enough, self.can_be_split = settings.text, settings.one_is_enough, not given
        self.parts = tuple(Part(name=name, text=part.text, needs=part.needs) for name, part in given.items())
        self.parts = self.parts or (Part(name="answer", text="The whole answer."),)
        self._last = self.parts[-1].name
        if settings.limit:
            self.statement += f' The answer to "{self._last}" may have {settings.limit} characters at most.'
        self._checker = load(settings.checker) if settings.checker else None
        self._scored = {name for name, part in given.items() if part.check}
        self._scored |= {self._last} if self._checker else set()
        self.has_score = bool(self._scored)
        self.has_checker = self.has_score or bool(settings.limit)

    def credit(self, answers: Answers) -> dict[str, float]:
        scored = {part: answer for part, answer in answers.items() if part in self._scored}
        return {part: self.score_answer(part, answer) / len(self._scored) for part, answer in scored.items()}

    def score_answer(self, part: str, answer: str) -> float:
        if part in self.outcomes and self.outcomes[part].exit_code != 0:
            return 0
        if self._checker is None or part != self._last:
            return 1
        try:
            score = float(self._checker(answer))
        except Exception as error:
            raise BadInput(
                f"{self.settings.checker} failed on {answer!r:.80}: {error!r}; mend it, and resume"
            ) from None
        if not 0 <= score <= 1:
            raise BadInput(f"{self.settings.checker} gave {score}; a score is from 0 to 1")
        return score

    def fault(self, part: str, answers: Answers) -> str | None:
        if part == self._last and self.settings.limit and len(answers[part]) > self.settings.limit:
            return f"it has {len(answers[part])} characters"
        if part in self.outcomes and self.outcomes[part].exit_code != 0:
            return f"its check fails: {self.outcomes[part].text}"
        score = self.score_answer(part, answers[part])
        return f"it scores {score:.0%}" if score < 1 else None
