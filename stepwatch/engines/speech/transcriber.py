"""Turns an utterance into a line, unless the words look invented."""

from __future__ import annotations

import math
import zlib

from stepwatch.engines.encoders.catalog.speech import DEFAULT_WHISPER
from stepwatch.engines.encoders.whisper import Transcript, Whisper
from stepwatch.engines.encoders.whisper_spectrogram import SAMPLE_RATE
from stepwatch.engines.speech.utterances import Utterance
from stepwatch.protocols.line import Line

SHORTEST_WINDOW = 10  # seconds; a third of the work of Whisper's full 30
SPARE_SECONDS = 3  # of silence in the window, by which Whisper knows that the talk is over
LEAST_CONFIDENCE = -1.0
MOST_NO_SPEECH = 0.6
MOST_COMPRESSION = 2.4  # text that shrinks by more is a loop


class Transcriber:
    def __init__(self, model: str = DEFAULT_WHISPER) -> None:
        self._whisper = Whisper(model)

    def line(self, utterance: Utterance) -> Line | None:
        window = max(SHORTEST_WINDOW, math.ceil(len(utterance.samples) / SAMPLE_RATE) + SPARE_SECONDS)
        transcript = self._whisper.transcribe(utterance.samples, window)
        if _loops(transcript):  # a short window brings this on
            transcript = self._whisper.transcribe(utterance.samples)
        return Line(utterance.start, utterance.end, transcript.text) if is_credible(transcript) else None


def is_credible(transcript: Transcript) -> bool:
    sure = transcript.confidence > LEAST_CONFIDENCE and transcript.no_speech < MOST_NO_SPEECH
    return sure and not _loops(transcript) and any(map(str.isalnum, transcript.text))


def _loops(transcript: Transcript) -> bool:
    text = transcript.text.encode()
    return not transcript.finished or len(text) > MOST_COMPRESSION * len(zlib.compress(text))
