"""Writing commands for the user to paste."""

import shlex
import subprocess
import sys


def as_argument(text: str) -> str:
    """Quoted for this system's shell. Windows's command prompt knows no single quotes."""
    return subprocess.list2cmdline([text]) if sys.platform == "win32" else shlex.quote(text)
