from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter, sawtooth

from stepwatch.engines.encoders.whisper import Transcript
from stepwatch.engines.speech.transcriber import Transcriber, is_credible
from stepwatch.engines.speech.utterances import Segmenter, Utterance
from stepwatch.pipelines.capture import SAMPLE_RATE
from tests.voices import say, sound_track


def workshop(kind, seconds=8, seed=0):
    random, t = np.random.default_rng(seed), np.arange(seconds * SAMPLE_RATE) / SAMPLE_RATE
    hiss = random.normal(0, 0.1, len(t))
    beat = (t * 3).astype(int)
    pitch = (220 * 2 ** (random.choice([0, 2, 4, 5, 7, 9, 12], beat[-1] + 1) / 12))[beat]
    knocks = lfilter([1], [1, -0.998], random.random(len(t)) < 4 / SAMPLE_RATE)
    sounds = {
        "silence": 0 * t,
        "hum": sum(np.sin(2 * np.pi * 50 * k * t) / k for k in range(1, 9)) / 8,
        "fan": lfilter([0.3], [1, -0.9], hiss),
        "drill": (0.3 * sawtooth(2 * np.pi * np.cumsum(300 + 150 * np.sin(2 * t)) / SAMPLE_RATE) + hiss) * (t % 3 < 2),
        "clatter": knocks * (3 * hiss + 0.2 * np.sin(2 * np.pi * 11 * pitch * t)),
        "music": sum(sawtooth(2 * np.pi * k * pitch * t) for k in (0.5, 1, 1.5)) * np.exp(-3 * (t * 3 % 1)) / 5,
    }
    return sounds[kind].astype(np.float32)


NOISES = "silence", "hum", "fan", "drill", "clatter", "music"


def utterances(samples, block=1600):
    """Checks on the way that `settled` keeps its promise."""
    segmenter, found = Segmenter(), []
    for at in range(0, len(samples), block):
        settled = segmenter.settled
        fresh = list(segmenter.push(at / SAMPLE_RATE, samples[at : at + block]))
        assert all(utterance.end > settled for utterance in fresh)
        found += fresh
    return [*found, *segmenter.flush()]


@pytest.fixture(scope="module")
def transcriber():
    return Transcriber()


@pytest.mark.parametrize("kind", NOISES)
def test_noise_is_no_utterance_and_would_be_no_line(transcriber, kind):
    assert utterances(workshop(kind)) == []
    assert transcriber.line(Utterance(0, 3, workshop(kind, 3))) is None


@pytest.mark.parametrize("kind", ["hum", "fan", "clatter"])
def test_speech_is_found_in_noise(transcriber, kind):
    (utterance,) = utterances(sound_track([(2, "I am washing my hands with soap.")], 6) + workshop(kind, 6) / 5)
    assert utterance.start == pytest.approx(2, abs=0.2)
    assert "hands" in transcriber.line(utterance).text


@settings(max_examples=5)
@given(st.integers(100, 20_000))
def test_the_size_of_the_blocks_makes_no_difference(block):
    track = sound_track([(0, "Open the box."), (2.5, "Close it.")])
    expected, found = utterances(track), utterances(track, block)
    assert len(expected) == 2
    for one, other in zip(expected, found, strict=True):
        assert one[:2] == pytest.approx(other[:2])
        assert np.array_equal(one.samples, other.samples)


def test_endless_talk_is_cut_and_nothing_is_lost():
    talk = say("and then I turn the handle round once more " * 12)
    found = utterances(talk)
    assert len(found) >= 3
    assert max(len(utterance.samples) for utterance in found) <= 14 * SAMPLE_RATE
    assert all(-1e-6 <= later.start - earlier.end < 0.3 for earlier, later in pairwise(found))
    assert sum(len(utterance.samples) for utterance in found) == pytest.approx(len(talk), abs=512)


def test_a_gap_in_the_sound_ends_an_utterance():
    segmenter, talk = Segmenter(), say("Open the box.")
    found = [*segmenter.push(0, talk), *segmenter.push(60, talk), *segmenter.flush()]
    assert [utterance.start for utterance in found] == pytest.approx([0, 60], abs=0.2)


def test_samples_that_are_not_numbers_do_not_deafen_it():
    track = sound_track([(1, "Open the box.")])
    track[:3] = np.nan, np.inf, -np.inf
    assert len(utterances(track)) == 1


def test_inventions_and_loops_are_refused():
    good = Transcript("Open the box.", confidence=-0.3, no_speech=0.01, finished=True)
    assert is_credible(good)
    faults = {"confidence": -1.5}, {"no_speech": 0.9}, {"finished": False}, {"text": "..."}, {"text": "the box, " * 12}
    assert not any(is_credible(good._replace(**fault)) for fault in faults)
