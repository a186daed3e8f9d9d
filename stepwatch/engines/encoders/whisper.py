"""Runs Whisper on ONNX Runtime: one utterance of English to its most likely words."""

from __future__ import annotations

import json
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax
from tokenizers import Tokenizer

from stepwatch.engines.encoders.cache import prepared_graph
from stepwatch.engines.encoders.catalog import speech
from stepwatch.engines.encoders.onnx_runtime import open_session
from stepwatch.engines.encoders.whisper_spectrogram import SAMPLE_RATE, spectrogram
from stepwatch.protocols.errors import EncoderError

FULL_WINDOW = 30  # seconds, as in training
TOKENS_A_SECOND = 8  # nobody talks faster
SPARE_TOKENS = 8


class Transcript(NamedTuple):
    text: str
    confidence: float  # the mean log-probability of its tokens
    no_speech: float  # the model's own probability that nobody spoke
    finished: bool  # false if it was cut off, for having more words than time


class Whisper:
    def __init__(self, name: str = speech.DEFAULT_WHISPER, *, precision: str = "int8") -> None:
        """Loads the model, preparing it first if need be."""
        specs = {spec.name: spec for spec in speech.SPECS}
        if name not in specs:
            raise EncoderError(f"Unknown speech model {name!r}. Choose {' or '.join(specs)}.")
        encoder, decoder = (prepared_graph(specs[name], graph) for graph in speech.graph_names(precision))
        self._encoder, self._decoder = open_session(encoder), open_session(decoder)
        self._tokenizer = Tokenizer.from_str(decoder.with_name(speech.TOKENIZER_FILE).read_text(encoding="utf-8"))
        self._settings = json.loads(decoder.with_name(speech.GENERATION_FILE).read_bytes())
        self._no_speech = self._settings["no_timestamps_token_id"] - 1
        self._heard = [output.name for output in self._encoder.get_outputs()[:-1]]
        self._past = {past.name: past.shape[2] for past in self._decoder.get_inputs() if past.name.startswith("past")}

    def transcribe(self, samples: NDArray[np.float32], window: int = FULL_WINDOW) -> Transcript:
        """16 kHz samples, which fit in `window` seconds. The work grows with the window, whatever it holds."""
        heard = self._encoder.run(self._heard, {"spectrogram": spectrogram(samples, window)[None]})
        state = dict(zip(self._heard, heard, strict=True))
        state |= {name: np.empty((1, 0, width), np.float32) for name, width in self._past.items()}
        no_speech = math.exp(
            log_softmax(self._step(state, self._settings["decoder_start_token_id"], 0))[self._no_speech]
        )

        token, end = self._settings["no_timestamps_token_id"], self._settings["eos_token_id"]
        tokens: list[int] = []
        log_probability = 0.0
        while token != end and len(tokens) < SPARE_TOKENS + TOKENS_A_SECOND * len(samples) / SAMPLE_RATE:
            logits = self._step(state, token, len(tokens) + 1)
            logits[self._settings["suppress_tokens"]] = logits[end + 1 :] = -np.inf  # brackets, notes and markers
            if not tokens:
                logits[self._settings["begin_suppress_tokens"]] = -np.inf
            tokens.append(token := int(logits.argmax()))
            log_probability += float(log_softmax(logits)[token])
        return Transcript(
            self._tokenizer.decode(tokens).strip(), log_probability / len(tokens), no_speech, token == end
        )

    def _step(self, state: dict[str, NDArray[np.float32]], token: int, position: int) -> NDArray[np.float32]:
        """The next token's logits. Adds this token to the cache in `state`."""
        place = {"token": np.array([[token]], np.int64), "position": np.array([[position]], np.int64)}
        *cache, logits = self._decoder.run(None, {**state, **place})
        state.update(zip(self._past, cache, strict=True))
        return logits[0, 0]
