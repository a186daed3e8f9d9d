"""Tells a run as events."""

from __future__ import annotations

import itertools
import socket
from collections.abc import Callable, Iterable
from dataclasses import asdict
from datetime import datetime, timezone
from typing import Any

from stepwatch.engines.evidence import BLIND_VIEWS, CLEAR
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.habits import Visit
from stepwatch.engines.live import Tick
from stepwatch.engines.tracking.warnings import Change
from stepwatch.protocols import events
from stepwatch.protocols.report import Finding, Report, Status

OnEvent = Callable[[events.Event], None]
STATION, CAMERA = socket.gethostname(), "main"


def utc_now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Narrator:
    def __init__(self, run: str, graph: StepGraph, on_event: OnEvent) -> None:
        self._run, self._graph, self._on_event = run, graph, on_event
        self._seq = itertools.count()
        self._t, self._view = 0.0, CLEAR

    def started(self, source: str) -> None:
        procedure = self._graph.procedure
        steps = [{"id": step.id, "text": step.text} for step in procedure.steps]
        self._say(events.RunStarted, procedure=procedure.name, steps=steps, source=source)

    def tick(self, tick: Tick) -> None:
        ids, belief, standing = self._graph.ids, tick.belief, tick.standing
        self._t = belief.t
        self._say(
            events.Belief,
            step=ids[belief.step] if belief.step < len(ids) else None,
            probabilities=dict(zip(ids, ((belief.best.chances * 1e4 + 1e-6) // 1 / 1e4).tolist(), strict=False)),
            next=standing.next,
            done=standing.done,
            seconds_left=standing.seconds_left,
        )
        if tick.observation.view != self._view:
            self._view = tick.observation.view
            self._say(events.View, state=self._view, message=BLIND_VIEWS.get(self._view, "The view is clear again."))
        if tick.completed:
            self._completed(tick.completed)
        if tick.started:
            self._say(events.StepStarted, step=ids[tick.started.step], start=tick.started.start)
        for reminder in standing.reminders:
            self._say(events.Reminder, **reminder._asdict())
        self._deviations(tick.changes)

    def ended(self, status: Status, under_way: Visit | None, dropped_frames: int) -> None:
        if under_way and status == "finished":
            self._completed(under_way._replace(end=max(self._t, under_way.end)))
        self._say(events.RunEnded, status=status, dropped_frames=dropped_frames)

    def debriefed(self, report: Report, standing: dict[str, Finding]) -> None:
        """First brings the live warnings into line with the report, which has hindsight."""
        final = {finding.id: finding for finding in report.findings}
        self._deviations(Change("withdrawn", finding) for key, finding in standing.items() if key not in final)
        self._deviations(Change("raised", finding) for key, finding in final.items() if key not in standing)
        self._say(events.ReportReady, report=report.to_dict())

    def _completed(self, visit: Visit) -> None:
        self._say(events.StepCompleted, step=self._graph.ids[visit.step], start=visit.start, end=visit.end)

    def _deviations(self, changes: Iterable[Change]) -> None:
        for state, finding in changes:
            self._say(events.Deviation, state=state, finding=asdict(finding))

    def _say(self, kind: type[events.Event], **fields: Any) -> None:
        seq = next(self._seq)
        self._on_event(kind(run=self._run, seq=seq, t=self._t, station=STATION, camera=CAMERA, utc=utc_now(), **fields))
