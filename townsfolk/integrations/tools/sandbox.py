"""Running an agent's command where it can reach no network, and none of the user's files or keys."""

import asyncio
import json
import os
import shlex
import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from pydantic import ValidationError

from townsfolk.errors import Stopped
from townsfolk.sim.tools import LONGEST_RESULT, File, ToolResult
from townsfolk.text.words import one_line
from townsfolk.worlds.tooling import SandboxSettings

VARIABLE = "TOWNSFOLK_SANDBOX"
"""Names a command that stands in for bubblewrap. No scenario or run file can."""

_MEND = (
    "on Linux, install bubblewrap 0.8 or later (sudo apt install bubblewrap); or name a container that has Python, "
    f'as in {VARIABLE}="docker run --rm -i --network none python:3.12"'
)
_SOFTWARE = ("bin", "sbin", "lib", "lib64", "libexec", "include", "pyvenv.cfg")
_SYSTEM = ("/usr/share", "/etc/alternatives", "/etc/ld.so.cache")
_SECONDS_TO_START = 120
_LONGEST_REPLY = 20_000_000
_ROOM_FOR_NOTES = 600


async def run(command: str, files: Sequence[File], settings: SandboxSettings) -> ToolResult:
    """Run a shell command in a new folder that holds the `files`. Raises `Stopped` if no sandbox starts."""
    if strays := [each.path for each in files if not _is_inside(each.path)]:
        return ToolResult(text=f"It could not be run: {strays[0]!r:.200} is no path in a folder.", failed=True)
    job = {"command": command, "files": {each.path: each.text for each in files}, **settings.model_dump()}
    with TemporaryFile() as given, TemporaryFile() as errors:
        given.write(json.dumps(job | {"longest": LONGEST_RESULT - _ROOM_FOR_NOTES}).encode())
        given.seek(0)
        reply = await _reply(settings, given, errors)
        if reply is None:
            errors.seek(0)
            cause = one_line(errors.read(500).decode(errors="replace")) or "it gave no answer"
            raise Stopped(f"the sandbox did not start ({cause}); {_MEND}")
    # The command could have written this reply itself, so it is trusted no further than the command is.
    with suppress(ValidationError):
        result = ToolResult.model_validate_json(reply)
        if len(result.text) <= LONGEST_RESULT and all(_is_inside(each.path) for each in result.files):
            return result
    return ToolResult(text="The command broke its sandbox down, and nothing of it is kept.", failed=True)


async def _reply(settings: SandboxSettings, given: IO[bytes], errors: IO[bytes]) -> bytes | None:
    """The line in which the program inside gives its result. None if that program never started."""
    program = Path(__file__).with_name("inside.py").read_text(encoding="utf-8")
    wrapper, environment = _wrapper(settings)
    try:
        # In a session of its own, Ctrl-C does not reach it, and so cannot pass for the command's result.
        process = await asyncio.create_subprocess_exec(
            *(*wrapper, "python3", "-I", "-S", "-c", program),
            stdin=given,
            stdout=asyncio.subprocess.PIPE,
            stderr=errors,
            env=environment,
            limit=_LONGEST_REPLY,
            start_new_session=True,
        )
    except OSError as error:
        raise Stopped(f"the sandbox {wrapper[0]} did not start ({error.strerror}); {_MEND}") from None
    assert process.stdout
    reply = None
    try:
        with suppress(TimeoutError, ValueError):
            async with asyncio.timeout(_SECONDS_TO_START + settings.seconds):
                if (await process.stdout.readline()).strip() == b"started":
                    reply = b""
                    reply = await process.stdout.readline()
                    await process.wait()
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                process.kill()
        await process.communicate()
    return reply


def _wrapper(settings: SandboxSettings) -> tuple[list[str], dict[str, str] | None]:
    """The command that runs its further arguments in a sandbox, and its environment if that is not ours."""
    try:
        if own := shlex.split(os.environ.get(VARIABLE, "")):
            return own, None
    except ValueError as error:
        raise Stopped(f"{VARIABLE} is no command ({error}); set it again") from None
    if (bubblewrap := shutil.which("bwrap")) is None:
        raise Stopped(f"running code needs a sandbox, and there is none; {_MEND}")
    options = ["--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL", "--die-with-parent"]
    options += ["--new-session", "--hostname", "sandbox", "--proc", "/proc", "--dev", "/dev"]
    for folder in ("/tmp", "/dev/shm"):
        options += ["--size", str(settings.megabytes * 2**20), "--tmpfs", folder]
    # Only where software is installed: a virtual environment may have been made in a folder of the user's own files.
    roots = dict.fromkeys(["/", "/usr", "/usr/local", sys.base_prefix, sys.prefix])
    shared = [*_SYSTEM, *(str(Path(root, name)) for root in roots for name in _SOFTWARE)]
    for path in shared:
        options += ["--ro-bind-try", path, path]
    # Townsfolk itself holds the tests that some tasks keep from their players.
    if any(map((package := Path(__file__).parents[2]).is_relative_to, shared)):
        options += ["--size", "4096", "--tmpfs", str(package)]
    # For root, the kernel's settings under /proc would be writable even with no capability.
    options += ["--remount-ro", "/proc", "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp"]
    return [bubblewrap, *options], {"PATH": f"{sys.prefix}/bin:/usr/local/bin:/usr/bin:/bin"}


def _is_inside(path: str) -> bool:
    return not {"", ".", ".."} & set(path.split("/"))
