"""A question about a stored run."""

from __future__ import annotations

from dataclasses import replace

from stepwatch.engines.advice.asking import Reply, answer
from stepwatch.engines.vlm import load_vlm
from stepwatch.pipelines.album import Album
from stepwatch.pipelines.debriefing import report_to_show
from stepwatch.pipelines.files import PathLike
from stepwatch.protocols.errors import VlmError
from stepwatch.storage import Store, default_database
from stepwatch.storage.reviews import review_of

LONGEST_QUESTION = 1000  # characters


def ask(run: str, question: str, *, db: PathLike | None = None, vlm: str | None = None) -> Reply:
    """Answers from the run's debrief, as reviewed, and its keyframes. `vlm` names a model other than the default."""
    if not 0 < len(question.strip()) <= LONGEST_QUESTION:
        raise VlmError(f"a question has from 1 to {LONGEST_QUESTION} characters")
    with Store(db or default_database(), create=False) as store:
        report = report_to_show(store, store.resolve_run(run))
        stored, review = store.load_run(report.run), review_of(store, report.run)
        unsure = [each for each in report.unsure if not review.of(each)]
        report = replace(report, findings=review.standing(report), unsure=unsure)
        with load_vlm(vlm) as model:
            return answer(question, report, stored.procedure, Album(store, stored).clearest, model)
