"""From a stored run to a stored report. It needs nothing but the database."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from stepwatch.engines.evidence import Evidence
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.judging import judge
from stepwatch.engines.model_file import model_from_bytes
from stepwatch.pipelines.files import PathLike
from stepwatch.protocols.errors import StorageError
from stepwatch.protocols.report import Finding, Report
from stepwatch.storage import Store, default_database


def debrief(run: str, *, db: PathLike | None = None, confirm: str | Iterable[str] = ()) -> Report:
    """Works a stored run out again, as a new revision. `confirm` names steps that are known to have been done."""
    with Store(db or default_database(), create=False) as store:
        run = store.resolve_run(run)
        confirmed = [confirm] if isinstance(confirm, str) else list(confirm)
        # All or none, since a confirmation cannot be taken back.
        if confirmed and (unknown := set(confirmed).difference(steps := store.load_run(run).procedure.by_id)):
            raise StorageError(f"run {run!r} has no step {min(unknown)!r}; its steps are {', '.join(steps)}")
        for step in confirmed:
            store.confirm_step(run, step)
        return debrief_stored(store, run)


def debrief_stored(store: Store, run: str) -> Report:
    stored = store.load_run(run)
    if stored.status == "running":
        raise StorageError(f"{store.path}: run {run!r} is still under way, and is debriefed when it ends")
    model = model_from_bytes(stored.model, f"the model stored with run {run!r}")
    conclusion = judge(
        Evidence(
            stored.times,
            stored.scores,
            stored.strangeness,
            stored.stir,
            stored.views,
            stored.lines,
            vectors=stored.embeddings,
        ),
        model,
        StepGraph(stored.procedure, model.step_ids),
        finished=stored.status == "finished",
        confirmed=stored.confirmed,
    )
    keyframes = store.keyframe_times(run)

    def pictured(finding: Finding) -> Finding:
        middle = (finding.start + finding.end) / 2
        nearest = min(keyframes, key=lambda keyframe: abs(keyframe[1] - middle), default=(None, 0.0))
        return replace(finding, keyframe=nearest[0])

    report = Report(
        run=run,
        procedure=stored.procedure.name,
        source=stored.source,
        started_at=stored.started_at,
        duration=stored.duration,
        status=stored.status,
        dropped_frames=stored.dropped_frames,
        notes=stored.notes + [f"Confirmed as done: {step}." for step in sorted(stored.confirmed)],
        verdict=conclusion.verdict,
        reason=conclusion.reason,
        segments=conclusion.segments,
        findings=list(map(pictured, conclusion.findings)),
        unsure=list(map(pictured, conclusion.unsure)),
    )
    return store.save_report(report)
