"""What is said in a source's sound, as lines, transcribed in a thread of its own."""

from __future__ import annotations

import math
import os
import threading
from collections import deque
from collections.abc import Iterable

from stepwatch.engines.encoders.catalog.speech import DEFAULT_WHISPER
from stepwatch.engines.speech.transcriber import Transcriber
from stepwatch.engines.speech.utterances import Samples, Segmenter, Utterance
from stepwatch.pipelines.capture import SAMPLE_RATE, Capture, is_video_file, source_name
from stepwatch.pipelines.files import PathLike
from stepwatch.protocols.errors import SourceError
from stepwatch.protocols.line import Line

BACKLOG_SECONDS = 30.0  # of sound that waits to be heard
PATIENCE_SECONDS = 60.0  # for a file's sound, while there is nothing else to do


class NoSoundError(SourceError):
    """A video is readable, but what is said in it is not."""


class Hearing:
    """Enter it before the capture, and leave it after.

        with Hearing() as hearing, Capture(source, fps=2, on_audio=hearing.feed) as capture:
            hearing.live = capture.live
            for frame in capture:
                lines = hearing.lines_until(frame.t)
            lines = hearing.finish()

    Live, nothing waits but `finish`, and the oldest sound is dropped from a full backlog. Otherwise `feed` waits for
    room and `lines_until` for the answer, which is safe because a capture reads sound and frames independently.
    """

    def __init__(self, *, live: bool = False, model: str = DEFAULT_WHISPER) -> None:
        self.live = live
        self.dropped_seconds = 0.0
        self.problem: str | None = None  # why no more is heard; the lines until then stand
        self._model = model
        self._changed = threading.Condition()
        self._blocks: deque[tuple[float, Samples]] = deque()
        self._waiting_samples = 0
        self._lines: deque[Line] = deque()
        self._settled = -math.inf  # every line that ends by this time is known
        self._until = math.inf
        self._busy = False
        self._ended = False  # no more sound is taken
        self._thread: threading.Thread | None = None

    def __enter__(self) -> Hearing:
        """Loads the models, and raises EncoderError if it cannot."""
        parts = Segmenter(), Transcriber(self._model)
        self._thread = threading.Thread(target=self._work, args=parts, name="stepwatch-hearing", daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.finish(-math.inf)

    def feed(self, t: float, samples: Samples) -> None:
        """Takes the 16 kHz block that starts at `t`. An empty one is the end of the sound."""
        limit = BACKLOG_SECONDS * SAMPLE_RATE
        with self._changed:
            self._changed.wait_for(lambda: self.live or self._ended or self._waiting_samples < limit)
            while self._waiting_samples >= limit and not self._ended:
                self.dropped_seconds += len(self._take()[1]) / SAMPLE_RATE
            self._ended |= not len(samples)
            if not self._ended:
                self._blocks.append((t, samples))
                self._waiting_samples += len(samples)
            self._changed.notify_all()

    def lines_until(self, t: float) -> list[Line]:
        """The lines that ended by `t`, in order, each only once. Live, a line may come a while after it ended."""
        self._check_entered()
        with self._changed:
            while not self.live and self._settled < t:
                if not self._changed.wait(PATIENCE_SECONDS) and not (self._busy or self._blocks):
                    self._give_up(f"no sound came for {PATIENCE_SECONDS:g} s")
            due = []
            while self._lines and self._lines[0].end <= t:
                due.append(self._lines.popleft())
            return due

    def finish(self, until: float = math.inf) -> list[Line]:
        """The remaining lines. After an early end, pass its time: a file is heard ahead of its frames."""
        thread = self._check_entered()
        with self._changed:
            self._ended, self._until = True, until
            self._changed.notify_all()
        thread.join()
        rest = [line for line in self._lines if line.start < until]
        self._lines.clear()
        return rest

    def _check_entered(self) -> threading.Thread:
        if self._thread is None:
            raise RuntimeError("use a Hearing in a `with` statement")
        return self._thread

    def _work(self, segmenter: Segmenter, transcriber: Transcriber) -> None:
        def transcribe(utterances: Iterable[Utterance]) -> None:
            for utterance in utterances:
                if utterance.start < self._until and (line := transcriber.line(utterance)):
                    with self._changed:
                        self._lines.append(line)

        try:
            while segmenter.settled < self._until and (block := self._next_block(segmenter.settled)):
                transcribe(segmenter.push(*block))
            transcribe(segmenter.flush())
        except Exception as error:  # nobody could catch it in this thread
            self._give_up(str(error) or type(error).__name__)
        finally:
            with self._changed:
                self._ended, self._settled = True, math.inf
                self._blocks.clear()
                self._changed.notify_all()

    def _next_block(self, settled: float) -> tuple[float, Samples] | None:
        with self._changed:
            self._settled, self._busy = settled, False
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._blocks or self._ended)
            self._busy = True
            return self._take() if self._blocks else None

    def _take(self) -> tuple[float, Samples]:
        block = self._blocks.popleft()
        self._waiting_samples -= len(block[1])
        return block

    def _give_up(self, cause: str) -> None:
        with self._changed:
            self.problem = self.problem or f"speech is no longer heard: {cause}"
            self._ended = True
            self._changed.notify_all()


def transcribe_file(path: PathLike, *, model: str = DEFAULT_WHISPER) -> list[Line]:
    """All that is said in a video, on its frames' clock. Raises NoSoundError if its sound is absent or unusable."""
    source = os.fspath(path)
    if not is_video_file(source):
        raise SourceError(f"{source_name(source)}: only a video file can be transcribed whole")
    # No frame is taken, so only the first few are decoded; they set the clock.
    with Hearing(model=model) as hearing, Capture(source, fps=1000, max_side=16, on_audio=hearing.feed) as capture:
        capture.wait_for_audio()
        lines = hearing.finish()
    if capture.audio_problem or hearing.problem:
        raise NoSoundError(capture.audio_problem or f"{capture.name}: {hearing.problem}")
    return lines
