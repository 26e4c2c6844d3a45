import os
from pathlib import Path

from tests.compatibility.interface import interface

PINNED = Path(__file__).with_name("interface.txt")


def test_all_that_was_ever_public_still_is_and_nothing_is_public_by_accident():
    pinned, now = set(PINNED.read_text(encoding="utf-8").splitlines()), set(interface())
    assert sorted(pinned - now) == [], "users' programs may rely on these"
    if os.environ.get("UPDATE_GOLDEN"):
        pinned = now
        PINNED.write_text("".join(f"{line}\n" for line in sorted(pinned)), encoding="utf-8")
    assert sorted(now - pinned) == [], "these are new; if they are to be kept for good, run with UPDATE_GOLDEN=1"
