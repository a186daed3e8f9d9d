import time

import numpy as np
import pytest

from stepwatch.engines.encoders import PRECISIONS, identity_of, load_image_encoder, load_text_encoder
from stepwatch.protocols.errors import EncoderError

SHAPES = {"dinov2-small": (257, 384), "siglip-base": (1, 768)}


@pytest.fixture(scope="module", params=[(n, p) for n in SHAPES for p in PRECISIONS], ids="-".join)
def encoder(request):
    name, precision = request.param
    return load_image_encoder(name, precision=precision)


@pytest.fixture(scope="module")
def text_encoder():
    return load_text_encoder("siglip-base")


def test_a_frame_is_encoded_alike_in_any_batch(encoder, frames):
    together = encoder.encode(frames)
    assert together.dtype == np.float32
    assert together.shape == (3, *SHAPES[encoder.identity.name])
    np.testing.assert_array_equal(encoder.encode(frames[2:]), together[2:])
    np.testing.assert_array_equal(encoder.encode(np.asfortranarray(frames[1::-1])), together[1::-1])


def test_black_and_white_frames_give_finite_embeddings(encoder):
    blank = np.zeros((2, 224, 224, 3), np.uint8)
    blank[1] = 255
    assert np.isfinite(encoder.encode(blank)).all()


def test_no_frames_give_no_embeddings(encoder, frames):
    assert encoder.encode(frames[:0]).shape == (0, *SHAPES[encoder.identity.name])


def test_pixels_of_the_wrong_type_or_shape_are_refused(encoder, frames):
    for wrong in (frames / 255, frames[0], frames[:, :200]):
        with pytest.raises(ValueError, match=r"expected uint8 \[N, 224, 224, 3\]"):
            encoder.encode(wrong)


def test_identity_does_not_depend_on_precision(encoder):
    assert encoder.identity == identity_of(encoder.identity.name)
    assert encoder.size == 224


def test_an_idle_encoder_uses_no_processor(frames):
    encoder = load_image_encoder()
    time.sleep(0.3)  # NumPy's own threads spin for a moment after earlier work.
    encoder.encode(frames[:1])
    before = time.process_time()
    time.sleep(0.3)
    assert time.process_time() - before < 0.01


def test_texts_match_their_pictures(text_encoder, frames):
    texts = text_encoder.encode(["a red circle", "a blue square", "a fractal"])
    images = load_image_encoder("siglip-base").encode(frames)[:, 0]
    cosines = images @ texts.T / np.outer(np.linalg.norm(images, axis=1), np.linalg.norm(texts, axis=1))
    logits = text_encoder.logit_scale * cosines + text_encoder.logit_bias
    assert logits.argmax(axis=1).tolist() == [0, 1, 2]
    assert logits[0, 1] < -5 < logits[0, 0]


def test_texts_come_in_a_sequence(text_encoder):
    assert text_encoder.encode([]).shape == (0, 768)
    with pytest.raises(TypeError, match="one string"):
        text_encoder.encode("open the case")


def test_unknown_choices_name_the_known_ones():
    with pytest.raises(EncoderError, match=r"'clip'.*dinov2-small or siglip-base"):
        load_image_encoder("clip")
    with pytest.raises(EncoderError, match=r"'int4'.*fp32 or int8"):
        load_image_encoder(precision="int4")
    with pytest.raises(EncoderError, match="use siglip-base"):
        load_text_encoder("dinov2-small")
