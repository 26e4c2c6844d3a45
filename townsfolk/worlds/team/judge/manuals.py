"""What a member is told of its tools."""

from collections.abc import Collection
from typing import Any, get_origin

from townsfolk.sim.values import Value, innermost, literals
from townsfolk.text.words import one_line
from townsfolk.worlds.team.actions import Work, tools_in

_TYPES = {str: "text", int: "whole number", float: "number", bool: "true or false"}
_SANDBOX = (
    " The folder has the files of /shared/ at its top, and those of /mounted/ under mounted/."
    " Text files that the command makes or changes are saved to /shared/."
)


def fields_for(work: type[Work], tools: Collection[str], servers: Collection[str]) -> list[str]:
    """The fields of `Work` that these tools open. `write` brings `edit` and `delete`, and any MCP server `mcp`."""
    opened = {*tools, *(["edit", "delete"] if "write" in tools else [])}
    opened |= {"mcp"} if any(each in servers for each in tools) else set()
    return [name for name in tools_in(work) if name in opened]


def manual(work: type[Work], name: str) -> str:
    """What the field of that name takes, and what the tool does."""
    calls = work.model_fields[name].annotation
    return f"{_shape(calls)}. {one_line(innermost(calls).__doc__ or '')}{_SANDBOX if name == 'run' else ''}"


def _shape(annotation: Any) -> str:
    """Such as `[{"path": text, "start": whole number}]`."""
    kind = innermost(annotation)
    if isinstance(kind, type) and issubclass(kind, Value):
        fields = (
            f'"{name}": {" or ".join(map(repr, literals(field))) or _shape(field.annotation)}'
            + (f" ({field.description})" if field.description else "")
            for name, field in kind.model_fields.items()
        )
        one = f"{{{', '.join(fields)}}}"
    else:
        one = _TYPES.get(kind, "value")
    return f"[{one}]" if get_origin(annotation) is tuple else one
