"""The two scenarios on the web, in real Chromium, and a person who is asked while a team works on."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

import townsfolk as tf
from tests.support.pages import follow_the_page
from tests.support.runs import command, texts
from tests.support.tools import leaving_no_process, needs_browser, take_tools_away
from tests.team.games import answer, play
from tests.voice.fakes import Codec, is_speech, sound_of, text_of
from tests.voice.stage import Keys, Stage
from townsfolk.integrations.voice.console import Engines, VoiceConsole
from townsfolk.integrations.voice.playing import table_of
from townsfolk.llm.settings import Limits
from townsfolk.replays.reader import RunFile
from townsfolk.runs import commands, human_seat
from townsfolk.runs.scenarios import Options
from townsfolk.sim.tools import ToolResult

# What the user of seed 0 is told.
ANSWERS = ["Hamid Novak", "01632 960387", "47", "Fenby", "woodcarving", "07700-900361"]


@pytest.fixture
def steps(monkeypatch):
    """What the real browser did, in order: each page shown, and `closed` with the seat."""
    from townsfolk.integrations.tools.browser import Browser

    log, browse, end_session = [], Browser.browse, Browser.end_session

    async def noted_browse(self, *given):
        log.append((result := await browse(self, *given)).text)
        return result

    async def noted_end(self, user):
        await end_session(self, user)
        log.append(f"closed {user}")

    monkeypatch.setattr(Browser, "browse", noted_browse)
    monkeypatch.setattr(Browser, "end_session", noted_end)
    return log


@needs_browser
@pytest.mark.slow
def test_the_first_find_stops_the_other_searchers_and_closes_their_browsers(steps, monkeypatch):
    with leaving_no_process() as seen:
        follow_the_page("tools.md", {'pip install ".[browser,mcp]"': "", "townsfolk play team-form --as User\n": ""})
    run = tf.load("team-search.db")
    assert "chromium" in seen
    assert (run.metrics["score"], texts(run, "ruled")) == (1, ["Settled by: Esme.", "Stopped: Bram."])
    assert any("Farid Novak" in each and "Room 706" in each for each in steps)
    assert '"found":true' in [row.data for row in RunFile(run.path).events() if row.kind == "answered"][-1]
    assert 'medicine: "down"' in texts(run, "handed_in")[0]
    assert {each for each in steps if each.startswith("closed")} == {
        f"closed {name}'s tools" for name in ("Bram", "Cleo", "Dev", "Esme")
    }
    take_tools_away(monkeypatch)
    assert tf.verify(run.path).digest == run.fork(at="5").digest == run.digest


@needs_browser
@pytest.mark.slow
def test_the_form_is_filled_while_the_user_is_still_answering_by_voice(steps):
    answers, codec, overlaps = list(ANSWERS), Codec(), []

    def person():
        """Holds the second answer back until the first is on the page, which it never is if the clerk waits."""
        if text_of(stage.played[-1]) != "What do you answer?":
            return None
        for _ in range(600 if len(answers) == 5 else 0):
            if any("Hamid Novak" in each for each in steps):
                overlaps.append(True)
                break
            time.sleep(0.1)
        return sound_of(answers.pop(0))

    invocation = commands.Invocation(Options(), Limits())
    spec = human_seat.with_a_person("team-form", "User", 0, invocation)
    console = VoiceConsole(table_of(spec), Engines(codec, codec, is_speech), stage := Stage(person), Keys())
    with leaving_no_process():
        run = tf.load(commands.record(spec, None, human_seat.at_console(invocation, console)).path)
    spoken = [text_of(each) for each in stage.played]
    assert (run.metrics["score"], overlaps, answers) == (1, [True], [])
    assert "What is your age?" in spoken
    assert "The page refuses: Phone number" in next(each for each in steps if "01632" in each)
    assert "It scores 100%" in spoken[-1]


class Asker(tf.Player):
    def act(self, turn):
        return turn.ask.action(ask_user=[{"question": f"Question {turn.number}?"}])


@pytest.mark.slow
def test_the_user_answers_at_the_keyboard_and_ctrl_c_ends_the_wait(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    options = ["--set", "task=Ask me things.", "--set", "pattern=single", "--seat", f"Ada=python:{__name__}.Asker"]
    with command("play", "team", "--as", "User", "--out", "a.db", *options, stdin=subprocess.PIPE) as process:
        process.stdin.write("Oui, déjà\n")
        process.stdin.flush()
        assert any("Question 1?" in line for line in process.stdout)
        os.kill(process.pid, signal.SIGINT)
        assert process.wait(60) == 130
    assert 'User to Ada: "Oui, déjà"' in texts(tf.load("a.db"), "said")


@pytest.mark.parametrize(
    ("sent", "score"), [({}, 0), ({"name": "hamid novak", "phone": "01632 960387", "age": "47"}, 0.4)]
)
def test_a_form_scores_by_what_the_site_was_sent_and_not_by_what_the_team_says(sent, score):
    class Site(tf.Player):
        def observe(self, events, journal):
            self.pages = [*getattr(self, "pages", []), *(page.text for told in events for page in told.event.pages)]

        def act(self, turn):
            return ToolResult(sent=tuple(sent.items()))

    class Clerk(tf.Player):
        def act(self, turn):
            return turn.ask.action(**(answer(booking=site.pages[-1]) if turn.number else {"browse": [{}]}))

    players = {"Ada": Clerk(), "Ada's tools": (site := Site())}
    assert play(task="form", pattern="single", players=players).metrics["score"] == score
