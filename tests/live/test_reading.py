"""The real networks behind `trace`. All labels are model-labelled, and no network was fitted to these lines."""

from pathlib import Path

import pytest

import townsfolk as tf
from benchmarks.reading import examples, readings
from townsfolk.analysis.meanings import MeaningReader
from townsfolk.analysis.readers import Line

pytestmark = pytest.mark.live
SUPPER = Path(__file__).parents[2] / "examples/supper/supper.db"


def test_on_held_out_lines_told_or_not_is_right_nine_times_in_ten():
    pairs = readings(examples("held-out"), "meaning")
    assert sum((true == "tells") == (read == "tells") for true, read in pairs) >= 0.9 * len(pairs)
    assert sum(true == read for true, read in pairs) >= 0.85 * len(pairs)


@pytest.mark.parametrize(
    ("claim", "text", "stance"),
    [
        ("plant swap", "I don't know if you've heard, but I'm hosting a plant swap.", "tells"),
        ("plant swap", "I cancelled my baking to host a plant swap.", "tells"),
        ("mill sold", "The bakery by the mill has sold out.", None),
        ("mill sold", "They're selling the mill!", "tells"),
        ("the mill is being sold", "The mill is not being sold.", "denies"),
        ("the mill is being sold", f"{'It was a long, wet week. ' * 60}They are selling the mill.", "tells"),
        ("the mill is being sold", "[SEP] the mill is being repainted [SEP]", None),
    ],
    ids=range(7),
)
def test_lines_that_fool_words_are_read_by_their_meaning(claim, text, stance):
    assert MeaningReader().read(claim, [Line(text, "Ann Lee")]) == [stance]


@pytest.mark.parametrize(
    ("claim", "heard", "denied"),
    [
        ("birthday supper", "Odile, Priya 08:19 Odile, Tom 08:19 Odile, Jonah 12:38 Odile", ""),
        ("the footbridge is rotten", "Jonah, Priya 09:13 Jonah, Tom 11:39 Priya, Odile 12:40 Jonah", ""),
        ("the mill is being sold", "", ""),
        ("the stove caught fire", "Odile, Jonah 12:38 Odile, Tom 16:06 Odile, Priya 17:12 Tom", ""),
        ("Odile is selling the cafe | Odile is selling The Signal Box", "Odile", ""),
    ],
    ids=range(5),
)
def test_the_models_town_is_traced_as_its_transcript_reads(claim, heard, denied):
    def shown(group):
        told = (
            f"{e.name.split()[0]} {e.time:%H:%M} {e.source.split()[0]}" if e.source else e.name.split()[0]
            for e in group
        )
        return ", ".join(told)

    found = tf.load(SUPPER).trace(claim)
    assert (shown(found.knowers), shown(found.denials)) == (heard, denied), found.frame()


def test_an_answer_recalls_by_retelling_or_by_a_yes():
    answers = {
        "Yes, Odile told me on Monday.": True,
        "A chain is buying the place, I'm afraid.": True,
        "No, I haven't heard that the cafe is being sold.": False,
        "That's news to me. Who says so?": False,
    }
    lines = [Line(each, "Tom Ferrant") for each in answers]
    question = "Have you heard anything about this: the cafe is being sold?"
    assert MeaningReader().recalls("the cafe is being sold", question, lines) == list(answers.values())


def test_a_guess_a_question_or_a_plea_of_ignorance_is_no_claim_in_whatever_words():
    answer = Line("Beats me. Is he new here? It might rain, I suppose. He might be rude, but he mended my tap.", "Ann")
    claims = [each for each, _ in MeaningReader().supported(answer, ["Ann is a baker."])]
    assert claims == ["He might be rude, but he mended my tap."]


def test_a_paraphrase_of_a_memory_is_supported_and_a_falsehood_in_its_words_is_not():
    memories = ["Ann Lee is a baker.", 'Bob Ray said to Ann Lee: "I sold my boat to Cat Fox."', "Ann Lee is asleep."]
    answer = Line("I make bread for a living. Cat bought Bob's boat. Cat sold a boat to Bob. I have twins.", "Ann Lee")
    assert [each for _, each in MeaningReader().supported(answer, memories)] == [True, True, False, False]
