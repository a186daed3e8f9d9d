"""The procedures that one camera follows, each with its model."""

from __future__ import annotations

import copy
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from stepwatch.engines.model import FrameModel, TraceModel
from stepwatch.engines.sample import Sample
from stepwatch.pipelines.capture import Capture, Frame, is_video_file
from stepwatch.pipelines.capture.sources import Kind, classify
from stepwatch.pipelines.model_files import read_model
from stepwatch.pipelines.setup import Setup
from stepwatch.pipelines.sources.features import is_features, read_features
from stepwatch.pipelines.sources.mistaken import refuse_if_mistaken
from stepwatch.pipelines.sources.source import Recording, Replay
from stepwatch.pipelines.sources.traces import is_trace
from stepwatch.pipelines.sources.video import DEFAULT_FPS, Eye
from stepwatch.protocols.errors import ModelError, SourceError, StationError, StepwatchError
from stepwatch.protocols.procedure import Procedure
from stepwatch.protocols.procedure.reader import read_procedure
from stepwatch.runtime.config import CameraConfig, Taught

SAME_RATE = 0.01


class Form(NamedTuple):
    """Of the frames that a camera is asked for."""

    fps: float
    side: int

    def suits(self, other: Form) -> bool:
        return self.side == other.side and math.isclose(self.fps, other.fps, rel_tol=SAME_RATE)


# For recording a demonstration, and for aiming a camera that has no procedure yet. A work area is cut out of it later.
FOR_TEACHING = Form(2 * DEFAULT_FPS, 1280)


class Repertoire:
    """Making it reads and checks the camera's files. It opens no camera and loads no encoder."""

    def __init__(self, name: str, config: CameraConfig, precision: str | None) -> None:
        self.setups: dict[str, Setup] = {}  # by the procedure's name
        self.model_times: dict[str, float] = {}  # when each one's file was written
        self._config, self._precision = config, precision
        with blaming(f"cameras.{name}.source"):
            self.features = _features_of(config.source)
        for number, taught in enumerate(config.taught, 1):
            self._learn(f"cameras.{name}" + f".procedures[{number}]" * bool(config.procedures), taught)
        self._arrange()

    def having(self, setups: dict[str, Setup]) -> Repertoire:
        """The same camera's, with these from `setup_of` in place of its own."""
        other = copy.copy(self)
        other.setups = setups
        other._arrange()
        return other

    def setup_of(self, procedure: Procedure, model: FrameModel | TraceModel) -> Setup:
        if not isinstance(model, FrameModel):
            raise ModelError("it was taught on text traces, and a station follows frames")
        setup = Setup.taught(procedure, model, self._precision)
        if self.features:
            if (width := len(model.scorer.centre)) != (given := self.features.vectors.shape[1]):
                raise ModelError(f"it was taught on features of width {width}, and the source's have {given}")
        elif setup.eye is None:
            raise ModelError("it was taught on .npz features, and can follow only those")
        return setup

    def check_rate(self, setup: Setup, first: Setup) -> None:
        if not self.features and not math.isclose(setup.interval, first.interval, rel_tol=SAME_RATE):
            raise ModelError(f"a camera's models share their frames: teach this one with --fps {1 / first.interval:g}")

    def load_encoders(self) -> None:
        for eye, _ in self._eyes.values():
            _ = eye.encoder

    def open(self, form: Form) -> Capture | Replay:
        source, paced = self._config.source, self._config.paced
        if self.features:
            return Replay(source, self.features.samples(), float(self.features.times[-1]), realtime=paced)
        return Capture(source, fps=form.fps, max_side=form.side, realtime=paced, timeout=self._config.timeout_seconds)

    def look(self, seen: Frame | Sample, t: float) -> dict[str, Sample]:
        if isinstance(seen, Sample):
            return dict.fromkeys(self.setups, seen._replace(t=t))
        samples: dict[str, Sample] = {}
        for eye, procedures in self._eyes.values():
            samples |= dict.fromkeys(procedures, eye.look(Frame(t, seen.pixels)))
        return samples

    def _learn(self, key: str, taught: Taught) -> None:
        with blaming(f"{key}.procedure"):
            procedure = read_procedure(taught.procedure)
            if procedure.name in self.setups:
                raise StationError(f"another procedure of this camera is also named {procedure.name!r}")
        with blaming(f"{key}.model"):
            setup = self.setups[procedure.name] = self.setup_of(procedure, read_model(taught.model))
            self.check_rate(setup, next(iter(self.setups.values())))
            self.model_times[procedure.name] = min(taught.model.stat().st_mtime, time.time())

    def _arrange(self) -> None:
        self._eyes: dict[object, tuple[Eye, list[str]]] = {}  # each distinct one, with the procedures that use it
        for name, setup in self.setups.items():
            if setup.eye and not self.features:
                self._eyes.setdefault(setup.eye.sight(), (setup.eye, []))[1].append(name)
        self.form = FOR_TEACHING
        if self.setups:
            side = max((eye.frame_side for eye, _ in self._eyes.values()), default=1)
            self.form = Form(1 / min(setup.interval for setup in self.setups.values()), side)


def _features_of(source: str) -> Recording | None:
    """None for a source of frames."""
    refuse_if_mistaken(source)
    if classify(source) is Kind.OTHER_URL:
        raise SourceError("only rtsp://, rtsps:// and csi:// addresses are read; give others as a gst: description")
    if not is_video_file(source):
        return None
    if is_trace(source):
        raise SourceError("a station follows frames, and this is a text trace")
    if not Path(source).is_file():
        raise SourceError(f"{source}: no such file")
    return read_features(source) if is_features(source) else None


@contextmanager
def blaming(key: str) -> Iterator[None]:
    """Names the key of the configuration that an error comes from."""
    try:
        yield
    except (StepwatchError, OSError) as error:
        raise StationError(f"{key}: {error}") from error
