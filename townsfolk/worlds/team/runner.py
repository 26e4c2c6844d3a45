"""The player that runs model-written code. It sits in a seat, so its results are stored and a replay runs nothing."""

import json
import subprocess
import sys
import tempfile

from pydantic import ValidationError

from townsfolk.sim.players import NoAnswer, Player, Turn
from townsfolk.worlds.team.actions import Outputs, Program

_SECONDS = 5
_MOST_OUTPUT = 10_000
_SCRIPT = """
import json, sys
expression, inputs = json.load(sys.stdin)
if sys.platform != "win32":
    import resource
    for name, most in (("CPU", 2), ("AS", 2**29), ("FSIZE", 10_000), ("NPROC", 0), ("CORE", 0)):
        try:
            resource.setrlimit(getattr(resource, "RLIMIT_" + name), (most, most))
        except (ValueError, OSError):
            pass
def result(units):
    try:
        return round(float(eval(expression, {"units": units})), 6)
    except BaseException as error:
        return type(error).__name__
print("\\n" + json.dumps({"values": [result(each) for each in inputs]}))
"""


class Runner(Player):
    """With no environment, in an empty folder, and with limits on time, memory and output. That is no sandbox."""

    def act(self, turn: Turn) -> Outputs:
        if not isinstance(program := turn.ask.about, Program):
            raise NoAnswer("the runner only runs programs")
        given = json.dumps([program.expression, program.inputs]).encode()
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as out:
            try:
                command = [sys.executable, "-I", "-S", "-c", _SCRIPT]
                subprocess.run(
                    command, input=given, stdout=out, stderr=subprocess.DEVNULL, cwd=folder, env={}, timeout=_SECONDS
                )
                out.seek(0)
                return Outputs.model_validate_json(out.read(_MOST_OUTPUT).strip().rpartition(b"\n")[2])
            except (subprocess.TimeoutExpired, ValidationError):
                return Outputs(values=("it went beyond a limit",) * len(program.inputs))
