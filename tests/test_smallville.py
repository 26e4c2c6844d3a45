import json
import re
import shutil
import threading
import unicodedata
from pathlib import Path
from random import Random

import pytest
from hypothesis import HealthCheck, given, settings

import townsfolk as tf
from tests.maps.damage import EDITS, damage
from tests.support.runs import command, model_run
from tests.support.server import Reply, Server, error
from tests.viewer.driving import User
from townsfolk.runs.scenarios import Options, resolve
from townsfolk.worlds.town.maps.sources import check_table
from townsfolk.worlds.town.recorded import read_recording
from townsfolk.worlds.town.smallville import read_simulation

STORAGE = "data/smallville/environment/frontend_server/storage"


@pytest.fixture
def tiny():
    """A simulation folder of our own making, in the layout of Generative Agents."""

    def layer(*rows):
        return ", ".join(cell for row in rows for cell in row)

    persona = "storage/sim/personas/{}/bootstrap_memory/{}.json"
    files = {
        "storage/sim/reverie/meta.json": {
            "curr_time": "March 3, 2024, 06:00:00",
            "sec_per_step": 10,
            "maze_name": "dale",
            "persona_names": ["Ann Lee", "Bob Ray"],
        },
        "storage/sim/environment/0.json": {"Ann Lee": {"x": 0, "y": 0}, "Bob Ray": {"x": 1, "y": 0}},
        "matrix/maze_meta_info.json": {"maze_width": 5, "maze_height": 2},
        "matrix/maze/collision_maze.csv": layer("00900", "00000"),
        "matrix/maze/sector_maze.csv": layer("11022", "00000"),
        "matrix/maze/arena_maze.csv": "3,3,0,4,4\n-1,-1,-1,-1,-1\n",
        "matrix/maze/game_object_maze.csv": layer("55006", "00000"),
        "matrix/special_blocks/sector_blocks.csv": "1, Dale, Hut \n2, Dale, Tea Shop",
        "matrix/special_blocks/arena_blocks.csv": "3, Dale, Hut, bedroom\n4, Dale, Tea Shop, cafe",
        "matrix/special_blocks/game_object_blocks.csv": "5, Dale, <all>, bed\n6, Dale, <all>, table",
        "agent_history_init_n2.csv": 'Name,Whisper\nAnne Lee,"Bob Rey is your friend; You hum, always;"\n',
        persona.format("Bob Ray", "associative_memory/nodes"): {
            "n2": {"node_count": 2, "description": "bed is idle", "filling": None},
            "n1": {"node_count": 1, "description": "Bob Ray found a coin", "filling": "x"},
        },
    }
    for name in ("Ann Lee", "Bob Ray"):
        scratch = {"lifestyle": "Wakes up around 7amam", "daily_plan_req": "", "living_area": "Dale:hut:bedroom"}
        files[persona.format(name, "scratch")] = scratch
        files[persona.format(name, "spatial_memory")] = {"Dale": {"Tea Shop": {"cafe": ["table"], "attic": []}}}
    for name, content in files.items():
        path = Path(name if name.startswith("storage") else f"static_dirs/assets/dale/{name}")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
    return "storage/sim"


def test_a_simulation_folder_runs_for_two_days_with_its_map_personas_and_history(tiny):
    run = tf.run(tiny)
    background = run.memories.query("kind == 'background'").groupby("name").text.agg(list)
    assert background["Ann Lee"][1:] == ["Bob Ray is your friend", "You hum, always"]
    assert background["Bob Ray"][1:] == ["Bob Ray found a coin"]
    assert "finished at day 3 06:00" in repr(run)
    assert run.table("positions", at="day 2 02:00").values.tolist()[0][3:] == ["Hut: bedroom", "sleeping"]


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("matrix/maze/collision_maze.csv", "0,0,0", "has 3 tiles, and a map of 5 by 2 needs 10"),
        ("matrix/maze/sector_maze.csv", "1,x", 'line 1: "x" is not a tile number'),
        ("matrix/maze/collision_maze.csv", "0,0\n" * 5, "line 1: has 2 tiles, and the map is 5 wide"),
        ("matrix/maze/collision_maze.csv", "0,0,9,0,0" + ",-1" * 5, "has both -1 and 0"),
        ("matrix/special_blocks/sector_blocks.csv", "1, Dale, Hut\n2, Dale, Tea, Cake", "line 2: .* in quotes"),
        ("matrix/maze_meta_info.json", '{"maze_width": 4000, "maze_height": 4000}', "the limit is 10,000,000"),
        ("../../../storage/sim/environment/0.json", '{"Bob Rey": {"x": 0, "y": 0}}', 'did you mean "Bob Ray"'),
    ],
)
def test_a_damaged_folder_is_refused_with_the_file_and_the_cause(tiny, file, text, message):
    Path("static_dirs/assets/dale", file).write_text(text)
    with pytest.raises(tf.BadInput, match=f"{Path(file).name}.*{message}"):
        tf.run(tiny)


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("maze/collision_maze.csv", "-1;-1;0;-1;-1\n\n-1;-1;-1;-1;-1"),
        ("maze/collision_maze.csv", "-1,-1,-2147483639,-1,-1" + ",-1" * 5),
        ("maze/game_object_maze.csv", "5,-2147483643,0,0,6.0" + ",0" * 5),
        ("special_blocks/arena_blocks.csv", "Arenas\nid;world;sector;arena\n3;Dale;HUT;bedroom\n4;Dale;tea  shop;cafe"),
        ("maze_meta_info.json", '{"Maze_Width": "5", "MAZE_HEIGHT ": 2}'),
    ],
)
def test_a_matrix_is_the_same_as_tiled_or_a_spreadsheet_saves_it(tiny, file, text):
    before = read_simulation(Path(tiny), {})
    Path("static_dirs/assets/dale/matrix", file).write_text(text)
    assert read_simulation(Path(tiny), {}) == before


def test_the_tiled_map_beside_a_matrix_says_where_the_roads_are(tiny):
    Path("static_dirs/assets/dale/visuals").mkdir()
    Path("static_dirs/assets/dale/visuals/dale.tmx").write_text(
        '<map width="5" height="2" tilewidth="8" tileheight="8"><layer name="Exterior Ground L1">'
        '<data encoding="csv">0,0,0,0,0,0,7,7,7,0</data></layer></map>'
    )
    assert read_simulation(Path(tiny), {})["map"].ground[1] == " ::: "


ASSETS, SIM = "static_dirs/assets/dale", "storage/sim"
HISTORY, ANN = f"{ASSETS}/agent_history_init_n2.csv", f"{SIM}/personas/Ann Lee/bootstrap_memory/scratch.json"
META = f"{SIM}/reverie/meta.json"


def customised(changes, **settings):
    """The tiny simulation's scenario, with files written, removed (None) or given other keys (a dict)."""
    for name, change in changes.items():
        if change is None:
            Path(name).unlink()
        else:
            is_text = isinstance(change, str)
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(change if is_text else json.dumps(json.loads(Path(name).read_text()) | change))
    return resolve(SIM, Options(settings))[2]


@pytest.mark.parametrize(
    ("changes", "memories", "note"),
    [
        ({HISTORY: None, f"{ASSETS}/village.csv": "Name,Whisper\nAnn Lee,Bees"}, ["Bees"], "history is village.csv"),
        ({HISTORY: "agents,whispers\nAnn Lee,Bees; Tea, hot\nBob Ray,a; b"}, ["Bees", "Tea, hot"], "statements: 4"),
        ({HISTORY: 'Past,Who,Checked\n"Bees, wasps",Ann Lee,yes'}, ["Bees, wasps"], "statements: 1"),
        ({HISTORY: "Ann Lee;Bees\nBob Ray;Tea\nZed;Ale"}, ["Bees"], "rows for Zed are not used"),
        ({HISTORY: 'Name,Whisper\nAnn Lee,"Bees" sting\nBob Ray,"a\nb"'}, ["Bees sting"], "statements: 2"),
        ({f"{SIM}/personas/own.csv": "Name,Whisper\nAnn Lee,Bees"}, ["Bees"], "own.csv has nothing for Bob Ray"),
        ({HISTORY: "Name,Whisper\nAnn Lee,Bees\nZed,Ale\nYan,Ale"}, [], "No history was loaded.*--set history=FILE"),
        ({HISTORY: None, f"{ASSETS}/old_history.csv": "\0\1"}, [], "Passed over: old_history.csv"),
        ({META: {"step": 7}}, [], "has been run before"),
    ],
)
def test_a_history_is_found_by_whom_it_names_and_the_remarks_say_what_was_read(tiny, changes, memories, note):
    scenario = customised(changes)
    assert list(scenario.residents[0].memories) == memories
    assert re.search(note, " ".join([*scenario.remarks, *scenario.guesses]))


def test_of_histories_that_fit_alike_the_user_chooses(tiny, cli):
    files = {f"{ASSETS}/{arm}.csv": f"Name,Whisper\nAnn Lee,Tax is {arm}" for arm in ("high", "low")}
    with pytest.raises(
        tf.BadInput, match=r"high.csv and low.csv fit the personas alike; choose one with --set history="
    ):
        customised(files | {HISTORY: None})
    assert customised({}, history="none").residents[0].memories == ()
    assert "The history is low.csv" in cli("run", tiny, "--set", "history=low", "--set", "days=0.002").output
    assert "Tax is low" in set(tf.load("sim.db").memories.text)


@pytest.mark.parametrize(
    ("changes", "note"),
    [
        ({META: {"maze_name": "dale_school"}}, 'no map "dale_school", so the map is the only one, dale'),
        ({META: {"sec_per_step": 300}}, "so a tick is 60"),
        (
            {f"{SIM}/environment/0.json": {"Ann Lee": {"x": 2, "y": 0}}},
            "Ann Lee starts on the nearest free tile, [1, 0]",
        ),
        ({f"{SIM}/environment/0.json": {"Ann Lee": {"x": 99, "y": 1}}}, "nearest free tile, [4, 1]"),
        ({ANN: {"living_area": "Dale:Hut Flat:den"}}, 'Ann Lee lives at "Hut"'),
        ({ANN: {"living_area": "Dale:Hut:bedroomm"}}, 'Ann Lee lives at "Hut: bedroom"'),
        ({ANN: {"age": "thirty", "innate": ["calm", "kind"]}}, '"thirty" is no number'),
        ({f"{ASSETS}/matrix/maze/collision_maze.csv": "0,0,9,0,0,0,0,9,0,0"}, '"Tea Shop: cafe" cannot be reached'),
        ({f"{ASSETS}/matrix/special_blocks/arena_blocks.csv": "3, Dale, Hut, bedroom"}, "has no name for tile 4"),
        ({f"{ASSETS}/matrix/special_blocks/sector_blocks.csv": "1,D,Inn\n1,D,Hut\n2,D,Tea Shop"}, "has another name"),
        ({f"{ASSETS}/visuals/dale.json": "{"}, "The map is drawn without dale.json"),
    ],
)
def test_what_the_original_tolerates_runs_with_a_note(tiny, changes, note):
    assert note in " ".join(customised(changes).guesses)


def test_python_is_warned_of_a_guess_and_not_of_what_was_only_read(tiny):
    customised({META: {"maze_name": "dale_school"}})
    with pytest.warns(UserWarning, match='no map "dale_school"') as caught:
        run = tf.run(tiny, settings={"days": 0.002})
    assert "The history is" not in str(caught[0].message)
    assert re.search('The history is.*no map "dale_school"', " ".join(run.remarks))


def test_a_setting_mends_what_the_folder_holds(tiny):
    shutil.copytree(ASSETS, f"{ASSETS}_2")
    changes = {ANN: {"living_area": "Dale:Mill:loft"}, META: {"maze_name": "school", "curr_time": "soon"}}
    settings = {}
    for message, mend in (
        ("--set maze=NAME", {"maze": "dale_2"}),
        ("Ann Lee. Add --set residents.0.home=PLACE", {"residents[0].home": "Tea Shop"}),
        ("start: 'soon' is not one sure date", {"start": "3 March 2024"}),
    ):
        with pytest.raises(tf.BadInput, match=message):
            customised(changes | {f"{SIM}/environment/0.json": "{}"}, **settings)
        settings |= mend
    assert customised({}, **settings).residents[0].home == "Tea Shop"


def test_a_fork_may_rename_the_parts_of_its_map(tiny):
    remaps = {"sector": {"Tea Shop": "Depot"}, "arena": {"cafe": "yard"}, "game_object": {"table": "pump"}}
    assert customised({META: {"block_remaps": remaps}}).map.find("Depot: yard: pump").thing.tiles == ((4, 0),)


def test_a_folder_that_has_left_its_clone_says_where_its_map_should_be(tiny):
    shutil.rmtree("static_dirs")
    with pytest.raises(tf.BadInput, match="its map should be in"):
        tf.run(tiny)


def test_in_smallville_knowing_of_the_candidacy_is_not_mentioning_the_election(shared):
    run = tf.run(shared / STORAGE / "base_the_ville_n25", settings={"days": 0.01})
    for claim in ("Sam Moore is running for mayor", "sam is running for mayor", "running for mayor"):
        assert {knower.name for knower in run.trace(claim, at=0).knowers} == {"Sam Moore", "Jennifer Moore"}
    assert len(run.trace("mayoral election", at=0).knowers) == 9
    assert run.trace("John Lin is running for mayor").knowers == ()


@pytest.mark.slow
def test_in_smallville_the_party_spreads_and_draws_some_of_those_who_know(shared):
    run = tf.run(shared / STORAGE / "base_the_ville_n25")
    knowers = run.trace("Valentine's Day party", at="day 2 17:00").knowers
    positions = run.table("positions", at="day 2 17:45")
    came = set(positions.name[positions.place == "Hobbs Cafe: cafe"]) & {knower.name for knower in knowers}
    assert 0.25 <= len(knowers) / 25 <= 0.9
    assert [knower.name for knower in knowers if knower.source is None] == ["Isabella Rodriguez"]
    assert any(knower.source not in (None, "Isabella Rodriguez") for knower in knowers)
    assert 1 < len(came) < len(knowers)


@pytest.mark.full
def test_smallville_through_faults_a_kill_and_a_resume_comes_to_the_unbroken_runs_digest(shared):
    folder, losses, halfway = shared / STORAGE / "base_the_ville_n25", Random(0), threading.Event()
    with Server() as server:
        whole = model_run(server, folder)

    def faulty(body, number):
        if number > len(whole.calls) // 2:
            halfway.set()
        return losses.choice([error(503, "overloaded"), Reply(None), *[None] * 38])

    with Server(faulty) as server:
        options = "--model", "actor", "--base-url", server.url, "--set", "memory.embedder=lexical"
        with command("run", folder, *options, "--out", "broken.db") as process:
            assert halfway.wait(900)
            process.kill()
        assert tf.load("broken.db").status == "stopped"
        resumed = tf.resume("broken.db", base_url=server.url)
    assert "finished at day 3 00:00" in repr(resumed)
    assert (resumed.digest, resumed.memories.equals(whole.memories)) == (whole.digest, True)


def test_the_three_persona_folder_gets_its_own_history(shared):
    run = tf.run(shared / STORAGE / "base_the_ville_isabella_maria_klaus", settings={"days": 0.01})
    assert run.memories.text.str.contains("Klaus Mueller is a frequent customer").any()


@pytest.fixture
def recording(tiny):
    """Ann walks from her bed to the tea shop, where she talks with Bob."""
    folder = Path("compressed_storage/day")
    shutil.copytree(f"{tiny}/personas/Ann Lee", folder / "personas/Ann Lee")
    meta = {
        "start_date": "March 3, 2024",
        "sec_per_step": 10,
        "maze_name": "dale",
        "persona_names": ["Ann Lee", "Bob Ray"],
    }
    chat = [["Ann Lee", "Is there tea?"], ["Bob Ray", "A whole pot."]]

    def step(x, y, description, chat=None):
        return {"movement": [x, y], "pronunciatio": "🙂", "description": description, "chat": chat}

    steps = {0: {"Ann Lee": step(0, 0, "sleeping @ Dale:Hut:bedroom:bed"), "Bob Ray": step(4, 0, "brewing")}, 3: {}}
    way = [(0, 1), (1, 1), (2, 1), (3, 1), (3, 0)]
    steps |= {
        5 + n: {"Ann Lee": step(*tile, "her morning (having tea) @ Dale:Tea Shop:cafe:table")}
        for n, tile in enumerate(way)
    }
    steps |= {12: {"Ann Lee": step(3, 0, "conversing", chat), "Bob Ray": step(4, 0, "conversing", chat)}}
    steps |= {18: {"Ann Lee": step(3, 0, "drinking"), "Bob Ray": step(4, 0, "brewing")}}
    node = {"type": "event", "created": "2024-03-03 00:02:00", "description": "Bob Ray has tea", "poignancy": 2}
    nodes = {
        "n1": node | {"node_count": 1},
        "n2": node | {"node_count": 2, "type": "thought", "filling": ["n1", "gone"]},
    }
    files = {
        "meta": meta,
        "master_movement": steps,
        "personas/Ann Lee/bootstrap_memory/associative_memory/nodes": nodes,
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / f"{name}.json").write_text(json.dumps(content))
    return folder


def test_a_recording_imports_with_its_walks_talk_and_memories(cli, recording):
    cli("import", recording, "--out", "day.db")
    run = tf.verify("day.db")
    ann = [run.table("positions", at=tick).values.tolist()[0][1:] for tick in (3, 7, 10)]
    assert ann == [
        [0, 0, "Hut: bedroom", "sleeping"],
        [2, 1, ann[1][2], "walking to Tea Shop: cafe: table"],
        [3, 0, "Tea Shop: cafe", "having tea"],
    ]
    said = run.events.query("kind == 'said'")
    assert (list(said.tick), list(said.actor), run.metrics["conversations"]) == ([12, 15], ["Ann Lee", "Bob Ray"], 1)
    assert run.memories[["tick", "kind", "cites"]].values.tolist() == [[12, "observation", []], [12, "reflection", [0]]]
    assert "A whole pot." in User("day.db", at=15).reading


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ("{}", "records nobody"),
        ('{"0": {"Anne Lee": {"movement": [0, 0]}}}', 'did you mean "Ann Lee"'),
        ('{"0": {"Ann Lee": {"movement": "here"}}}', "movement"),
        ('{"0": {"Ann Lee": {"movement": [5, 0]}}}', "off the map of 5 by 2"),
        ('{"0": {"Ann Lee": {"move', "not valid JSON"),
    ],
)
def test_a_damaged_recording_is_refused_and_leaves_no_file(cli, recording, steps, message):
    (recording / "master_movement.json").write_text(steps)
    assert message in cli("import", recording, "--out", "day.db", status=2).stderr
    assert not Path("day.db").exists()


def test_names_of_files_and_keys_may_have_any_case_and_files_any_encoding(tiny, recording):
    def rewrite(change, rename):
        for path in sorted(Path().rglob("*"), reverse=True):
            if path.is_file():
                path.write_bytes(change(path.read_text(encoding="utf-8")))
            if path.name not in ("sim", "day", "storage", "compressed_storage"):
                path.rename(path.with_name(rename(path.name)))
        told = read_recording(recording)
        scenario = read_simulation(Path(tiny), {})
        notes = {key: [note.lower() for note in scenario[key]] for key in ("remarks", "guesses")}
        return scenario | notes, told.scenario, told.memories

    before = rewrite(
        lambda text: (
            text.replace("Ann ", "Zoë ").replace("Anne ", "Zoë ").replace("Hut", "茶屋").replace("hut", "茶屋").encode()
        ),
        lambda name: name.replace("Ann", "Zoë"),
    )
    shouted = {
        '"lifestyle"': '"Lifestyle "',
        '"chat"': '"CHAT"',
        '"Zoë Lee":': '"zoe lee":',
        '["Bob Ray", ': '["bob ray", ',
    }

    def as_on_windows(text):
        for old, new in shouted.items():
            text = text.replace(old, new)
        return text.replace("\n", "\r\n").encode("utf-16")

    assert rewrite(as_on_windows, lambda name: unicodedata.normalize("NFD", name.upper())) == before


@pytest.mark.slow
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(edits=EDITS)
def test_a_damaged_clone_gives_a_sound_map_or_a_refusal(tiny, recording, edits):
    files = sorted(path for path in Path().rglob("*.*") if path.suffix in (".json", ".csv"))
    file = files[sum(edits[0]) % len(files)]
    whole = file.read_bytes()
    damage(file, edits)
    try:
        layouts = [read_simulation(Path(tiny), {})["map"], read_recording(recording).scenario["map"]]
    except tf.BadInput:
        layouts = []
    finally:
        file.write_bytes(whole)
    for layout in layouts:
        check_table(layout.model_dump(), "dale")


def test_the_recorded_day_of_smallville_imports_and_every_resident_is_drawn_where_it_was_at_every_step(cli, shared):
    (folder,) = (shared / STORAGE).with_name("compressed_storage").iterdir()
    cli("import", folder, "--out", "day.db")
    user = User("day.db", screenshot="any.png")
    for tick, changes in json.loads((folder / "master_movement.json").read_text(encoding="utf-8")).items():
        for name, step in changes.items():
            assert list(user.viewer.scene._residents.appearance(name, int(tick)).place) == step["movement"]
    assert "Hobbs Cafe" in user.reading
    assert len(tf.load("day.db").trace("Valentine's Day party").knowers) == 3
