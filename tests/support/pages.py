"""Doing what a page of the manual shows."""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def follow_the_page(name, replacements=None):
    """Executes a page's shell and Python blocks in order, and returns what they printed."""
    page = ROOT.joinpath("docs", name).read_text(encoding="utf-8")
    for old, new in (replacements or {}).items():
        assert old in page
        page = page.replace(old, new)
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    programs = {"sh": ["sh", "-ec"], "python": [sys.executable, "-c"]}
    blocks = re.findall(r"```(sh|python)\n(.*?)```", page, re.DOTALL)
    return "".join(subprocess.check_output([*programs[kind], code], env=env, text=True) for kind, code in blocks)
