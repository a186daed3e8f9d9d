import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepwatch.engines.cues import Listener
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.speech.stance import DOING, TELLING, WONDERING, clauses, stance_of
from stepwatch.engines.speech.talk import MOST_NATS, Talk
from stepwatch.protocols.line import Line
from stepwatch.protocols.procedure import Procedure, Step

STEPS = ["Tighten the bolt", "Oil the chain", "Wipe the saddle with a cloth"]


def strongest(talk, text):
    return max((hint for _, hint in talk.hints(Line(0, 1, text))), key=lambda hint: hint.nats.max(), default=None)


@pytest.fixture(scope="module")
def talk():
    return Talk(STEPS)


@pytest.mark.parametrize(
    ("text", "when", "weight"),
    [
        ("I'm tightening the bolt.", "now", DOING),
        ("okay so now we tighten the bolt", "now", DOING),
        ("Fastening the bolt.", "now", DOING),
        ("Bolt in.", "now", DOING),
        ("Now the bolt.", "now", DOING),
        ("Let's tighten the bolt.", "now", DOING),
        ("I'm tightening the bolt so it won't slip.", "now", DOING),
        ("I'm tightening the bolt without the spanner.", "now", DOING),
        ("I'm tightening the bolt that I cleaned.", "now", DOING),
        ("I'm tightening the bolt, which has rusted.", "now", DOING),
        ("I'm tightening the bolt next to the pedal.", "now", DOING),
        ("Next I'll tighten the bolt.", "soon", TELLING),
        ("Don't forget to tighten the bolt.", "soon", TELLING),
        ("Once it has cooled I'll tighten the bolt.", "soon", TELLING),
        ("I haven't got long, but I will tighten the bolt.", "soon", TELLING),
        ("Should I tighten the bolt?", "soon", WONDERING),
        ("I've just tightened the bolt.", "earlier", TELLING),
        ("That's the bolt done.", "earlier", TELLING),
        ("The bolt is in.", "earlier", TELLING),
        ("Did I tighten the bolt?", "earlier", WONDERING),
        ("I'm not sure if I tightened the bolt.", "earlier", WONDERING),
    ],
)
def test_how_it_is_said_sets_the_time_and_the_weight(talk, text, when, weight):
    hint = strongest(talk, text)
    assert (hint.when, hint.nats.argmax()) == (when, 0)
    assert 0.6 * weight * MOST_NATS < hint.nats[0] <= weight * MOST_NATS + 1e-9


@pytest.mark.parametrize(
    "text",
    [
        "I haven\u2019t tightened the bolt.",
        "i havent tightened the bolt",
        "I'm not going to tighten the bolt.",
        "I don't think I tightened the bolt.",
        "I should have tightened the bolt.",
        "I was going to tighten the bolt.",
        "I forgot to tighten the bolt.",
        "I'm skipping the bolt.",
        "I would tighten the bolt, but it's gone.",
        "I'll tighten the bolt tomorrow.",
        "He tightened the bolt.",
        "This bolt is rusty.",
        "Where's the cloth?",
        "I'm meeting a friend for dinner.",
        "Okay.",
        "",
    ],
)
def test_denials_and_chatter_are_no_evidence(talk, text):
    assert strongest(talk, text) is None


def test_steps_that_read_alike_share_the_evidence():
    nats = strongest(Talk(["Oil the chain", "Tighten the bolt", "Oil the chain"]), "I'm oiling the chain.").nats
    assert nats[0] == pytest.approx(nats[2])
    assert nats[1] < 0.5 < 2.5 < nats[0] < MOST_NATS - 0.5


def test_an_utterance_is_split_into_its_actions(talk):
    text = "I've tightened the bolt, and now I'm oiling the chain. Nice weather. I haven't wiped the saddle."
    (first, done), (second, doing) = talk.hints(Line(10, 20, text))
    assert [(hint.nats.argmax(), hint.when) for hint in (done, doing)] == [(0, "earlier"), (1, "now")]
    assert (first.text, second.text) == ("I've tightened the bolt,", "and now I'm oiling the chain.")
    assert 10 == first.start < first.end == second.start < second.end < 16
    assert strongest(talk, text).when == "now"


@pytest.mark.parametrize(
    "text", ["I haven't oiled the chain and then tightened the bolt.", "I won't, for now, tighten the bolt."]
)
def test_splitting_does_not_cut_off_a_denial(talk, text):
    assert talk.hints(Line(0, 3, text)) == []


def test_a_mention_is_no_evidence_and_other_words_for_the_action_are(trades):
    steps, said = trades["radio"]
    talk = Talk(steps)
    for text, step, when in said:
        hint = strongest(talk, text)
        assert ((hint.nats.argmax(), hint.when) if hint else (None, None)) == (step, when), text


def test_several_trades(trades):
    right = wrong = false = about_steps = idle = 0
    for steps, said in trades.values():
        talk = Talk(steps)
        for text, step, when in said:
            hint = strongest(talk, text)
            about_steps, idle = about_steps + (step is not None), idle + (step is None)
            if hint:
                false += step is None
                wrong += step not in (None, hint.nats.argmax())
                right += (step, when) == (hint.nats.argmax(), hint.when)
    assert right / about_steps > 0.8
    assert wrong / about_steps < 0.08
    assert false / idle < 0.05


WORDS = "I I'm we'll not just next now and so but did tightened the bolt oil , . ? \n \ud800 é"


@given(st.lists(st.sampled_from(WORDS.split(" ")), max_size=25).map(" ".join))
def test_any_words_give_bounded_hints_within_the_line(talk, text):
    assert " ".join(clauses(text)).split() == text.split()
    for line, hint in talk.hints(Line(2, 5, text)):
        assert 2 <= line.start < line.end <= 5
        assert hint.nats.shape == (len(STEPS),)
        assert 0 <= hint.nats.min() <= hint.nats.max() <= MOST_NATS + 1e-9


@pytest.mark.parametrize("piece", ["a", "I just ", "the ", "okay ", "once ", "to ", "is really "])
def test_long_text_is_read_quickly(piece):
    started = time.process_time()
    for clause in clauses(piece * 50_000):
        stance_of(clause)
    assert time.process_time() - started < 3


def test_an_utterance_is_read_once_for_both_following_and_keeping(monkeypatch):
    read, hints = [], Talk.hints
    monkeypatch.setattr(Talk, "hints", lambda talk, line: read.append(line) or hints(talk, line))
    procedure = Procedure("Bicycle", (Step(id="oil", text="Oil the chain"), Step(id="bolt", text="Tighten the bolt")))
    listener = Listener(StepGraph(procedure, ["oil", "bolt"]), 5.0)
    lines = [Line(0, 2, "I'm oiling the chain."), Line(2, 3, "What lovely weather.")]
    assert len(list(listener.live_cues(lines, 3.0))) == 1
    assert list(map(listener.is_about_a_step, lines)) == [True, False]
    assert read == lines
    assert listener.is_about_a_step(Line(4, 6, "I'm tightening the bolt."))
