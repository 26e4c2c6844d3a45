"""Finding the user's own code by name."""

import importlib
import sys
from contextvars import ContextVar
from pathlib import Path
from types import FunctionType
from typing import Any

from townsfolk.errors import BadInput

_importing = ContextVar("importing", default="")


def code_name(given: Any) -> Any:
    """`python:module.Name` for a class or a function, also inside a list or a table. Other values stay as they are."""
    if isinstance(given, dict):
        return {key: code_name(value) for key, value in given.items()}
    if isinstance(given, list | tuple):
        return type(given)(map(code_name, given))
    return f"python:{given.__module__}.{given.__name__}" if isinstance(given, type | FunctionType) else given


def search_folder(folder: Path) -> None:
    """Let the modules in a folder be imported, unless an installed one has the same name."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def load(name: str) -> Any:
    """What `python:module.Name` names. The working folder is searched last."""
    module, _, attribute = name.removeprefix("python:").rpartition(".")
    search_folder(Path.cwd())
    outer = _importing.set(module)
    try:
        return getattr(importlib.import_module(module), attribute)
    except (ImportError, AttributeError, ValueError, TypeError, SyntaxError) as error:
        mend = "write python:module.Name"
        if isinstance(error, ModuleNotFoundError):
            mend += ", and work in the module's folder or add that to PYTHONPATH"
        raise BadInput(f"{name} cannot be loaded ({error}); {mend}") from None
    finally:
        _importing.reset(outer)


def already_loaded(name: str) -> Any:
    """What `python:module.Name` names, or None unless its module has been imported. This runs no code."""
    module, _, attribute = name.removeprefix("python:").rpartition(".")
    return getattr(sys.modules.get(module), "__dict__", {}).get(attribute)


def check_not_importing() -> None:
    """Refuse to start a run from a module that is being loaded for another, which would pay for both."""
    if module := _importing.get():
        raise BadInput(f'importing {module} starts a run; put that part of it under `if __name__ == "__main__":`')
