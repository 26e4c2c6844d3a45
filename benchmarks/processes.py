"""Measuring other processes: a command of ours, and the rivals in their own environment; and verdicts."""

import io
import json
import os
import subprocess
import sys
import tarfile
import time
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

ONE_THREAD = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1")


class Spent(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float


def verdict(what: str, figure: float, unit: str, *, most: float = inf, least: float = 0) -> None:
    target = f"at least {least:g}" if least else f"at most {most:g}"
    print(
        f"  {what:<58}{figure:>9,.2f} {unit:<6}{target:<15}{'met' if least <= figure <= most else 'MISSED'}", flush=True
    )


def spent_by(*arguments: object, source: Path | None = None) -> Spent:
    """By the whole process of one command. `source` is a folder with another version of the package."""
    began, command = time.monotonic(), [sys.executable, "-m", "townsfolk", *map(str, arguments)]
    process = subprocess.Popen(command, cwd=source, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Spent(time.monotonic() - began, usage.ru_utime + usage.ru_stime, megabytes)


def release(folder: Path, commit: str) -> Path:
    """A folder with the package as it was at a commit."""
    archive = subprocess.run(["git", "archive", commit, "townsfolk"], capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder / commit, filter="data")
    return folder / commit


class Rivals:
    """`rivals.py`, under the Python that TOWNSFOLK_RIVALS names."""

    def __init__(self) -> None:
        command = [os.environ.get("TOWNSFOLK_RIVALS", ".venv-rivals/bin/python"), Path(__file__).with_name("rivals.py")]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._process = subprocess.Popen(command, text=True, env=os.environ | ONE_THREAD, **pipes)

    def do(self, work: str, times: int = 1) -> dict[str, Any]:
        print(work, times, file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def close(self) -> None:
        self._process.communicate()
