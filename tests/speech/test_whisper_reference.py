"""Whisper's spectrogram, graphs and decoding against transformers, on the same checkpoint."""

import json

import pytest

from stepwatch.engines.encoders.cache import checkpoint_folder
from stepwatch.engines.encoders.catalog.speech import DEFAULT_WHISPER, GENERATION_FILE, SPECS, TOKENIZER_FILE
from stepwatch.engines.encoders.whisper import Whisper
from stepwatch.engines.encoders.whisper_spectrogram import SAMPLE_RATE, spectrogram
from tests.voices import say

pytestmark = pytest.mark.reference

SPEC = next(spec for spec in SPECS if spec.name == DEFAULT_WHISPER)


@pytest.fixture(scope="module")
def transformers():
    return pytest.importorskip("transformers")


@pytest.fixture(scope="module")
def samples():
    return say("I am washing my hands with soap, and then I will open the box.")


@pytest.fixture(scope="module")
def features(transformers, samples):
    return transformers.WhisperFeatureExtractor()(
        samples, sampling_rate=SAMPLE_RATE, return_tensors="pt"
    ).input_features


@pytest.fixture(scope="module")
def expected(transformers, features):
    """The text, its mean log-probability and the probability of no speech."""
    import torch
    from tokenizers import Tokenizer

    folder = checkpoint_folder(SPEC)
    config = transformers.WhisperConfig.from_pretrained(SPEC.repository, revision=SPEC.revision)
    model = transformers.WhisperForConditionalGeneration.from_pretrained(folder, config=config).eval()
    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
    settings = json.loads((folder / GENERATION_FILE).read_text())
    with torch.no_grad():
        result = model.generate(features, return_dict_in_generate=True, output_scores=True)
        start = torch.tensor([[settings["decoder_start_token_id"]]])
        first = model(features, decoder_input_ids=start).logits[0, 0].softmax(0)
    words = settings["eos_token_id"] + 1
    confidence = torch.cat(result.scores)[:, :words].log_softmax(1).amax(1).mean().item()
    text = tokenizer.decode(result.sequences[0].tolist()).strip()
    return text, confidence, first[tokenizer.token_to_id("<|nocaptions|>")].item()


def test_the_spectrogram_is_equal(samples, features):
    assert spectrogram(samples, 30) == pytest.approx(features[0].numpy(), abs=1e-3)


def test_float_graphs_are_equal(samples, expected):
    transcript = Whisper(precision="fp32").transcribe(samples)
    assert transcript.text == expected[0]
    assert (transcript.confidence, transcript.no_speech) == pytest.approx(expected[1:], rel=1e-3)


def test_int8_graphs_are_close(samples, expected):
    transcript = Whisper().transcribe(samples)
    assert transcript.text.replace(",", "") == expected[0].replace(",", "")
    assert transcript.confidence == pytest.approx(expected[1], abs=0.05)
