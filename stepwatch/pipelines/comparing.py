"""Compares stored runs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from string import ascii_uppercase
from typing import TYPE_CHECKING, Any

from stepwatch.engines.comparing import MOST_RUNS
from stepwatch.engines.comparing.results import Comparison, LookSource, Words
from stepwatch.engines.comparing.take import Take
from stepwatch.pipelines.usual import usual_of
from stepwatch.protocols.errors import ComparisonError
from stepwatch.storage import Store, default_database
from stepwatch.storage.reports import procedure_of
from stepwatch.storage.reviews import review_of
from stepwatch.storage.runs import run_row

if TYPE_CHECKING:
    from stepwatch.engines.vlm.interface import Vlm
    from stepwatch.pipelines.files import PathLike

# A text trace has lines and no stir. Its scores are of wording, which is no look.
WORDED = (
    """SELECT 1 FROM lines WHERE run = ?1 AND NOT EXISTS (SELECT 1 FROM evidence WHERE run = ?1 AND stir > 0) LIMIT 1"""
)

Progress = Callable[[str, float | None], None]


def compare(runs: Sequence[str], *, db: PathLike | None = None, vlm: bool | str = False) -> Comparison:
    """Sets runs of one procedure side by side. Each is an id, the beginning of one, or `last`."""
    with Store(db or default_database(), create=False) as store:
        comparison = compare_stored(store, [runs] if isinstance(runs, str) else runs)
        return replace(comparison, vlm=_words_of(store, comparison, vlm)) if vlm else comparison


def compare_stored(store: Store, runs: Sequence[str]) -> Comparison:
    from stepwatch.engines.comparing.comparison import side_by_side  # late: it needs numpy

    takes, look_from = takes_of(store, runs)
    return side_by_side(takes, look_from)


def takes_of(store: Store, runs: Sequence[str]) -> tuple[list[Take], LookSource | None]:
    if not 2 <= len(runs) <= MOST_RUNS:
        raise ComparisonError(f"name from 2 to {MOST_RUNS} runs to compare, not {len(runs)}")
    ids = [store.resolve_run(run) for run in runs]
    if twice := [run for run in ids if ids.count(run) > 1]:
        raise ComparisonError(f"run {twice[0]!r} is named twice")
    first, *others = takes = [_take(store, *named) for named in zip(ids, ascii_uppercase, strict=False)]
    for other in others:
        if other.procedure.name != first.procedure.name:
            raise ComparisonError(
                f"only runs of one procedure can be compared: run {first.report.run!r} is of "
                f"{first.procedure.name!r}, and run {other.report.run!r} of {other.procedure.name!r}"
            )
    return _with_looks(store, takes)


def words_task(progress: Progress, *, db: str, runs: list[str], vlm: bool | str) -> dict[str, Any]:
    with Store(db, create=False) as store:
        return asdict(_words_of(store, compare_stored(store, runs), vlm, progress))


def words_from(store: Store, comparison: Comparison, vlm: Vlm, progress: Progress = lambda *_: None) -> Words:
    from stepwatch.engines.comparing.words import put_into_words
    from stepwatch.pipelines.keyframes import from_jpeg

    return put_into_words(comparison, lambda key: from_jpeg(store.keyframe(key)), vlm, progress)


def _words_of(store: Store, comparison: Comparison, vlm: bool | str, progress: Progress = lambda *_: None) -> Words:
    from stepwatch.engines.vlm import load_vlm

    with load_vlm(vlm) as model:
        return words_from(store, comparison, model, progress)


def _take(store: Store, run: str, letter: str) -> Take:
    report, review = store.report(run), review_of(store, run)
    return Take(
        letter=letter,
        report=report,
        procedure=procedure_of(store.database, run),
        segments=review.mending.segments if review.mending else report.segments,
        mistakes=review.standing(report),
        doubt=None if review.mending or report.verdict != "inconclusive" else report.reason or "It is inconclusive.",
        keyframes=store.keyframe_times(run),
    )


def _with_looks(store: Store, takes: list[Take]) -> tuple[list[Take], LookSource | None]:
    """Embeddings can be compared if one encoder made them of one area, and scores only if one model did."""
    from stepwatch.storage.history.step_looks import mean_embeddings, mean_scores

    database = store.database
    runs = {each: each.report.run for each in takes if not each.doubt}
    models = {run_row(database, run)["model_hash"] for run in runs.values()}
    sights = {usual_of(store, run).sight for run in runs.values()}
    source: LookSource = "embeddings"
    looks = {each: mean_embeddings(database, run, each.visits) for each, run in runs.items()}
    widths = {len(vector) for its_looks in looks.values() for vector in its_looks.values()}
    if not (all(looks.values()) and len(widths) == 1 and len(sights) == 1):
        worded = any(database.rows(WORDED, run) for run in runs.values())
        if len(models) != 1 or worded:
            return takes, None
        source, looks = "scores", {each: mean_scores(database, run, each.visits) for each, run in runs.items()}
    return [replace(each, looks=looks.get(each, {})) for each in takes], source
