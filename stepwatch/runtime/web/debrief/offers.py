"""What the page can do with a run, beyond showing its report."""

from __future__ import annotations

from dataclasses import dataclass

from stepwatch.pipelines.account import Account
from stepwatch.pipelines.reviewing import why_not_a_demonstration, why_untrustworthy
from stepwatch.protocols.errors import NotFoundError
from stepwatch.storage import Store
from stepwatch.storage.footage import opened_footage
from stepwatch.storage.reports import procedure_of
from stepwatch.storage.runs import run_row

RUNS_SEARCHED = 200


@dataclass(frozen=True, kw_only=True)
class Offers:
    video_start: float | None  # the second of the video at which the run begins; None with no video
    why_no_video: str | None
    why_not_a_demonstration: str | None
    queued: bool  # a station has a debrief of it still to do
    run_before: str | None  # of the same procedure
    conforming_run_before: str | None  # as the review left it


def offers_for(store: Store, account: Account) -> Offers:
    run, database = account.report.run, store.database
    video_start = why_no_video = None
    try:
        with opened_footage(store, run) as footage:
            video_start = footage.start
    except NotFoundError as error:
        why_no_video = str(error)
    stored = run_row(database, run)
    earlier = database.rows(
        """SELECT id, runs.status = 'finished' AND verdict != 'inconclusive' AND NOT mistakes AS good
        FROM runs CROSS JOIN summaries USING (number)
        WHERE number < ? AND +procedure_hash = ? AND +runs.status != 'running' ORDER BY number DESC LIMIT ?""",
        *(stored["number"], stored["procedure_hash"], RUNS_SEARCHED),
    )
    return Offers(
        video_start=video_start,
        why_no_video=why_no_video,
        why_not_a_demonstration=_why_not_a_demonstration(store, account),
        queued=bool(database.rows("SELECT 1 FROM jobs WHERE run = ?", run)),
        run_before=next((row["id"] for row in earlier), None),
        conforming_run_before=next((row["id"] for row in earlier if row["good"]), None),
    )


def _why_not_a_demonstration(store: Store, account: Account) -> str | None:
    run = account.report.run
    if not account.report.revision:
        return "the run has not been debriefed yet"
    latest = store.report(run) if account.superseded else account.report
    return why_not_a_demonstration(store, run) or why_untrustworthy(
        latest, account.review, procedure_of(store.database, run)
    )
