"""Teaching from video, features or looks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from stepwatch.engines.actions import actions_of_frames
from stepwatch.engines.advice.model import Advice
from stepwatch.engines.appearance.augmentation import VARIANTS
from stepwatch.engines.arrays import Floats
from stepwatch.engines.cues import Listener, spoken_times
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.model import Area, FrameModel
from stepwatch.engines.teaching.alignment import align
from stepwatch.engines.teaching.coaching import coach
from stepwatch.engines.teaching.fitting import Demonstration, Lesson
from stepwatch.engines.teaching.holdout import assess
from stepwatch.engines.teaching.outnumbered import without_trust_in_outnumbered
from stepwatch.engines.teaching.shown import hold, segments_of, within_limit
from stepwatch.pipelines.capture import source_name
from stepwatch.pipelines.methods import CHRONOFIX
from stepwatch.pipelines.sources.recordings import OnProgress
from stepwatch.pipelines.sources.video import DEFAULT_ENCODER, Eye
from stepwatch.pipelines.states import teach_states
from stepwatch.pipelines.teaching.advice import Tryout
from stepwatch.pipelines.teaching.given import Given, load_given
from stepwatch.pipelines.teaching.heritage import Heritage
from stepwatch.pipelines.teaching.options import Labels, Options, Teaching
from stepwatch.pipelines.teaching.pictures import step_pictures
from stepwatch.protocols.errors import ModelError
from stepwatch.protocols.procedure import Procedure

LONE_ENCODER = "dinov2-small"  # with one demonstration nothing can be left out to test a cheaper look
STAYS_SLOW = (
    f"It stays with {LONE_ENCODER}, the slower encoder that a lone demonstration gets, "
    "since some demonstrations were seen by that and have no video."
)
ROOMY = 0.4  # a tighter area is proposed where the motion fills less than this share of the present one


def teach_frames(
    procedure: Procedure, sources: Sequence[str], labels: Labels, options: Options, on_progress: OnProgress | None
) -> Teaching:
    heritage = Heritage(procedure, sources, options)
    inherited = bool(heritage.first and not options.encoder)
    options, graph = heritage.options, _steps_to_look_for(procedure, labels)
    encoder = options.encoder or (DEFAULT_ENCODER if len(sources) > 1 else LONE_ENCODER)
    eye, sighted = Eye(encoder, Area(*options.area), options.precision), bool(heritage.videos or heritage.light())
    given, repeats = load_given(sources, labels, heritage, eye, VARIANTS.get(len(sources), 0), on_progress)
    shown = [one.demonstration(graph, given[0]) for one in given]
    interval = 1 / options.fps if sighted else float(np.median(np.concatenate([np.diff(one.times) for one in shown])))

    listener = Listener(graph, float(np.ptp(shown[0].times)) / len(graph))
    shown = [replace(one, cues=list(listener.cues(its.words))) for one, its in zip(shown, given, strict=True)]
    named = [np.isfinite(spoken_times(one.cues, len(graph))).sum() for one in shown]
    graph, shown = _only_shown(graph, align(graph, shown, interval))
    found = {its.source: segments_of(one.visits, graph.ids) for its, one in zip(given, shown, strict=True) if one.found}
    shown = [replace(one, found=one.found or its.found_before) for one, its in zip(shown, given, strict=True)]
    assessment = assess(lesson := Lesson(graph, shown, interval), options.budget)
    assessment = replace(assessment, model=(model := without_trust_in_outnumbered(assessment.model, graph)))
    names = [its.name for its in given]
    coaching = coach(assessment, graph, names, options.wording, found=any(one.found for one in shown))
    for its, count in zip(given, named, strict=True):
        if options.speech and its.source in found and not its.held:
            coaching.advice.append(
                f"The narration of {source_name(its.source)} names {count} of the {len(graph)} steps."
            )
    states, told = teach_states(
        graph,
        [its.source if its.source in heritage.videos else None for its in given],
        shown,
        eye if sighted else None,
        propose=options.states,
        earlier=heritage.states(),
        on_progress=on_progress,
    )
    model = replace(model, states=states)
    coaching.advice.extend(told)
    if sighted:
        motions = [np.asarray(its.recording.motion) for its in given if not its.held]
        if motions and (area := _tighter_area(np.sum(motions, 0), eye.area)):
            coaching = replace(coaching, tighter_area=area)
            coaching.advice.append(f"The work fills only part of the picture. {options.wording.if_roomy.format(*area)}")
        if inherited and encoder == LONE_ENCODER and len(given) > 1:
            coaching.advice.append(f"{STAYS_SLOW} {options.wording.if_slow}")
        model, told = _with_sight(model, lesson, given, heritage, eye, on_progress)
        coaching.advice.extend(told)
    settings = options.method.settings("vision")
    if options.method.name == CHRONOFIX:
        examples = [
            (
                actions_of_frames([visit[1:] for visit in one.visits], one.times, one.vectors, its.words, settings),
                [graph.ids[visit.step] for visit in one.visits],
            )
            for one, its in zip(shown, given, strict=True)
        ]
        model = replace(model, chronofix=options.method.fit(graph, examples, settings))
    described = settings.signal != "vision"
    held, told = within_limit(
        [hold(its.name, one, its.words if described else ()) for one, its in zip(shown, given, strict=True)]
    )
    coaching.advice.extend([*heritage.losses(model, graph), *repeats, *told])
    return Teaching(replace(model, shown=held), coaching, found)


def _with_sight(
    model: FrameModel, lesson: Lesson, given: Sequence[Given], heritage: Heritage, eye: Eye, progress: OnProgress | None
) -> tuple[FrameModel, list[str]]:
    """With all that takes pictures: from the videos, or else from the earlier model."""
    filmed = [(its, one) for its, one in zip(given, lesson.demonstrations, strict=True) if not its.held]
    videos, options, graph = [its for its, _ in filmed], heritage.options, lesson.graph
    lights, advice = heritage.light(), heritage.advice(graph)
    told: list[str] = []
    if videos:
        lights.append(
            np.quantile(np.vstack([np.asarray(its.recording.light) for its in videos]), 0.05, axis=0).tolist()
        )
    if videos and (options.vlm or not advice or any(s.check and s.id not in advice.checks for s in graph.steps)):
        own = lesson if len(videos) == len(given) else Lesson(graph, [one for _, one in filmed], lesson.interval)
        sources, words = [its.source for its in videos], [its.words for its in videos]
        tried, told = Tryout(own, sources, words, eye, options, progress).advice()
        advice = _joined(advice, tried) if advice and tried and not options.vlm else tried or advice
    model = replace(model, sight=eye.sight(*np.min(lights, axis=0).tolist()), advice=advice)
    if options.pictures:
        stills = [(one.visits, its.stills) for its, one in filmed]
        model = replace(model, pictures=step_pictures(graph.ids, stills, heritage.pictures()))
    return model, told


def _joined(earlier: Advice, checks: Advice) -> Advice:
    """The earlier trials, with those of the checks that have been written since."""
    return replace(earlier, checks=checks.checks | earlier.checks) if checks.vlm == earlier.vlm else checks


def _steps_to_look_for(procedure: Procedure, labels: Labels) -> StepGraph:
    """The visible steps that some demonstration may hold."""
    labelled = {segment.step for segments in labels for segment in segments or ()}
    visible = [step.id for step in procedure.steps if step.visible and (None in labels or step.id in labelled)]
    if not visible:
        raise ModelError("there is no step for a camera to learn: each is a wait, is confirmed, or is not shown")
    return StepGraph(procedure, visible)


def _only_shown(graph: StepGraph, shown: Sequence[Demonstration]) -> tuple[StepGraph, list[Demonstration]]:
    held = sorted({visit.step for one in shown for visit in one.visits})
    return StepGraph(graph.procedure, [graph.ids[step] for step in held]), [
        replace(one, visits=[visit._replace(step=held.index(visit.step)) for visit in one.visits]) for one in shown
    ]


def _tighter_area(motion: Floats, area: Area) -> list[float] | None:
    motion = np.maximum(motion - np.median(motion), 0) + 1e-12
    (left, right), (top, bottom) = (
        np.clip(np.searchsorted(np.cumsum(profile) / profile.sum(), [0.03, 0.97]) / len(profile) + [-0.05, 0.08], 0, 1)
        for profile in (motion.sum(axis=0), motion.sum(axis=1))
    )
    if (right - left) * (bottom - top) > ROOMY * (area.right - area.left) * (area.bottom - area.top):
        return None
    return [round(float(share), 2) for share in (left, top, right, bottom)]
