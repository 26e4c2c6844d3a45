"""Real games, played through our judge."""

import json
from pathlib import Path

import pytest

import townsfolk as tf
from tests.support.runs import texts
from tests.werewolf.games import deaths, stage, told
from townsfolk.worlds.werewolf import events
from townsfolk.worlds.werewolf.actions import Attack, Check, Confess, Poison, Save, Vote

LOG = (Path(__file__).parents[1] / "fixtures" / "aiwolf.log").read_text(encoding="utf-8")


def test_a_log_becomes_a_run_that_keeps_its_talk_and_verifies(cli):
    Path("game.log").write_text(LOG, encoding="utf-8")
    summary = json.loads(cli("import", "game.log", "--out", "game.db", "--json").stdout)
    run = tf.verify("game.db")
    assert (summary["metrics"]["village_won"], summary["calls"], summary["fallbacks"], run.minds) == (
        1,
        0,
        0,
        "recorded (7)",
    )
    assert [text.split()[0] for text in texts(run, "died")] == ["Agent[02]", "Agent[04]", "Agent[01]", "Agent[05]"]
    assert [data["words"] for data in run.events.data if "words" in data] == [
        "Hello, everyone, and good luck.",
        "Lie low.",
        "I will.",
        'I am the seer; Agent[02] is a "werewolf".',
        "Vote with me.",
        "Zoë would never believe that.",
    ]
    assert texts(run, "pack_said", seat="Agent[07]") == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2,execute,4", "2,execute,5", "line 30: Agent[05] is exiled, but the votes exile Agent[04]"),
        ("1,attack,1,false", "1,attack,1,true", "line 24: the attack kills Agent[01], but the actions kill nobody"),
        ("0,VILLAGER", "0,WEREWOLF", "line 36: the winner is WEREWOLF, but by the deaths it is village"),
        ("2,status,1,SEER,ALIVE", "2,status,1,SEER,DEAD", "line 25: Agent[01] is DEAD"),
        ("0,divine,1,2,WEREWOLF", "0,divine,1,2,HUMAN", "line 12: Agent[02] is no HUMAN"),
        ("2,vote,1,5", "2,talk,0,0,2,Boo", "line 27: Agent[02] cannot talk on day 2"),
        ("2,vote,1,5", "2,vote,1,9", "line 27: no status row has a seat 9"),
        ("2,vote,1,5", "2,vote,1", "line 27: this vote row is cut short"),
        ("2,vote,1,5", "oops", 'line 27: "oops" is no row'),
        ("4,result,3,0,VILLAGER", "", "line 35: the log ends with no row for the result"),
        ("2,attack,1,true", "", "no row for day 2's attack on Agent[01]"),
        ("2,execute,4,VILLAGER", "2,execute,4,SEER", "line 30: Agent[04] is a villager, not SEER"),
        ("0,divine,1,2,WEREWOLF", "0,divine,4,2,WEREWOLF", "line 12: Agent[04] is no seer"),
        ("0,divine,1,2,WEREWOLF", "0,divine,1,3,BANANA", "line 12: Agent[03] is no BANANA"),
        ("1,guard,3,1,SEER", "1,divine,1,3,HUMAN", "line 22: Agent[01] cannot divine twice"),
        ("4,result", "9,attack,6,true\n4,result", "line 36: the attack kills Agent[06]"),
        ("7,POSSESSED", "7,FOX", 'line 7: our judge has no role "FOX"'),
        ("status", "state", "no world can read this"),
    ],
)
def test_a_log_that_does_not_add_up_is_refused_with_its_line(cli, old, new, message):
    Path("game.log").write_text(LOG.replace(old, new), encoding="utf-8")
    assert message in cli("import", "game.log", "--out", "game.db", status=2).stderr
    assert not Path("game.db").exists()


def test_a_timestamp_after_each_speech_is_no_part_of_it(cli):
    Path("plain.log").write_text(LOG.replace("Vote with me.", "Call,1234567890"), encoding="utf-8")
    rows = Path("plain.log").read_text(encoding="utf-8").splitlines()
    stamped = [f"{row},1770000001" if ",talk," in row or ",whisper," in row else row for row in rows]
    Path("stamped.log").write_text("\n".join(stamped), encoding="utf-8")
    for name in ("plain", "stamped"):
        cli("import", f"{name}.log", "--out", f"{name}.db")
    assert ",Over" in LOG
    assert texts(tf.load("stamped.db"), "said", "pack_said") == texts(tf.load("plain.db"), "said", "pack_said")
    assert 'Agent[01] said: "Call,1234567890"' in texts(tf.load("plain.db"), "said")


def test_revotes_line_breaks_in_talk_and_a_night_after_the_end_are_taken_as_servers_write_them(cli):
    log = LOG.replace("3,vote,3,5", "3,vote,3,7\n3,vote,5,7\n3,vote,7,3\n3,vote,6,3\n3,vote,3,5")
    log = log.replace("Vote with me.", "Vote\n\nwith me.").replace("4,result", "3,whisper,0,0,5,Alas.\n4,result")
    Path("game.log").write_text(log, encoding="utf-8")
    cli("import", "game.log", "--out", "game.db")
    assert 'Agent[01] said: "Vote with me."' in texts(tf.load("game.db"), "said")


@pytest.mark.slow
def test_every_aiwolf_contest_game_gives_its_recorded_deaths_and_winner(shared, cli):
    logs = sorted(shared.glob("data/werewolf/aiwolf/*/*.log"))
    assert len(logs) == 67
    for log in logs:
        rows = [line.split(",") for line in log.read_text().split()]
        recorded = [int(row[2]) for row in rows if row[1] == "execute" or (row[1] == "attack" and row[3] == "true")]
        cli("import", log, "--out", "game.db", "--force")
        run = tf.load("game.db")
        died = [int(text[6:8]) for text in texts(run, "died")]
        # A night that some servers played after the game was decided is not ours.
        assert died == [seat for seat in recorded if seat > 0][: len(died)], log
        assert len(died) >= sum(seat > 0 for seat in recorded) - ("nlp2025" in log.parts), log
        assert run.metrics["wolves_won"] == (rows[-1][-1] == "WEREWOLF"), log


def fanlang_moves(record):
    def seats(role):
        return " ".join(seat for seat in record["roles"] if record["roles"][seat] == role)

    def name(seat):
        return None if seat == -1 else str(seat)

    night = {"Seer": ("Seer", Check), "Werewolf": ("Werewolf", Attack)}
    night |= {"Witch antidote": ("Witch", Save), "Witch poison": ("Witch", Poison)}
    for key, phase in record.items():
        for what, value in phase.items() if key.startswith("Day") else ():
            number = int(key.split()[1])
            if what in night:
                yield number, seats(night[what][0]), night[what][1], name(value)
            elif what == "suicide":
                yield number, name(value), Confess, name(value)
            elif what.startswith("Voting Pattern"):
                yield from ((number, v, Vote, name(t), "runoff" if "2" in what else "day") for v, t in value.items())


def test_every_fanlang_human_game_gives_its_recorded_deaths_and_winner(shared):
    files = sorted(shared.glob("data/werewolf/fanlang9/*.json"))
    assert len(files) == 11
    rules = {"witch_saves_self": "always", "self_vote": True, "confession": True, "wolves_win": "either_group"}
    causes = {"killed": "night", "poisoned": "night", "exiled": "exile", "suicide": "confession"}
    for file in files:
        record = json.loads(file.read_text())
        game = stage({seat: role.lower() for seat, role in record["roles"].items()}, [*fanlang_moves(record)], **rules)
        nights = [sorted(map(str, phase["Death Message"])) for key, phase in record.items() if key.endswith("Night")]
        assert dict(deaths(game)) == {seat: causes[end] for seat, end in record["final"].items() if end in causes}, file
        assert [sorted(dawn.dead) for dawn in told(game, events.Dawned)] == nights, file
        assert told(game, events.Ended)[0].winner == (
            "werewolves" if "Werewolves" in record["Game Result"] else "village"
        )
        assert not any(
            "not an option" in each.reason for r in game.transcript.asks.values() for each in r.journal.fallbacks
        )
