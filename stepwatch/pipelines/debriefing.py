"""From a stored run to a stored report. It needs nothing but the database."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from stepwatch.engines.advice.consulting import Consultation
from stepwatch.engines.advice.questions import cue_of
from stepwatch.engines.cues import Cue
from stepwatch.engines.debrief.marks import allowing_undoing, signals
from stepwatch.engines.debrief.verdict import NOT_FOLLOWED, Conclusion
from stepwatch.engines.evidence import Evidence
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.judging import judge
from stepwatch.engines.model import FrameModel
from stepwatch.engines.model_file import model_from_bytes
from stepwatch.engines.states.conclusion import conclude_states
from stepwatch.engines.vlm.interface import Vlm
from stepwatch.pipelines.advice import VlmChoice, opened_vlm
from stepwatch.pipelines.album import Album
from stepwatch.pipelines.files import PathLike
from stepwatch.protocols.errors import StepwatchError, StorageError
from stepwatch.protocols.report import Check, Finding, Report, StateSpan
from stepwatch.storage import Store, default_database
from stepwatch.storage.answers import add_answer, answers_of
from stepwatch.storage.marks import mark_step, marks_of
from stepwatch.storage.reports import save_report
from stepwatch.storage.retention import refuse_if_pruned
from stepwatch.storage.runs import stored_ending
from stepwatch.storage.states import state_scores

UNASKED = "The steps' checks were not asked; `--vlm` asks them."


def debrief(
    run: str, *, db: PathLike | None = None, confirm: str | Iterable[str] = (), vlm: VlmChoice = False
) -> Report:
    """Works a stored run out again, as a new revision. `confirm` names steps that are known to have been done."""
    with Store(db or default_database(), create=False) as store, opened_vlm(vlm) as adviser:
        run = store.resolve_run(run)
        if confirmed := [confirm] if isinstance(confirm, str) else list(confirm):
            stored = store.load_run(run)
            if unknown := set(confirmed).difference(steps := stored.procedure.by_id):  # all or none
                raise StorageError(f"run {run!r} has no step {min(unknown)!r}; its steps are {', '.join(steps)}")
            for step in confirmed:
                mark_step(store, run, stored.duration, step, "confirm", "")
        return debrief_stored(store, run, adviser)


def debrief_stored(store: Store, run: str, vlm: Vlm | None = None) -> Report:
    return store.save_report(Debrief(store, run).report(vlm))


def debrief_once(store: Store, run: str, vlm: Vlm | None = None) -> Report:
    """The latest report, with the first made now unless some process has made it."""
    if (report := store.report(run)).revision:
        return report
    return save_report(store.database, Debrief(store, run).report(vlm), only_first=True)


def report_to_show(store: Store, run: str) -> Report:
    """For a reader. A run whose writer died is debriefed, but what a station has in its queue is left to it."""
    if (report := store.report(run)).revision or report.status == "running":
        return report
    try:
        if store.database.rows("SELECT 1 FROM jobs WHERE run = ?", run):
            return replace(Debrief(store, run).report(None), labels=report.labels)
        return debrief_once(store, run)
    except StepwatchError as error:
        return replace(report, reason=f"The run could not be debriefed: {error}")


class Debrief:
    def __init__(self, store: Store, run: str) -> None:
        self._store, self._stored = store, (stored := store.load_run(run))
        refuse_if_pruned(store, run)
        if stored.status == "running":
            raise StorageError(f"{store.path}: run {run!r} is still under way, and is debriefed when it ends")
        self._model = model_from_bytes(stored.model, f"the model stored with run {run!r}")
        self._graph = StepGraph(stored.procedure, self._model.step_ids)
        self._marks, self._doubt = marks_of(store, run), stored_ending(store.database, run).doubt
        self._finished, self._album = stored.status == "finished", Album(store, stored)
        self._evidence = Evidence(
            stored.times,
            stored.scores,
            stored.strangeness,
            stored.stir,
            stored.views,
            stored.lines,
            signals(self._marks, self._graph, self._model.habits.typical_seconds),
            stored.embeddings,
        )
        self._notes = stored.notes + [f"Confirmed as done: {step}." for step in sorted(stored.confirmed)]

    def report(self, vlm: Vlm | None) -> Report:
        """It stores the VLM's new answers, and not the report."""
        stored = self._stored
        conclusion, checks = self._advised(vlm)
        conclusion, states = self._with_states(conclusion)
        return Report(
            run=stored.run,
            procedure=stored.procedure.name,
            source=stored.source,
            started_at=stored.started_at,
            duration=stored.duration,
            status=stored.status,
            dropped_frames=stored.dropped_frames,
            notes=self._notes,
            verdict=conclusion.verdict,
            reason=conclusion.reason,
            segments=conclusion.segments,
            findings=list(map(self._pictured, conclusion.findings)),
            unsure=list(map(self._pictured, conclusion.unsure)),
            gaps=conclusion.gaps,
            checks=checks,
            states=states,
        )

    def _judged(self, cues: Sequence[Cue] = ()) -> Conclusion:
        evidence, stored = replace(self._evidence, cues=[*self._evidence.cues, *cues]), self._stored
        conclusion = judge(evidence, self._model, self._graph, finished=self._finished, confirmed=stored.confirmed)
        conclusion = allowing_undoing(conclusion, self._marks, self._graph)
        if self._doubt:
            conclusion = replace(conclusion, reason=self._doubt, distrusted=True, reason_stands=True)
            return conclusion.doubting(lambda finding: True, NOT_FOLLOWED)
        return conclusion

    def _advised(self, vlm: Vlm | None) -> tuple[Conclusion, list[Check]]:
        answers = answers_of(self._store, self._stored.run)
        if not (isinstance(self._model, FrameModel) and self._model.sight and (vlm or answers)):
            self._notes += [UNASKED] * (bool(self._album) and any(step.check for step in self._graph.steps))
            return self._judged(), []
        keep = partial(add_answer, self._store, self._stored.run)
        consultation = Consultation(answers, vlm, self._album.clearest, self._model, self._graph, keep)

        def judged() -> Conclusion:
            return self._judged([cue_of(answer) for answer in consultation.answers if answer.kind == "grounding"])

        conclusion = judged()
        if consultation.second_opinions(conclusion, self._evidence):
            conclusion = judged()
        conclusion, checks = consultation.checked(conclusion, finished=self._finished, confirmed=self._stored.confirmed)
        conclusion = consultation.described(conclusion)
        self._store.flush()
        self._notes += consultation.notes()
        return conclusion, checks

    def _with_states(self, conclusion: Conclusion) -> tuple[Conclusion, list[StateSpan]]:
        model, stored = self._model, self._stored
        if not isinstance(model, FrameModel):
            return conclusion, []
        times, rows = state_scores(self._store, stored.run)
        own = times <= stored.duration
        return conclude_states(
            conclusion,
            times[own],
            rows[own],
            model.states,
            self._graph,
            model.trust.threshold,
            finished=self._finished,
            confirmed=stored.confirmed,
        )

    def _pictured(self, finding: Finding) -> Finding:
        return replace(finding, keyframe=self._album.nearest((finding.start + finding.end) / 2))
