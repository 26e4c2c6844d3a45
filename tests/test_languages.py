"""Scenarios in other languages: what the model is told, which embedder reads them, and what is found in their texts."""

import numpy as np
import pytest

import townsfolk as tf
from tests.societies.games import prompts_of
from tests.support.runs import one_hour
from townsfolk.errors import BadInput
from townsfolk.memory.embedders import lexical_counts, sentence_vector
from townsfolk.memory.vectors import unit
from townsfolk.networks import encoders
from townsfolk.runs.in_memory import offline_players
from townsfolk.runs.scenarios import Options, built_in, resolve
from townsfolk.text.names import Roster, places_in

MEMORIES = {
    "zh": [
        "李明说老磨坊下个月要卖掉。",
        "我今天早上在咖啡馆吃了面包。",
        "王芳的灯坏了，她想请人修理。",
        "河水在暴雨之后涨得很高。",
    ],
    "ja": [
        "古い水車小屋が来月売られるそうです。",
        "今朝カフェでパンを食べました。",
        "花子さんのランプが壊れています。",
        "嵐の後で川の水が増えています。",
    ],
    "th": ["สมชายบอกว่าโรงสีเก่าจะถูกขายเดือนหน้า", "เช้านี้ฉันกินขนมปังที่ร้านกาแฟ", "โคมไฟของมาลีเสียและต้องซ่อม", "น้ำในแม่น้ำสูงขึ้นหลังพายุ"],
    "ko": [
        "오래된 방앗간이 다음 달에 팔린대요.",
        "오늘 아침 카페에서 빵을 먹었다.",
        "민수의 램프가 고장 났다.",
        "폭풍이 지나고 강물이 불었다.",
    ],
    "hi": ["पुरानी चक्की अगले महीने बिकेगी।", "आज सुबह मैंने रोटी खाई।", "सीता का दीपक टूट गया है।", "तूफ़ान के बाद नदी चढ़ गई।"],
}
QUERIES = {
    "zh": ["磨坊怎么了？", "谁吃了面包？", "你知道那盏灯吗？", "暴雨以后怎么样？"],
    "ja": ["水車小屋はどうなりますか？", "パンはどうでしたか？", "ランプについて知っていますか？", "川はどうですか？"],
    "th": ["โรงสีเป็นอย่างไรบ้าง", "ใครกินขนมปัง", "คุณรู้เรื่องโคมไฟไหม", "พายุเป็นอย่างไรบ้าง"],
    "ko": ["방앗간은 어떻게 되나요?", "카페는 어땠어요?", "램프를 아세요?", "폭풍은 어땠어요?"],
    "hi": ["चक्की की क्या खबर?", "रोटी किसने खाई?", "दीपक कहाँ है?", "नदी कैसी थी?"],
}


def lexical_vector(text):
    return unit(lexical_counts(text))


def best_memories(embed, memories, queries):
    vectors = np.array([embed(text) for text in memories])
    return [int((vectors @ embed(query)).argmax()) for query in queries]


def embedder_of(scenario="town-small", **settings):
    return resolve(scenario, Options(settings, model="actor"))[2].memory.embedder


@pytest.fixture
def encoded(monkeypatch):
    """The encoders that were used, with stand-ins for them that need no download."""
    used = set()
    for name in encoders.ENCODERS:
        monkeypatch.setitem(encoders.ENCODERS, name, lambda t, name=name: used.add(name) or lexical_vector(t)[None])
    return used


def test_every_prompt_names_the_language_and_the_default_embedder_reads_it(server, encoded):
    one_hour(server, {"language": "Spanish", "memory.embedder": None})
    assert all("Language: Spanish." in body["messages"][0]["content"] for body in server.requests)
    assert encoded == {"multilingual"}


SHORT = {
    "town": {"days": 0.02},
    "werewolf": {"rules.talk_rounds": 1},
    "market": {"days": 1},
    "life": {"agents": 3, "years": 1, "weeks": 1},
    "forum": {"agents": 2, "days": 0.3},
    "gigs": {"agents": 3, "humans": 1, "needs": 1, "hours": 8},
    "team": {"rounds": 1},
    "lab": {"rounds": 2},
}


@pytest.mark.parametrize("world", SHORT)
def test_every_prompt_of_every_worlds_cast_names_the_language(world):
    name = {"town": "town-small", "market": "duopoly", "lab": "jury"}.get(world, world)
    prompts = prompts_of(name, language="Thai", **SHORT[world])
    assert prompts
    assert {(purpose, seat) for purpose, seat, prompt in prompts if "Language: Thai." not in prompt} == set()


@pytest.mark.parametrize("name", built_in())
def test_a_language_reaches_every_seat_of_every_world_and_none_is_taken_for_english(name):
    _, world, scenario = resolve(name, Options({"language": "Thai"}))
    factory = offline_players(world, scenario, "rules")
    assert {factory.generative(seat).agent.persona.language for seat in scenario.cast} == {"Thai"}
    assert embedder_of(name) == ("lexical" if name == "panel" else "minilm")


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("town-small", {"residents[0].language": "French"}),
        ("duopoly", {"cast": [{"name": "Ann", "language": "French"}, {"name": "Bo"}]}),
        ("city", {"cast": [{"name": "Ann", "language": "French"}, {"name": "Bo"}]}),
    ],
)
def test_ones_own_language_comes_before_the_scenarios(name, settings):
    _, world, scenario = resolve(name, Options({"language": "English", **settings}))
    factory = offline_players(world, scenario, "rules")
    assert sorted(factory.generative(seat).agent.persona.language for seat in scenario.cast)[-2:] == [
        "English",
        "French",
    ]
    assert embedder_of(name, **settings) == "multilingual"


@pytest.mark.parametrize(
    ("key", "text", "english"),
    [
        ("language", "British English", True),
        ("language", "en-US", True),
        ("language", "English and Welsh", False),
        ("residents[0].about", "José García runs La Casa del Sol.", True),
        ("residents[0].about", "Ana es panadera y vive sola.", False),
        ("whispers[0].thought", "Die Mühle wird verkauft.", False),
        ("whispers[0].thought", "磨坊", False),
        ("description", "El molino se vende.", True),
    ],
)
def test_minilm_is_neither_chosen_nor_accepted_for_what_is_not_english(key, text, english):
    named = {key: text, "memory.embedder": "minilm"}
    if english:
        assert embedder_of(**{key: text}) == embedder_of(**named) == "minilm"
    else:
        assert embedder_of(**{key: text}) == "multilingual"
        with pytest.raises(BadInput, match=r"is not English.*--set memory.embedder=multilingual") as refusal:
            embedder_of(**named)
        assert key in str(refusal.value)


def test_a_fork_cannot_bring_another_language_to_minilm(server, encoded):
    run = one_hour(server, {"memory.embedder": None})
    for change in ({"settings": {"language": "Thai"}}, {"tell": {"Ann": "El molino se vende."}}):
        with pytest.raises(BadInput, match="minilm reads only English"):
            run.fork(at=1, base_url=server.url, **change)
    assert encoded == {"minilm"}


def test_a_fork_can_change_the_language(server):
    one_hour(server).fork(at=0, settings={"language": "Thai"}, base_url=server.url)
    first, last = (server.requests[at]["messages"][0]["content"] for at in (0, -1))
    assert ("Language" in first, "Language: Thai." in last) == (False, True)


def test_a_language_with_no_model_is_said_to_have_no_effect(small):
    with pytest.warns(UserWarning, match="language has no effect"):
        tf.run("town-small", settings={"language": "Spanish", "days": 0.001})
    with pytest.raises(BadInput, match="language would change nothing"):
        small.fork(at=1, settings={"language": "Spanish"})


@pytest.mark.parametrize("language", MEMORIES)
def test_lexical_finds_the_memory_that_is_asked_about(language):
    assert best_memories(lexical_vector, MEMORIES[language], QUERIES[language]) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("我看到Tom和李明了", ("Tom Hale", "李明")),
        ("我买了李子", ()),
        ("花子さんと田中太郎さんとジョンが来た", ("田中 花子", "田中 太郎", "ジョン・スミス")),
        ("田中さんが来た", ()),
        ("เมื่อวานสมชายไปหาTomที่บ้าน", ("สมชาย ใจดี", "Tom Hale")),
        ("민수가 왔다", ("민수",)),
        ("सीता आई, सोता नहीं", ("सीता शर्मा",)),
        ("वह सोता है", ()),
    ],
)
def test_people_are_found_in_text_with_no_spaces_or_capitals(text, names):
    roster = Roster(["Tom Hale", "李明", "田中 花子", "田中 太郎", "ジョン・スミス", "สมชาย ใจดี", "민수", "सीता शर्मा"])
    assert roster.named_in(text) == tuple(each.name for each in roster.mentions(text, True)) == names


@pytest.mark.parametrize(
    ("text", "places"),
    [
        ("我从图书馆去Halt Green喝咖啡", ("图书馆", "Halt Green")),
        ("駅前カフェで会いましょう", ("駅前カフェ",)),
        ("เจอกันที่ร้านกาแฟตอนเที่ยง", ("ร้านกาแฟ",)),
    ],
)
def test_places_are_found_in_text_with_no_spaces(text, places):
    assert places_in(text, ("图书馆", "咖啡馆", "Halt Green", "カフェ", "駅前カフェ", "ร้านกาแฟ")) == places


@pytest.mark.live
def test_multilingual_gives_the_cosines_of_sentence_transformers():
    """The reference is sentence-transformers 6.3.0 on torch."""
    cosines = {
        "El molino se vende.": 0.5711,
        "磨坊要被卖掉了。": 0.7886,
        "โรงสีกำลังจะถูกขาย": 0.6301,
        "She tuned her violin.": 0.0001,
        "": 0.1495,
        "El molino se vende." * 200: 0.1600,
    }
    mill = sentence_vector("multilingual", "The mill is being sold.")
    assert {text: sentence_vector("multilingual", text) @ mill for text in cosines} == pytest.approx(cosines, abs=1e-4)


@pytest.mark.live
@pytest.mark.parametrize("language", MEMORIES)
def test_multilingual_finds_a_memory_from_a_query_in_english(language):
    queries = ["a sale next month", "breakfast", "a broken light", "flood warning"]
    assert best_memories(lambda text: sentence_vector("multilingual", text), MEMORIES[language], queries) == [
        0,
        1,
        2,
        3,
    ]
