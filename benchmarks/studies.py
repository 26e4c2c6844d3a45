"""Whether a study on two workers is as fast as two commands that do half each.

python -m benchmarks.studies
"""

import subprocess
import sys
import tempfile
import time
from statistics import median

CASES = (("town", 8), ("werewolf", 200))
REPEATS = 3


def seconds(scenario: str, *commands: tuple[int, int, int]) -> float:
    """Each command has its first seed, its number of seeds and its workers, and all start at once."""
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        processes = [
            subprocess.Popen(
                [
                    sys.executable,
                    "-m",
                    "townsfolk",
                    "study",
                    scenario,
                    f"--seed={first}",
                    f"--seeds={seeds}",
                    f"--workers={workers}",
                    f"--out={first}",
                ],
                cwd=folder,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            for first, seeds, workers in commands
        ]
        if any([process.wait() for process in processes]):  # noqa: C419
            raise RuntimeError("a study failed")
        return time.perf_counter() - began


def main() -> None:
    for scenario, seeds in CASES:
        half = seeds // 2
        pairs = [
            (seconds(scenario, (0, seeds, 2)), seconds(scenario, (0, half, 1), (half, half, 1))) for _ in range(REPEATS)
        ]
        together, apart = map(median, zip(*pairs, strict=True))
        ratio = median(one / other for one, other in pairs)
        print(
            f"{seeds} runs of {scenario}: two workers {together:.1f} s, two commands {apart:.1f} s, ratio {ratio:.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
