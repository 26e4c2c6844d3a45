"""Reading a game log of the AIWolf contests."""

import csv
import re
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from townsfolk.errors import BadInput
from townsfolk.files.io import read_text
from townsfolk.files.limits import LONGEST_LOG
from townsfolk.sim.asks import Action, Bid
from townsfolk.sim.scripts import Cue
from townsfolk.sim.transcript import Transcript
from townsfolk.worlds.recording import Recording
from townsfolk.worlds.werewolf import events
from townsfolk.worlds.werewolf.actions import Attack, Check, PackTalk, Phase, Protect, Speech, Target, Vote
from townsfolk.worlds.werewolf.settings import ROLES, Role

_CELLS = {"status": 2, "talk": 4, "whisper": 4, "vote": 2, "execute": 1, "divine": 3, "guard": 2}
_CELLS |= {"attackvote": 2, "attack": 2, "result": 3}
"""The fewest cells after the day and the kind."""
_CHOICES: dict[str, type[Target]] = {"vote": Vote, "divine": Check, "guard": Protect, "attackvote": Attack}
_ACTORS = {"divine": "seer", "guard": "guard", "attackvote": "werewolf"}
_ROW = re.compile(r'\s*+"?(\d{1,3})"? *+([,;\t|]) *+"?([A-Za-z]+)"? *+\2(.*)')
_TIMESTAMP = re.compile(r"[,;\t|]\s*\d{10}(?:\d{3}|\.\d+)?[\s,;]*$")
_WINNERS = {"VILLAGER": "village", "WEREWOLF": "werewolves"}
_TALK = ("talk", "whisper")
_SILENCES = ("Over", "Skip", "ForceSkip", "")
_LONGEST_TALK = 10_000

# Day 0 has talk and a divination. Each later day has talk and an exile, and then our next round's night.
_RULES = {"first_night_kill": False, "opening_talk": True, "night_pass": True, "floor": "bidding", "tie": "random"}
_RULES |= {"abstain": True, "self_vote": True, "last_words": False}


class _Row(NamedTuple):
    line: int
    day: int
    kind: str
    cells: list[str]


def read_log(path: Path) -> Recording | None:
    if not path.is_file():
        return None
    lines = read_text(path).split("\n")
    if not any((row := _ROW.match(line)) and row[3].lower() == "status" for line in lines[:50]):
        return None
    log = _Log(path, lines)
    return Recording(log.scenario(), log.actions(), log.check)


class _Log:
    def __init__(self, path: Path, lines: list[str]) -> None:
        self._path = path
        self._rows = self._parse(lines)
        first = {self._number(row, 0): row for row in reversed(self._rows) if row.kind == "status"}
        # Talk calls players by the name in the last column, where a log has one, and otherwise by number.
        given = {seat: "".join(first[seat].cells[4:5]) for seat in sorted(first)}
        named = all(given.values()) and len(set(given.values())) == len(given)
        self._names = {seat: name if named else f"Agent[{seat:02}]" for seat, name in given.items()}
        self._roles = {self._names[seat]: self._role(first[seat]) for seat in self._names}
        self._attacked: defaultdict[int, set[str | None]] = defaultdict(set)
        for row in self._of("attack"):
            self._attacked[row.day].add(self._target(row, 0))

    def scenario(self) -> dict[str, object]:
        spoken = Counter((row.day, row.kind) for row in self._rows)
        most = {kind: max((n for (_, k), n in spoken.items() if k == kind), default=0) for kind in _TALK}
        lots = {f"exile {row.day}": self._name(row, 0) for row in self._of("execute")}
        lots |= {f"attack {row.day + 1}": name for row in self._of("attack") if (name := self._target(row, 0))}
        rounds = {"talk_rounds": most["talk"], "pack_rounds": most["whisper"], "max_rounds": self._rows[-1].day + 1}
        return {
            "world": "werewolf",
            "description": f"The AIWolf game {self._path.name}.",
            "roles": dict(Counter(self._roles.values())),
            "names": list(self._roles),
            "deal": self._roles,
            "lots": lots,
            "rules": _RULES | rounds,
        }

    def actions(self) -> dict[Cue, Action]:
        """An attack vote on a wolf counts for nothing."""
        actions: dict[Cue, Action] = {}
        for row in self._counted():
            action, target = _CHOICES[row.kind], self._target(row, 1)
            phase = Phase(round=row.day, stage="day") if action is Vote else Phase(round=row.day + 1, stage="night")
            void = action is Attack and target and self._roles[target] == "werewolf"
            actions[Cue(self._name(row, 0), action, phase)] = action(target=None if void else target)
        for day in {row.day for row in self._rows}:
            actions |= self._talk(day) | self._whispers(day)
        return actions

    def _counted(self) -> list[_Row]:
        """The rows of choices. When someone votes again it is a revote, which replaces the whole ballot."""
        ballots: defaultdict[tuple[int, str], dict[str, _Row]] = defaultdict(dict)
        for row in self._of(*_CHOICES):
            ballot, name = ballots[row.day, row.kind], self._name(row, 0)
            if self._roles[name] != (role := _ACTORS.get(row.kind, self._roles[name])):
                raise self._error(row.line, f"{name} is no {role}, and so cannot {row.kind}")
            if name in ballot and row.kind in ("divine", "guard"):
                raise self._error(row.line, f"{name} cannot {row.kind} twice in one night")
            if name in ballot:
                ballot.clear()
            ballot[name] = row
        return [row for ballot in ballots.values() for row in ballot.values()]

    def check(self, transcript: Transcript) -> None:
        course = _Course(transcript)
        for row in self._rows:
            # Some servers played out the night after the deciding exile. None of it counts.
            too_late = row.day == course.last_night and row.kind in ("divine", "attack", "whisper")
            if not too_late and (problem := self._problem(row, course)):
                raise self._error(row.line, problem)
        stated = {(row.day, row.kind) for row in self._rows}
        missing = [f"day {d}'s exile of {name}" for d, name in course.exiles.items() if (d, "execute") not in stated]
        missing += [f"day {d}'s attack on {name}" for d, name in course.killed.items() if (d, "attack") not in stated]
        if not self._of("result"):
            missing.append("the result")
        if missing:
            raise self._error(self._rows[-1].line, f"the log ends with no row for {missing[0]}")

    def _problem(self, row: _Row, course: "_Course") -> str | None:
        if row.kind == "execute" and course.exiles.get(row.day) != self._name(row, 0):
            return f"{self._name(row, 0)} is exiled, but the votes exile {course.exiles.get(row.day, 'nobody')}"
        if row.kind == "execute" and row.cells[1:] and self._role(row) != self._roles[self._name(row, 0)]:
            return f"{self._name(row, 0)} is a {self._roles[self._name(row, 0)]}, not {row.cells[1]}"
        if row.kind == "attack":
            killed = self._target(row, 0) if row.cells[1].lower() == "true" else None
            if killed != (victim := course.killed.get(row.day)):
                return f"the attack kills {killed or 'nobody'}, but the actions kill {victim or 'nobody'}"
        if row.kind == "divine" and (target := self._target(row, 1)):
            reads = "WEREWOLF" if self._roles[target] == "werewolf" else "HUMAN"
            return None if row.cells[2].upper() == reads else f"{target} is no {row.cells[2]}"
        if row.kind == "result" and _WINNERS.get(row.cells[2].upper()) != course.winner:
            return f"the winner is {row.cells[2]}, but by the deaths it is {course.winner or 'not yet decided'}"
        if row.kind == "status":
            return self._status_problem(row, course)
        if row.kind in _TALK and (row.kind, self._name(row, 2)) not in course.speakers[row.day]:
            return f"{self._name(row, 2)} cannot {row.kind} on day {row.day}"
        return None

    def _status_problem(self, row: _Row, course: "_Course") -> str | None:
        name, status = self._name(row, 0), "".join(row.cells[2:3]).upper()
        if self._role(row) != self._roles[name]:
            return f"{name} was a {self._roles[name]} until now"
        dead = name in course.dead_before(row.day)
        too_late = self._attacked.get(course.last_night, ()) if course.last_night < row.day else ()
        if status in ("", "DEAD" if dead else "ALIVE") or name in too_late:
            return None
        return f"{name} is {status}, but by the votes and attacks is {'dead' if dead else 'alive'}"

    def _talk(self, day: int) -> dict[Cue, Action]:
        """The recorded speaker outbids the others."""
        phase, spoken = Phase(round=day, stage="day"), Counter[str]()
        actions: dict[Cue, Action] = {}
        for turn, row in enumerate(row for row in self._of("talk") if row.day == day):
            name = self._name(row, 2)
            actions[Cue(name, Bid, phase, turn)] = Bid(bid=1)
            actions[Cue(name, Speech, phase, spoken[name])] = Speech(words=row.cells[3])
            spoken[name] += 1
        return actions

    def _whispers(self, day: int) -> dict[Cue, Action]:
        """One to a round of the pack's talk, which keeps their order."""
        rows, phase = [row for row in self._of("whisper") if row.day == day], Phase(round=day + 1, stage="night")
        return {
            Cue(self._name(row, 2), PackTalk, phase, at): PackTalk(words=row.cells[3]) for at, row in enumerate(rows)
        }

    def _parse(self, lines: list[str]) -> list[_Row]:
        if len(lines) > LONGEST_LOG:
            raise self._error(LONGEST_LOG, f"a log can have up to {LONGEST_LOG:,} lines; give one game a file")
        rows: list[_Row] = []
        resaved = False
        for number, line in enumerate(lines, 1):
            match = _ROW.match(line)
            if match is None and not (rows and line.strip(" ,;\t|")):
                continue  # A blank row, or a title above the first.
            # Talk is not quoted, and may hold commas and line breaks.
            if match is None and rows[-1].kind in _TALK:
                rows[-1].cells[3] += f" {line}"
            elif match is None or (kind := match[3].lower()) not in _CELLS:
                raise self._error(number, f'"{line:.40}" is no row of an AIWolf log')
            else:
                if not rows:
                    resaved = match[2] != "," or line.lstrip().startswith('"') or line.rstrip().endswith(",")
                rows.append(_Row(number, int(match[1]), kind, _cells(match[4], match[2], kind, resaved=resaved)))
            if len(rows[-1].cells) < _CELLS[rows[-1].kind] or len(rows[-1].cells[-1]) > _LONGEST_TALK:
                raise self._error(number, f"this {rows[-1].kind} row is cut short, or far too long")
        talk = [row.cells for row in rows if row.kind in _TALK]
        # A number at the end of one speech is part of it. At the end of nearly all, it is the server's clock.
        if 2 * sum(bool(_TIMESTAMP.search(cells[3])) for cells in talk) > len(talk):
            for cells in talk:
                cells[3] = _unquoted(_TIMESTAMP.sub("", cells[3]))
        return [row for row in rows if row.kind not in _TALK or row.cells[3].strip(" ,;") not in _SILENCES]

    def _of(self, *kinds: str) -> list[_Row]:
        return [row for row in self._rows if row.kind in kinds]

    def _number(self, row: _Row, at: int) -> int:
        if not re.fullmatch(r"-?\d{1,4}", row.cells[at]):
            raise self._error(row.line, f'"{row.cells[at]:.20}" is not the number of a seat')
        return int(row.cells[at])

    def _name(self, row: _Row, at: int) -> str:
        if self._number(row, at) not in self._names:
            raise self._error(row.line, f"no status row has a seat {row.cells[at]}")
        return self._names[self._number(row, at)]

    def _target(self, row: _Row, at: int) -> str | None:
        return None if self._number(row, at) == -1 else self._name(row, at)

    def _role(self, row: _Row) -> Role:
        name = row.cells[1].lower().removeprefix("body")
        for role in ROLES:
            if role == name:
                return role
        raise self._error(row.line, f'our judge has no role "{row.cells[1]:.20}"')

    def _error(self, line: int, problem: str) -> BadInput:
        return BadInput(f"{self._path}, line {line}: {problem}")


class _Course:
    """What our judge made of the actions, by the log's days."""

    def __init__(self, transcript: Transcript) -> None:
        self.exiles: dict[int, str] = {}
        self.killed: dict[int, str] = {}
        self.speakers: defaultdict[int, set[tuple[str, str]]] = defaultdict(set)
        self.last_night = day = 0
        for _, event, _ in transcript.events:
            match event:
                case events.NightFell():
                    self.last_night = event.round
                case events.Dawned():
                    day = event.round
                case events.Died(cause="exile"):
                    self.exiles[day] = event.name
                case events.Died():
                    self.killed[day - 1] = event.name
                case events.Said() | events.PackSaid():
                    self.speakers[day].add(("talk" if isinstance(event, events.Said) else "whisper", event.actor))
                case events.Ended():
                    self.winner = event.winner

    def dead_before(self, day: int) -> set[str]:
        return {name for deaths in (self.exiles, self.killed) for when, name in deaths.items() if when < day}


def _cells(rest: str, delimiter: str, kind: str, *, resaved: bool) -> list[str]:
    """A spreadsheet that has saved the log has cut its talk into cells at each comma."""
    cells = rest.split(delimiter, 3 if kind in _TALK else -1)
    if resaved and kind in _TALK and cells[3:]:
        with suppress(csv.Error):
            talk = ",".join(next(csv.reader([cells[3].strip()], delimiter=delimiter, strict=True))).rstrip(", ")
            return [*map(_unquoted, cells[:3]), talk]
    return list(map(_unquoted, cells))


def _unquoted(cell: str) -> str:
    """As a spreadsheet would have quoted it."""
    cell = cell.strip()
    return cell[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]|"")*"', cell) else cell
