"""A station's status, as Prometheus metrics."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from prometheus_client.core import CounterMetricFamily as Counter
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.core import Metric
from prometheus_client.registry import Collector

OF_THE_STATION = {
    "healthy": ("healthy", "1 while the station has no problem."),
    "uptime": ("uptime_seconds", "Time since it started."),
    "jobs_waiting": ("debriefs_waiting", "Runs that have ended and have no report yet."),
}
OF_A_CAMERA: dict[str, tuple[type[Counter | Gauge], str, str]] = {
    "frames": (Counter, "frames", "Frames looked at."),
    "dropped_frames": (Counter, "dropped_frames", "Frames dropped because tracking was behind."),
    "reconnections": (Counter, "reconnections", "Times that the camera came back."),
    "runs": (Counter, "runs", "Runs begun."),
    "tick_seconds": (Gauge, "tick_seconds", "Recent mean time to encode and track a frame."),
    "last_frame_age": (Gauge, "last_frame_age_seconds", "Time since the last frame."),
}
COUNTED = {"verdicts": ("verdict", "Runs debriefed."), "findings": ("kind", "Findings reported.")}
CAMERA_STATES = "connecting", "idle", "running", "paused", "recording", "lost", "ended"


class StationMetrics(Collector):
    def __init__(self, status: Callable[[], dict[str, Any]]) -> None:
        self._status = status

    def collect(self) -> Iterator[Metric]:
        status = self._status()
        for key, (name, meaning) in OF_THE_STATION.items():
            yield Gauge(f"stepwatch_{name}", meaning, float(status[key]))
        yield Gauge("stepwatch_kept_bytes", "Pictures, evidence and video kept.", 1e6 * status["kept"]["megabytes"])
        for key, (label, meaning) in COUNTED.items():
            yield _family(Counter, key, meaning, [label], {(name,): count for name, count in status[key].items()})
        cameras = status["cameras"].items()
        for key, (kind, name, meaning) in OF_A_CAMERA.items():
            yield _family(kind, name, meaning, ["camera"], {(camera,): own[key] for camera, own in cameras})
        states = {(camera, state): own["state"] == state for camera, own in cameras for state in CAMERA_STATES}
        yield _family(Gauge, "camera_state", "1 for the state that a camera is in.", ["camera", "state"], states)


def _family(kind: type[Counter | Gauge], name: str, meaning: str, labels: list[str], values: dict[Any, Any]) -> Metric:
    family = kind(f"stepwatch_{name}", meaning, labels=labels)
    for labelled, value in values.items():
        if value is not None:
            family.add_metric(labelled, float(value))
    return family
