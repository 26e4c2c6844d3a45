"""The source code behind `python:` names: whether it has changed, and importing it anew when it has."""

import ast
import hashlib
import importlib
import os
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from importlib.util import cache_from_source, find_spec, resolve_name
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from townsfolk.errors import BadInput
from townsfolk.files.loading import code_name, load, search_folder

IN_MAIN = "python:__main__."
"""How the name of something begins that a notebook or the main script defines."""
_CLOCK_SLACK_SECONDS = 2

_imported: dict[Path, bytes] = {}
"""What each of the user's files held when this process last looked."""


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


class Sources:
    """The code behind some `python:` names and modules. Imports are followed, unless they are of a library."""

    def __init__(self, names: Iterable[str], modules: Iterable[str] = ()) -> None:
        search_folder(Path.cwd())
        self._objects: dict[str, str] = {}
        """By name, a description of each class or function that a notebook or the main script defines."""
        modules = set(modules)
        for module, _, name in (each.removeprefix("python:").rpartition(".") for each in names):
            if module == "__main__":
                found = getattr(sys.modules[module], name, None)
                self._objects[IN_MAIN + name] = repr(_described(found, set(), modules))
            else:
                modules.add(module)
        if modules:
            importlib.invalidate_caches()
        self._files = _with_imports(modules)

    def hashes(self) -> dict[str, str]:
        """A hash of each piece, by name. Comments and layout in the user's files do not count."""
        texts = {name: _parsed(file.read_bytes())[0] for name, file in self._files.items()} | self._objects
        return {name: short_hash(text) for name, text in sorted(texts.items())}

    def refresh(self) -> bool:
        """See that the next import runs the files as they are now. Returns True if an earlier import was dropped."""
        stale = False
        for name, file in self._files.items():
            now, changed_at = file.read_bytes(), file.stat().st_mtime
            if file in _imported:
                stale |= name in sys.modules and _imported[file] != now
            else:
                stale |= name in sys.modules and changed_at > _process_start() - _CLOCK_SLACK_SECONDS
            _imported[file] = now
            # Python's own check of its bytecode misses an edit that keeps the size, within the same second.
            with suppress(OSError):
                if (bytecode := Path(cache_from_source(file))).stat().st_mtime <= changed_at:
                    bytecode.unlink()
                    stale |= name in sys.modules
        if stale:
            for name in self._files:
                sys.modules.pop(name, None)
            # A package with no file of its own stays, and would still hand out its old modules.
            for package, _, child in (name.rpartition(".") for name in self._files):
                if package in sys.modules:
                    vars(sys.modules[package]).pop(child, None)
        return stale


def look_for_code(names: Iterable[str], folder: Path) -> None:
    """Let the modules of some `python:` names be imported from a folder, or else from the working folder.

    A process has one module of each name. So this refuses if another file would stand in for one that is there.
    """
    folders = [folder.resolve(), Path.cwd()]
    for each in folders:
        search_folder(each)
    modules = {each.removeprefix("python:").rpartition(".")[0] for each in names}
    # A module that is imported stays so after its file is deleted.
    imported = {name: Path(file) for name in modules if (file := getattr(sys.modules.get(name), "__file__", None))}
    imported.pop("__main__", None)
    for name, found in (imported | _with_imports(modules)).items():
        own = _module_file(each.joinpath(*name.split(".")) for each in folders)
        if own and not _is_installed(found) and not (found.is_file() and own.read_bytes() == found.read_bytes()):
            raise BadInput(
                f"{own} cannot be imported, since this process has the module {name} from {found}; "
                "rename one of the two, or run each in a process of its own"
            )


def load_allowed(allow: Any) -> frozenset[str]:
    """The names in `--allow`, one or several, with the code among them imported. A class or a world gives its name."""
    given = allow if isinstance(allow, Iterable) and not isinstance(allow, str) else [allow]
    names = frozenset(os.fspath(code_name(each)) for each in given)
    for name in names:
        if name.startswith("python:"):
            look_for_code([name], Path.cwd())
            load(name)
    return names


def fingerprint(function: object) -> str:
    """A hash of a function's code, the values that it holds, and the user's files that it draws on."""
    modules: set[str] = set()
    described = _described([function, *_parts(function)], set(), modules)
    return short_hash(repr((described, Sources([], modules).hashes())))


def _process_start() -> float:
    import psutil

    return float(psutil.Process().create_time())


def _with_imports(modules: Iterable[str]) -> dict[str, Path]:
    """The files of these modules, and of all that they import from their own packages or the user's files."""
    waiting, files = list(modules), dict[str, Path]()
    named = {name.partition(".")[0] for name in waiting}
    while waiting:
        for name, file in _files_along(waiting.pop(), named):
            if name not in files:
                files[name] = file
                package = name if file.stem == "__init__" else name.rpartition(".")[0]
                for imported in _parsed(file.read_bytes())[1]:
                    with suppress(ImportError):
                        waiting.append(resolve_name(imported, package))
    return files


def _files_along(dotted: str, named: set[str]) -> Iterator[tuple[str, Path]]:
    """The files that importing a name would run, without running them. A library has none, unless it is `named`."""
    name, *rest = dotted.split(".")
    try:
        spec = None if name in ("townsfolk", "__main__") else find_spec(name)
    except (ValueError, ImportError):
        return
    if spec is None:
        return
    places = [Path(each) for each in spec.submodule_search_locations or ()]
    origin = Path(spec.origin or "")
    if name not in named and any(map(_is_installed, places or [origin])):
        return
    if origin.suffix == ".py" and origin.is_file():
        yield name, origin
    for part in rest:
        name, places = f"{name}.{part}", [each / part for each in places]
        if file := _module_file(places):
            yield name, file


def _module_file(places: Iterable[Path]) -> Path | None:
    """The file of the first of these paths that is a package, or a module without its ending."""
    candidates = (file for each in places for file in (each / "__init__.py", each.with_suffix(".py")))
    return next(filter(Path.is_file, candidates), None)


def _is_installed(path: Path) -> bool:
    return bool({"site-packages", "dist-packages"} & set(path.parts)) or path.is_relative_to(
        sysconfig.get_path("stdlib")
    )


@lru_cache(maxsize=1000)
def _parsed(source: bytes) -> tuple[str, list[str]]:
    """A module's code without comments, and every name that it imports, inside functions too."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return repr(source), []
    names = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [each.name for each in node.names]
        elif isinstance(node, ast.ImportFrom):
            prefix = "." * node.level + (f"{node.module}." if node.module else "")
            names += [prefix + each.name for each in node.names]
    return ast.unparse(tree), names


def _described(value: object, seen: set[int], modules: set[str]) -> object:
    """An object of `__main__` and all that it uses, as plain data. The user's modules that it uses join `modules`."""

    def each(*parts: object) -> list[object]:
        return [_described(part, seen, modules) for part in parts]

    if isinstance(value, dict | list | tuple):
        return each(*(value.items() if isinstance(value, dict) else value))
    if isinstance(value, set | frozenset):
        return sorted(map(repr, each(*value)))
    if isinstance(value, CodeType):
        return each(value.co_code, value.co_names, value.co_consts)
    if isinstance(value, ModuleType | type | FunctionType):
        home = value.__name__ if isinstance(value, ModuleType) else value.__module__
        if any(_files_along(home, set())):
            modules.add(home)
        has_own_name = "<" not in getattr(value, "__qualname__", "")  # A lambda or an inner function has none.
        if home != "__main__" and has_own_name and not hasattr(value, "__wrapped__"):
            return home, value.__name__
    if id(value) in seen:
        return None
    if parts := _parts(value):
        seen.add(id(value))
        return each(*parts)
    return re.sub(r" at 0x\w+", "", repr(value))


def _parts(value: object) -> list[object]:
    """What a class, a function or an instance of the user's is made of. Anything else has no parts."""
    if wrapped := getattr(value, "__wrapped__", None) or getattr(value, "fget", None):
        return [wrapped]
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, type):
        own = {k: v for k, v in vars(value).items() if isinstance(v, FunctionType) or not k.startswith("__")}
        return [value.__bases__, own, vars(value).get("__pydantic_fields__")]
    if isinstance(value, FunctionType):
        used = {name: value.__globals__[name] for name in _names_in(value.__code__) if name in value.__globals__}
        closure = [cell.cell_contents for cell in value.__closure__ or ()]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, closure, used]
    is_users = (home := type(value).__module__) == "__main__" or (callable(value) and any(_files_along(home, set())))
    return [type(value), getattr(value, "__dict__", None)] if is_users else []


def _names_in(code: CodeType) -> list[str]:
    return [
        *code.co_names,
        *(name for each in code.co_consts if isinstance(each, CodeType) for name in _names_in(each)),
    ]
