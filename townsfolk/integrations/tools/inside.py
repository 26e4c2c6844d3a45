"""The program that runs inside a sandbox. It needs only Python's standard library, in version 3.8 or later.

It reads a job as JSON, lays the job's files out in a new folder, and runs the job's command there. It prints a line
to show that it has started, and then the result as JSON. So no folder of the user's is ever shared with a sandbox.
"""

from __future__ import annotations

import json
import os
import resource
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

CACHES = {"__pycache__", ".pytest_cache", ".ruff_cache", ".mypy_cache", ".hypothesis", ".git"}
MOST_PROCESSES = 2048
MOST_FILES, MOST_BYTES = 200, 2_000_000
"""Of the files that one command brings out."""


def carry_out(job: dict[str, Any], folder: Path) -> dict[str, Any]:
    given = {path: text.encode() for path, text in job["files"].items()}
    for path, content in given.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    with tempfile.TemporaryFile() as output:
        exit_code = run(job, folder, output)
        text = head_and_tail(output, job["longest"])
    files, left_out = changed_files(folder, given)
    notes = [f"It was stopped after {job['seconds']:g} seconds." if exit_code is None else f"Exit code {exit_code}."]
    if left_out:
        notes.append(
            f"Only {MOST_FILES} text files of {MOST_BYTES:,} bytes in all are kept. "
            f"{len(left_out)} are not, such as {left_out[:5]!a:.300}."
        )
    return {
        "text": "\n".join([*notes, text]),
        "exit_code": exit_code,
        "files": [{"path": path, "text": text} for path, text in files.items()],
        "removed": [path for path in given if not os.path.lexists(folder / path)],
    }


def run(job: dict[str, Any], folder: Path, output: IO[bytes]) -> int | None:
    """The command's exit code, or None if it ran out of time. Whatever it left running is ended."""

    def set_limits() -> None:
        size = job["megabytes"] * 2**20
        for name, most in (("DATA", size), ("FSIZE", size), ("NPROC", MOST_PROCESSES), ("CORE", 0)):
            with suppress(ValueError):  # The limit is lower already.
                resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (most, most))

    process = subprocess.Popen(
        ["sh", "-c", job["command"]],
        cwd=folder,
        env={"PATH": os.environ["PATH"], "HOME": tempfile.gettempdir(), "LANG": "C.UTF-8", "PYTHONUNBUFFERED": "1"},
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=output,
        start_new_session=True,
        preexec_fn=set_limits,
    )
    try:
        return process.wait(job["seconds"])
    except subprocess.TimeoutExpired:
        return None
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def head_and_tail(output: IO[bytes], longest: int) -> str:
    size = output.seek(0, os.SEEK_END)
    output.seek(0)
    if size <= longest:
        return output.read(longest).decode(errors="replace")
    head = output.read(longest // 2)
    output.seek(size - longest // 2)
    gap = f"\n[{size - longest:,} bytes of output are left out here.]\n".encode()
    return (head + gap + output.read(longest // 2)).decode(errors="replace")


def changed_files(folder: Path, given: dict[str, bytes]) -> tuple[dict[str, str], list[str]]:
    """The texts of the new and changed files, and the paths of those that are no text or are too much."""
    files: dict[str, str] = {}
    left_out, room = [], MOST_BYTES
    for file in sorted(folder.rglob("*")):
        path = file.relative_to(folder).as_posix()
        if file.is_dir() or CACHES.intersection(path.split("/")):
            continue
        left_out.append(path)
        if file.is_symlink() or not file.is_file() or not path.isprintable():
            continue
        with suppress(OSError, UnicodeDecodeError):
            size = file.stat().st_size
            if path in given and size == len(given[path]) and file.read_bytes() == given[path]:
                left_out.pop()
            elif size <= room and len(files) < MOST_FILES:
                files[path] = file.read_bytes().decode()
                room -= size
                left_out.pop()
    return files, left_out


if __name__ == "__main__":
    job = json.load(sys.stdin)
    print("started", flush=True)
    with tempfile.TemporaryDirectory(prefix="work-") as name:
        try:
            result = carry_out(job, Path(name))
        except (OSError, ValueError) as error:
            result = {"text": f"It could not be run: {error!a:.300}", "failed": True}
        print(json.dumps(result), flush=True)
