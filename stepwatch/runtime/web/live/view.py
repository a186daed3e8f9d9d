"""What the live page shows of a camera, worked out from the station's status and its snapshot."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from stepwatch.engines.evidence import CLEAR, MISSING
from stepwatch.protocols import events
from stepwatch.runtime.web.link import LastRun, StationLink

TAKEN_BACK_SECONDS = 12.0  # for which a warning that no longer stands is still shown as such
Kind = TypeVar("Kind", bound=events.Event)


@dataclass(frozen=True)
class LiveStep:
    id: str
    text: str
    state: Literal["done", "now", "next", "later"]
    done: bool  # as a step that is being done again also is
    confirmed: bool
    warned: bool


@dataclass(frozen=True)
class LiveNotice:
    id: str
    state: Literal["raised", "withdrawn", "corrected", "reminder"]
    sentence: str


@dataclass(frozen=True)
class LiveView:
    camera: str
    state: str  # as in the status
    picture: bool  # whether /api/picture has one
    sight: str  # as in a `view` event
    shadow: bool
    procedures: list[str]
    chosen: str | None
    procedure: str | None  # whose steps these are
    switch_waiting: bool
    run: str | None
    seconds: int | None
    seconds_left: int | None
    steps: list[LiveStep]
    notices: list[LiveNotice]  # the newest first
    last_run: LastRun | None


def live_views(station: StationLink) -> list[LiveView]:
    told: dict[str, list[events.Event]] = {}
    for event in station.present():
        told.setdefault(event.camera, []).append(event)
    cameras = station.status().get("cameras", {})
    return [_view(station, name, status, told.get(name, [])) for name, status in cameras.items()]


def _view(station: StationLink, camera: str, status: dict[str, Any], told: list[events.Event]) -> LiveView:
    told = [] if _last(told, events.RunEnded) else told
    started, belief, sight = _last(told, events.RunStarted), _last(told, events.Belief), _last(told, events.View)
    procedure: str | None
    if started:
        procedure, warnings = started.procedure, [] if status["shadow"] else told
        done = _done(told)
        steps, notices = list(_steps(started, told, done, warnings)), list(_notices(warnings, done))
    else:
        (procedure, steps), notices = _waiting(station, camera, status["chosen"]), []
    last_run = station.last_run(camera)
    return LiveView(
        camera=camera,
        state="running" if started and status["state"] == "idle" else status["state"],
        picture=status["picture"],
        sight=MISSING if status["silent"] else sight.state if sight else CLEAR,
        shadow=status["shadow"],
        procedures=status["procedures"],
        chosen=status["chosen"],
        procedure=procedure,
        switch_waiting=status["switch_waiting"],
        run=started.run if started else None,
        seconds=int(belief.t) if belief else None,
        seconds_left=round(belief.seconds_left) if belief and belief.seconds_left else None,
        steps=steps,
        notices=notices,
        last_run=LastRun(last_run.run, shadow=True) if last_run and status["shadow"] else last_run,
    )


def _waiting(station: StationLink, camera: str, chosen: str | None) -> tuple[str | None, list[LiveStep]]:
    """Between runs, the procedure that the next will be of, where that is known."""
    possible = [procedure for procedure in station.procedures(camera) if chosen in (None, procedure.name)]
    if len(possible) != 1:
        return None, []
    return possible[0].name, [
        LiveStep(step.id, step.text, "later" if step.after else "next", done=False, confirmed=False, warned=False)
        for step in possible[0].steps
    ]


def _done(told: Sequence[events.Event]) -> set[str]:
    """A belief knows of the marks before it, but none comes while the camera is away."""
    done: set[str] = set()
    for event in told:
        if isinstance(event, events.Belief):
            done = set(event.done)
        elif isinstance(event, events.StepMarked) and event.mark != "evidence":
            done = done | {event.step} if event.mark == "confirm" else done - {event.step}
    return done


def _steps(
    started: events.RunStarted, told: Sequence[events.Event], done: set[str], warnings: Sequence[events.Event]
) -> Iterator[LiveStep]:
    now = None  # the step that was announced, which is steadier than the likeliest
    for event in told:
        if isinstance(event, events.StepStarted):
            now = event.step
        elif isinstance(event, events.StepCompleted) and event.step == now:
            now = None
    belief = _last(told, events.Belief)
    coming = {*belief.next, belief.step} if belief else set()
    confirmed = {event.step for event in told if isinstance(event, events.StepMarked) and event.mark == "confirm"}
    deviations = [event for event in warnings if isinstance(event, events.Deviation)]
    warned = {event.finding["step"] for event in deviations if event.state == "raised"}
    for step in started.steps:
        name = step["id"]
        yield LiveStep(
            name,
            step["text"],
            "now" if name == now else "done" if name in done else "next" if name in coming else "later",
            done=name in done,
            confirmed=name in confirmed,
            warned=name in warned,
        )


def _notices(told: Sequence[events.Event], done: set[str]) -> Iterator[LiveNotice]:
    now, begun = max((event.t for event in told), default=0.0), set(done)
    for event in reversed(told):
        if isinstance(event, events.StepStarted):
            begun.add(event.step)
        elif isinstance(event, events.Reminder) and event.step not in begun:
            yield LiveNotice(f"reminder:{event.step}", "reminder", event.message)
        elif isinstance(event, events.Deviation) and (event.state == "raised" or now - event.t < TAKEN_BACK_SECONDS):
            yield LiveNotice(event.finding["id"], event.state, event.finding["explanation"])


def _last(told: Sequence[events.Event], kind: type[Kind]) -> Kind | None:
    return next((event for event in reversed(told) if isinstance(event, kind)), None)
