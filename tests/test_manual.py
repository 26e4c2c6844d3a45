"""The manual's commands and code run, at smaller sizes and with a scripted model; and its links lead somewhere."""

import re
import shutil
import sys
from pathlib import Path

import pytest

import townsfolk as tf
from tests.support.chance import at_random
from tests.support.pages import ROOT, blocks, follow_the_page, read_page
from tests.support.providers import thinking_in_secret
from tests.support.runs import command
from tests.support.server import Server
from townsfolk.viewer import window
from townsfolk.worlds.world import world_names

PAGES = ["README.md", *sorted(path.name for path in ROOT.glob("docs/*.md"))]
MODEL = {"--model MODEL": "--model gpt-6-luna --set memory.embedder=lexical --max-calls 20"}
ELSEWHERE = {
    "ablation.md": "test_examples.py",
    "codebooks.md": "coding/test_coding.py",
    "experiments.md": "test_examples.py",
    "tournaments.md": "test_examples.py",
    "extending.md": "seats/test_extending.py",
    "mechanics.md": "test_mechanics.py",
    "models.md": "test_check.py",
    "parts.md": "test_parts.py",
    "tools.md": "tools/test_scenarios.py",
    "pettingzoo.md": "learning/test_environment.py",
}


def save(page, nth, name, before=""):
    Path(name).write_text(before + blocks(read_page(page), "toml")[nth][1], encoding="utf-8")


@pytest.fixture(scope="module")
def _town(tmp_path_factory):
    return tf.run("town", seed=1, out=tmp_path_factory.mktemp("manual") / "town.db").path


@pytest.fixture
def town(_town):
    return tf.load(shutil.copy(_town, "town.db"))


@pytest.fixture
def model(monkeypatch):
    with Server(at_random) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        yield server


@pytest.fixture
def frames(monkeypatch):
    """A window draws one frame, and closes."""
    drawn = []
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(window, "run", lambda screen, controls: drawn.append(controls.draw(screen.get_surface())))
    return drawn


def test_every_page_that_shows_commands_or_code_is_followed_by_a_test():
    for page in (page for page in PAGES if blocks(read_page(page), "sh|python")):
        source = (ROOT / "tests" / ELSEWHERE.get(page, "test_manual.py")).read_text(encoding="utf-8")
        assert re.search(rf'follow_the_page\(\s*"{page}"', source), page


@pytest.mark.parametrize("page", [*PAGES, "../CONTRIBUTING.md"])
def test_a_pages_links_lead_to_files_and_headings_that_exist(page):
    here = ROOT / page if page == "README.md" else (ROOT / "docs" / page).resolve()
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", read_page(page)):
        target = here.parent / file if file else here
        assert target.exists(), file
        if heading:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], file


def test_the_readme_links_every_page_and_the_worlds_pages_have_the_same_sections():
    assert set(re.findall(r"\(docs/(\w+\.md)", read_page("README.md"))) == set(PAGES[1:])
    for world in sorted(set(world_names()) - {"lake"}):
        sections = re.findall(r"^## (.*)", read_page(f"{world}.md"), re.MULTILINE)
        assert sections == ["Rules", "Settings", "Players", "Measures", "Limits"], world


@pytest.mark.slow
class TestFollowing:
    def test_the_readme(self, model, frames):
        # `tests/test_installing.py` installs.
        others = {"pip install .\n": "", "seeds=5": "seeds=1, workers=1"}
        local = {"http://localhost:11434/v1": f"{model.url} --set memory.embedder=lexical --max-calls 20"}
        named = {
            "check town --model ": "check werewolf --set memory.embedder=lexical --model=",
            "--model gpt-6-luna": MODEL["--model MODEL"],
        }
        model.fault = thinking_in_secret(0)
        Path("examples").symlink_to(ROOT / "examples")
        printed = follow_the_page("README.md", others | local | named)
        assert ("Nora Quill" in printed, len(frames), Path("rumour.png").exists()) == (True, 1, True)
        assert ("\n0 conversations" in printed, "Herrmann" in printed) == (True, True)
        assert tf.load("mine-fork.db").digest != tf.load("mine.db").digest

    @pytest.mark.parametrize("seeds", [1, pytest.param(6, marks=pytest.mark.full)])
    def test_the_tutorial(self, seeds, model, frames, monkeypatch):
        save("tutorial.md", 0, "chat.toml")
        Path("measures.py").write_text(blocks(read_page("tutorial.md"), "python")[0][1])
        monkeypatch.delitem(sys.modules, "measures", raising=False)
        monkeypatch.syspath_prepend(Path.cwd())
        model.fault = thinking_in_secret(0)
        smaller = {
            "--out chat\n": f"--out chat --seeds {seeds} --workers 1\n",
            "check --model MODEL": "check werewolf --set memory.embedder=lexical --model gpt-6-luna",
            "MODEL --out chat-model --estimate": "gpt-6-luna --out chat-model --estimate --seeds 1",
        }
        printed = follow_the_page("tutorial.md", smaller)
        sys.modules.pop("measures", None)
        effects = tf.Study("chat").effects().set_index("outcome")
        assert effects.difference["heard"] > 0
        assert tf.Study("chat").run(0, "chat").table("messages").words[0] in printed
        if seeds == 6:
            assert list(effects.verdict) == ["positive", "positive"]

    def test_runs_analysis_and_the_viewer(self, town, frames):
        tf.run("werewolf")
        tf.run("arena", settings={"days": 5})
        follow_the_page("viewer.md")
        assert (len(frames), Path("heard.png").exists()) == (3, True)
        assert "is what its scenario" in follow_the_page("runs.md", {"days=3": "days=2.1"})
        printed = follow_the_page("analysis.md", {"fork.db": "off.db", "seed=1,": 'settings={"days": 0.3},'})
        assert ("concert" in printed, Path("off.html").exists(), tf.load("stepped.db").status) == (
            True,
            True,
            "finished",
        )

    def test_tracing(self):
        Path("examples").symlink_to(ROOT / "examples")
        assert '4 of 4 have heard "birthday supper"' in follow_the_page("trace.md")

    def test_the_town_and_its_cities(self, model):
        assert "have heard" in follow_the_page("town.md", {"run town": "run town --set days=0.5"})
        Path("people.csv").write_text("name,Party ID,kids,rent\nAnn Lee,1,2,900\nBo Chen,2,NA,700\n")
        smaller = {"residents=1000": "residents=30", "run city": "run city --set days=0.4"}
        follow_the_page("city.md", smaller | MODEL)
        assert (len(tf.load("city.db").seats), tf.load("city-2.db").seats) == (30, ("Ann Lee", "Bo Chen"))
        save("city.md", 0, "cast.toml")
        assert "Bo Chen votes Liberal." in set(tf.run("cast.toml", settings={"days": 0.01}).events.text)

    def test_casts_and_the_panel(self, model):
        Path("people.csv").write_text("name,Party ID,kids,rent\nAnn Lee,1,2,900\nBo Chen,2,NA,700\n")
        assert "plays Bo Chen" in follow_the_page("casts.md")
        save("casts.md", 0, "cast.toml")
        assert "8400 dollars a year" in tf.preview("cast.toml").people.memories[1]
        shutil.copytree(ROOT / "examples/fare", ".", dirs_exist_ok=True)
        Path("people.csv").write_text("\n".join(Path("people.csv").read_text().splitlines()[:13]))
        assert "after only, weighted" in follow_the_page("panel.md", {"--model MODEL": "--model actor"})

    def test_the_lab_and_its_people(self, model):
        save("lab.md", 0, "mine.toml")
        assert len(tf.run("mine.toml").table("rounds")) == 80
        assert "Herrmann" in follow_the_page(
            "lab.md", {"--seeds 1": "--seeds 1 --set people=8 --set rounds=2 --redeals 2"}
        )
        smaller = {"--seeds 3": "--seeds 2 --set people=4 --workers 1", "--only defaults --max-calls 2000": ""}
        model = {
            "--model MODEL": "--model actor --set memory.embedder=lexical --only defaults --set people=2 --workers 1"
        }
        assert "effect of punishment=yes" in follow_the_page("people.md", smaller | model)

    def test_the_tables_that_the_pages_on_scenarios_show(self, model):
        save("scenarios.md", 0, "shown.toml")
        Path("my-speech.jinja").write_text("Speak, {{ persona.name }}.")
        halt = str(ROOT / "townsfolk/worlds/town/scenarios/maps/halt.toml")
        cast = [{"name": "Nora Quill", "home": "Station House"}]
        assert tf.estimate("shown.toml", settings={"map": halt, "residents": cast, "days": 0.3}).calls.sum() > 0
        save("town.md", 0, "few.toml", 'world = "town"\n[[residents]]\nname = "Jonah Reed"\nhome = "Orchard End"\n')
        assert "on fire" in " ".join(tf.run("few.toml", settings={"map": halt, "days": 0.4}).events.text)
        save("team.md", 1, "roles.toml", 'world = "team"\ntask = "translation"\n')
        assert set(tf.run("roles.toml").seats) == {"Editor", "Desk", "Ana", "Ben"}

    def test_hours_work_and_gatherings(self, cli):
        cli("new", "town.toml")
        save("routines.md", 0, "nights.toml")
        assert 'Finn Oake: "He naps whenever he likes."' in follow_the_page("routines.md")

    def test_werewolf_and_the_audit(self):
        assert "your role is" in follow_the_page("werewolf.md")
        Path("my-scenario.toml").write_text('world = "werewolf"')
        smaller = {"--seeds 100": "--seeds 2", "--seeds 1\n": "--seeds 1 --set days=0.4 --redeals 2\n"}
        called = {"def test_my_world():": "if True:"}
        assert follow_the_page("audit.md", smaller | called).count("No leak was found.") == 2

    def test_markets(self):
        smaller = {"run vending": "run vending --set days=10", "run arena": "run arena --set days=60"}
        unplayed = {"turn.ask.action(\n": "from townsfolk.worlds.market.vending.actions import Chores\nChores(\n"}
        assert "price_war" in follow_the_page("market.md", smaller | unplayed)

    def test_teams(self, model, monkeypatch):
        assert "debate" in follow_the_page("team.md", {"--seeds 30": "--seeds 2 --workers 1"} | MODEL)
        save("team.md", 0, "own.toml")
        assert tf.estimate("own.toml", model="any").calls.sum() > 0
        Path("mine.py").write_text(blocks(read_page("team.md"), "python")[0][1])
        monkeypatch.delitem(sys.modules, "mine", raising=False)
        monkeypatch.syspath_prepend(".")
        run = tf.run("team", settings={"tools": ["python:mine.Stock"], "pattern": "python:mine.second_opinion"})
        del sys.modules["mine"]
        assert run.metrics["messages"] == 2

    def test_the_societies(self, model, frames):
        smaller = {"agents=30": "agents=6", "years=5": "years=2"}
        short = {"--max-cost 5": "--set agents=4 --set years=2 --set weeks=1 --set memory.embedder=lexical"}
        assert "economic,reward" in follow_the_page("life.md", smaller | short)
        assert '"role": "assistant"' in Path("training.jsonl").read_text(encoding="utf-8")
        smaller = {"--seeds 20": "--seeds 2 --workers 1 --set agents=8"}
        assert "herding_up" in follow_the_page("forum.md", smaller | {"run forum": "run forum --set days=1"})
        save("forum.md", 0, "graph.toml")
        assert len(tf.run("graph.toml", settings={"days": 0.001}).table("follows")) == 3
        assert "efficiency" in follow_the_page("gigs.md", smaller)

    def test_a_gig_market_with_tasks_of_ones_own(self, model, cli, monkeypatch):
        save("gigs.md", 0, "mine.toml")
        Path("checks.py").write_text(blocks(read_page("gigs.md"), "python")[0][1])
        monkeypatch.setattr(sys, "path", [*sys.path])
        assert "add --model" in cli("run", "mine.toml").output
        run = tf.run("mine.toml", out="own.db", model="actor", settings={"memory.embedder": "lexical"})
        del sys.modules["checks"]
        assert (run.metrics["needs"], run.metrics["accuracy"] is None) == (3, False)

    def test_taking_a_seat(self, model, frames):
        printed = follow_the_page("play.md", MODEL)
        assert ("You are Nora Quill" in printed, "You lead." in printed, len(frames)) == (True, True, 1)

    def test_studies(self, model, monkeypatch):
        from distributed import LocalCluster

        save("studies.md", 0, "rumour.toml")
        Path("measures.py").write_text("def words_said(run):\n    return run.events.text.str.len().sum()")
        monkeypatch.delitem(sys.modules, "measures", raising=False)
        monkeypatch.syspath_prepend(Path.cwd())
        few = '[{name="Marta Vidal", home="Quill Cottage"}, {name="Ann Lee", home="Quill Cottage"}]'
        Path("questions.toml").write_text('[[items]]\nname = "worried"\nkind = "number"\ntext = "How worried?"\n')
        treatment = '[{name="note", at="day 1 09:00", message="Hello.", share=0.5}]'
        settings = f"days = 1\nresidents = {few}\nhappenings = []\nwhispers = []\ntreatments = {treatment}\n"
        text = Path("rumour.toml").read_text().replace("seeds = 10", "seeds = 1").replace("days = 1\n", settings)
        Path("rumour.toml").write_text(text)
        with LocalCluster(
            n_workers=1, processes=False, protocol="tcp://", host="127.0.0.1", dashboard_address=None
        ) as dask:
            # The last block needs SLURM.
            others = {'pip install ".[dask]"\n': "", "--seeds 100": "--seeds 2 --workers 1"}
            others["```python\nfrom dask"] = "```text\nfrom dask"
            cluster = {"tcp://127.0.0.1:8786": f"{dask.scheduler_address} --out cluster"}
            follow_the_page("studies.md", others | cluster | MODEL)
        assert (len(tf.Study("talk").results), tf.Study("cluster").unfinished) == (6, 0)
        assert tf.Study("exiles").results["wolves exiled"].max() == 2
        assert tf.Study("cluster").results.query("arm.str.startswith('rumour')").knows.min() >= 1

    def test_a2a(self):
        with command("serve", "--port", 0) as server:
            try:
                url = re.search(r"http://\S+\d", server.stdout.readline())[0]
                # `tests/remote` plays against the page's own agent.
                others = {
                    "townsfolk serve   ": "",
                    "```python": "```text",
                    "--players": "--seeds 2 --workers 1 --players",
                }
                follow_the_page("a2a.md", others | {"http://127.0.0.1:8642": url})
            finally:
                server.kill()
        assert (tf.load("game.db").status, len(tf.Tournament("werewolf-tournament").deals)) == ("finished", 2)

    def test_importing(self, shared):
        shutil.copy(ROOT / "tests/fixtures/aiwolf.log", "game.log")
        (recording,) = shared.glob("data/**/compressed_storage/*")
        real = {
            "generative_agents/environment/frontend_server": recording.parents[1].as_posix(),
            "NAME": recording.name,
        }
        follow_the_page("importing.md", real | {"base_the_ville_n25\n": "base_the_ville_n25 --set days=0.01\n"})
        assert [tf.load(each).world for each in ("base_the_ville_n25.db", "day.db", "game.db")] == [
            "town",
            "town",
            "werewolf",
        ]
