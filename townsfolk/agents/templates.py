"""Prompt templates: ours, a world's, and a scenario's own."""

import hashlib
from collections.abc import Mapping
from datetime import datetime
from functools import lru_cache
from pathlib import Path

import jinja2
from jinja2 import meta
from jinja2.sandbox import ImmutableSandboxedEnvironment

from townsfolk.errors import BadInput, unknown
from townsfolk.text.money import dollars
from townsfolk.text.times import WEEKDAYS, spoken_date
from townsfolk.text.words import listed, quoted

_OWN = Path(__file__).with_name("prompts")
_VARIABLES = ("persona", "context", "question", "names", "talking")


class Templates:
    """A scenario's template replaces the world's of the same name, and the world's replaces ours."""

    def __init__(self, world: Path, overrides: Mapping[str, str]) -> None:
        self._sources = {
            path.stem: path.read_text(encoding="utf-8")
            for folder in (_OWN, world)
            for path in sorted(folder.glob("*.jinja"))
        }
        for name in overrides.keys() - self._sources.keys():
            raise BadInput(unknown("template", name, self._sources))
        self._sources |= overrides
        # The sandbox checks every attribute, which doubles the cost, and only a scenario's templates need it.
        self._environment = (ImmutableSandboxedEnvironment if overrides else jinja2.Environment)(
            loader=jinja2.DictLoader(self._sources),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._environment.filters.update(quoted=quoted, listed=listed, date=spoken_date, stamp=_stamp, clip=_clip)
        self._environment.filters.update(dollars=dollars)
        for name in overrides:
            try:
                self._environment.get_template(name)
            except jinja2.TemplateSyntaxError as error:
                raise BadInput(f"{name}, line {error.lineno}: {error.message}") from None
            used = meta.find_undeclared_variables(self._environment.parse(overrides[name]))
            for variable in sorted(used.difference(_VARIABLES)):
                raise BadInput(f"{name}: {unknown('variable', variable, _VARIABLES)}")

    def render(self, name: str, values: Mapping[str, object]) -> str:
        try:
            return self._environment.get_template(name).render(values).strip()
        except (jinja2.TemplateError, TypeError, ValueError, LookupError, ArithmeticError, RecursionError) as error:
            raise BadInput(f'the template "{name}" cannot be filled in: {error}') from None

    def hashes(self) -> dict[str, str]:
        return {name: hashlib.sha256(text.encode()).hexdigest() for name, text in sorted(self._sources.items())}


@lru_cache(maxsize=10_000)
def _stamp(moment: datetime) -> str:
    return f"{WEEKDAYS[moment.weekday()][:3]} {moment:%H:%M}"


def _clip(text: str, length: int) -> str:
    """A memory cut short. If it ends in someone's words, the quotation is closed."""
    return text if len(text) <= length else text[:length].rstrip("\\") + "..." + '"' * text.endswith('"')
