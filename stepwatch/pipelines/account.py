"""All that there is to show of one run: its report, with its procedure, its review and what is usual."""

from __future__ import annotations

from dataclasses import dataclass

from stepwatch.pipelines.usual import Medium, usual_of
from stepwatch.protocols.report import Report
from stepwatch.storage import Store
from stepwatch.storage.reports import Revision, procedure_of, revisions_of
from stepwatch.storage.retention import pruned_at
from stepwatch.storage.reviews import Decision, Outcome, Review, decisions_on_record, review_of
from stepwatch.storage.runs import run_row, stored_ending

MOST_LINES = 1000


@dataclass(frozen=True, kw_only=True)
class StepAccount:
    id: str
    text: str
    optional: bool
    one_of: str | None
    wait: bool
    critical: bool
    min_seconds: float | None
    max_seconds: float | None
    confirmed: bool  # by a person or a device
    usual_seconds: float | None
    pictured: bool  # whether the model has a demonstration's picture of it


@dataclass(frozen=True)
class TimedText:
    start: float
    end: float
    text: str


@dataclass(frozen=True, kw_only=True)
class Account:
    report: Report  # as it was made, whatever the review says
    review: Review
    after_review: Outcome | None
    decisions_on_record: list[Decision]
    revisions: list[Revision]
    steps: list[StepAccount]
    lines: list[TimedText]  # the first thousand of a text trace, or of speech
    station: str
    camera: str
    medium: Medium
    demonstrations: int
    pruned_at: str | None

    @property
    def superseded(self) -> bool:
        return bool(self.revisions) and self.report.revision < self.revisions[-1].revision


def account_of(store: Store, report: Report) -> Account:
    run, database = report.run, store.database
    stored, usual, review = run_row(database, run), usual_of(store, run), review_of(store, run)
    confirmed = {row["step"] for row in database.rows("SELECT step FROM confirmations WHERE run = ?", run)}
    same = "id", "text", "optional", "one_of", "wait", "critical", "min_seconds", "max_seconds"
    steps = [
        StepAccount(
            **{name: getattr(step, name) for name in same},
            confirmed=step.id in confirmed,
            usual_seconds=usual.seconds.get(step.id),
            pictured=step.id in usual.pictures,
        )
        for step in procedure_of(database, run).steps
    ]
    lines = database.rows(
        "SELECT start, end, text FROM lines WHERE run = ? AND t <= ? ORDER BY id LIMIT ?",
        *(run, stored_ending(store.database, run).t, MOST_LINES),
    )
    return Account(
        report=report,
        review=review,
        after_review=review.outcome(report),
        decisions_on_record=decisions_on_record(store, run),
        revisions=revisions_of(database, run),
        steps=steps,
        lines=[TimedText(**line) for line in lines],
        station=stored["station"],
        camera=stored["camera"],
        medium=usual.medium,
        demonstrations=usual.demonstrations,
        pruned_at=pruned_at(store, run),
    )
