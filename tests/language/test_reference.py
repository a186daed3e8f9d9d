"""The graphs of the text models against transformers, on the same revisions."""

import numpy as np
import pytest

from stepwatch.engines.encoders import spec_of
from stepwatch.engines.encoders.sentences import (
    load_entailment_model,
    load_large_entailment_model,
    load_sentence_encoder,
)

pytestmark = pytest.mark.reference

PAIRS = [
    ("Open the valve.", "She turns the valve open."),
    ("Rinse the wound with saline.", "Rinsed the wound with bleach at 37 °C."),
    ("Fit the cap. " + "Keep the area tidy and dry. " * 20, "The cap goes on and it cracks."),  # Far-apart tokens.
]


def run(kind, name, *texts):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    spec = spec_of(name)
    tokenizer = transformers.AutoTokenizer.from_pretrained(spec.repository, revision=spec.revision)
    model = getattr(transformers, kind).from_pretrained(spec.repository, revision=spec.revision).float()
    with torch.no_grad():
        return [model(**tokenizer(*text, return_tensors="pt"))[0][0].numpy() for text in texts]


@pytest.mark.parametrize(("precision", "least"), [("fp32", 0.99999), ("int8", 0.99)])
def test_sentence_vectors(precision, least):
    texts = [text for pair in PAIRS for text in pair]
    means = np.array([tokens.mean(axis=0) for tokens in run("AutoModel", "minilm", *([text] for text in texts))])
    cosines = (means * load_sentence_encoder(precision).encode(texts)).sum(axis=1) / np.linalg.norm(means, axis=1)
    assert cosines.min() > least


@pytest.mark.filterwarnings("ignore:.*torch.jit.script.*")
@pytest.mark.parametrize(
    ("name", "load"), [("deberta-nli", load_entailment_model), ("deberta-nli-large", load_large_entailment_model)]
)
def test_entailment(name, load):
    follows, neutral, contradicts = np.array(run("AutoModelForSequenceClassification", name, *PAIRS)).T
    expected = np.logaddexp(neutral, contradicts) - follows, contradicts - np.logaddexp(follows, neutral)
    assert np.array([load().weigh(*pair) for pair in PAIRS]) == pytest.approx(np.transpose(expected), abs=0.5)
