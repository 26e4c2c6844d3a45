import argparse
import faulthandler
import re
import sys
from contextlib import chdir
from tempfile import TemporaryDirectory

from tests.fuzz.running import fuzz

parser = argparse.ArgumentParser(prog="python -m tests.fuzz")
parser.add_argument("seconds", type=float, help="of processor time")
parser.add_argument("seed", type=int, nargs="?", default=0)
parser.add_argument("--slow", type=float, default=2, help="the seconds beyond which one input counts as a fault")
given = parser.parse_args()

# An input that never comes back ends the run, and shows where it was.
faulthandler.dump_traceback_later(4 * given.seconds + 60, exit=True)
status = 0
with TemporaryDirectory() as folder, chdir(folder):
    for name, fault, text in fuzz(given.seconds, given.seed, given.slow):
        short = re.sub(r"(.{1,40}?)\1{20,}", lambda run: f"<{run[1]} x{len(run[0]) // len(run[1])}>", text, flags=re.S)
        print(f"{name}: {fault}\n    {short!a:.600}", flush=True)
        status = 1
sys.exit(status)
