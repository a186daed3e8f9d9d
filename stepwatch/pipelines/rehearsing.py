"""From a taught model to a forecast of the mistakes that it would catch."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from threadpoolctl import threadpool_limits

from stepwatch.engines.graph import StepGraph
from stepwatch.engines.model import FrameModel, TraceModel
from stepwatch.engines.rehearsal import telling
from stepwatch.engines.rehearsal.mistakes import KINDS, Kind
from stepwatch.engines.rehearsal.result import Rehearsal, false_alarms, row_of, total_of
from stepwatch.engines.rehearsal.trials import Stage, Trial, Untouched, most_trials
from stepwatch.engines.teaching.fitting import Lesson
from stepwatch.engines.teaching.matching import fit_to_procedure
from stepwatch.engines.teaching.shown import demonstrations_of
from stepwatch.pipelines.files import PathLike
from stepwatch.pipelines.model_files import read_model
from stepwatch.protocols.errors import ModelError
from stepwatch.protocols.procedure import Procedure, read_procedure

OnProgress = Callable[[str, float], None]  # what it is doing, and the share done


def rehearse(
    procedure: PathLike,
    model: PathLike,
    *,
    seed: int = 0,
    trials: int | None = None,
    on_progress: OnProgress | None = None,
) -> Rehearsal:
    """Simulates mistakes on a model's own demonstrations, each left out of the teaching, and counts those caught."""
    return rehearse_model(read_procedure(procedure), read_model(model), seed=seed, on_progress=on_progress, cap=trials)


def rehearse_model(
    procedure: Procedure,
    model: FrameModel | TraceModel,
    *,
    seed: int = 0,
    on_progress: OnProgress | None = None,
    cap: int | None = None,
    kinds: Sequence[Kind] = KINDS,
) -> Rehearsal:
    """`cap` takes the place of the usual limit on trials."""
    model, notes = fit_to_procedure(model, procedure)
    if isinstance(model, TraceModel):
        raise ModelError(
            "the model was taught on text traces, and only frames are rehearsed; "
            "for text, make runs with `stepwatch simulate` and score them with `stepwatch evaluate --model`"
        )
    if model.chronofix:
        raise ModelError("a ChronoFix model is not rehearsed; try it with `stepwatch simulate --demo` and `evaluate`")
    if model.habits.demonstrations < 2:
        raise ModelError(
            "a rehearsal needs two demonstrations or more: with one, none can be left out, and mistakes cut into "
            "the very one that was taught would be caught far too easily; add another, and teach again"
        )
    if seed < 0 or (cap is not None and cap < 1):
        raise ModelError("the seed must be 0 or more, and the trials 1 or more")
    graph = StepGraph(procedure, model.step_ids)
    outcomes: list[Trial | Untouched] = []
    with threadpool_limits(1, "blas"):
        lesson = Lesson(graph, demonstrations_of(model), model.interval)
        cap = cap or most_trials(lesson, model)
        stage = Stage(lesson, model.trust, seed, cap, kinds)
        for outcome in stage:
            outcomes.append(outcome)
            if on_progress:
                on_progress("Trying mistakes", len(outcomes) / stage.total)

    trials = [one for one in outcomes if isinstance(one, Trial)]
    untouched = [one for one in outcomes if isinstance(one, Untouched)]
    rows = [row_of(step, graph, trials) for step in procedure.steps]
    return Rehearsal(
        procedure=procedure.name,
        seed=seed,
        demonstrations=stage.used,
        trials=len(trials),
        most_trials=cap,
        threshold=model.trust.threshold,
        steps=rows,
        kinds=[total_of(kind, rows, trials) for kind in KINDS],
        false_alarms=false_alarms(untouched),
        false_findings=sum(one.findings for one in untouched),
        summary=list(telling.summary(trials, untouched)),
        blind_spots=telling.blind_spots(rows, model, graph),
        caveats=[*telling.caveats(rows, stage, model, graph), *notes],
    )
