"""Reviewers' decisions and mended step times. Rows are only ever added, so all that was said stays on record."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

from stepwatch.protocols.report import Finding, Report, Segment

if TYPE_CHECKING:
    from stepwatch.storage.store import Store

Choice = Literal["accepted", "dismissed", "withdrawn"]
Part = Literal["findings", "unsure"]
Outcome = Literal["cleared", "upheld"]


@dataclass(frozen=True)
class Decision:
    finding: str
    decision: Choice
    revision: int  # the one that the reviewer had before them
    by: str
    made_at: str


@dataclass(frozen=True)
class Mending:
    segments: list[Segment]
    by: str
    made_at: str


@dataclass(frozen=True)
class Review:
    """What stands now. A decision goes by the finding's id, and so holds in every revision that has that id."""

    decisions: dict[str, Decision] = field(default_factory=dict)
    mending: Mending | None = None

    def of(self, finding: Finding) -> Choice | None:
        return decided.decision if (decided := self.decisions.get(finding.id)) else None

    def standing(self, report: Report) -> list[Finding]:
        """The run's mistakes: what was accepted, as certain, and then the findings that have no decision."""
        accepted = [each for each in (*report.findings, *report.unsure) if self.of(each) == "accepted"]
        undecided = [each for each in report.findings if not self.of(each)]
        return [replace(each, confidence=1.0) for each in accepted] + undecided

    def outcome(self, report: Report) -> Outcome | None:
        """`upheld` once anything is accepted, even what was unsure, and `cleared` once every finding is dismissed."""
        if any(self.of(finding) == "accepted" for finding in (*report.findings, *report.unsure)):
            return "upheld"
        return "cleared" if {self.of(finding) for finding in report.findings} == {"dismissed"} else None


def review_of(store: Store, run: str) -> Review:
    rows = store.database.rows("SELECT finding, decision, revision, by, made_at FROM latest_reviews WHERE run = ?", run)
    return Review({row["finding"]: Decision(**row) for row in rows}, _mending(store, run))


def decisions_on_record(store: Store, run: str) -> list[Decision]:
    """Oldest first, with those that were changed or withdrawn."""
    columns = "finding, decision, revision, by, made_at"
    rows = store.database.rows(f"SELECT {columns} FROM reviews WHERE run = ? ORDER BY id", run)
    return [Decision(**row) for row in rows]


def add_decision(store: Store, report: Report, part: Part, finding: Finding, decision: Choice, by: str = "") -> None:
    store.database.execute(
        "INSERT INTO reviews (run, revision, finding, kind, step, part, decision, by) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        *(report.run, report.revision, finding.id, finding.kind, finding.step, part, decision, by),
    )


def add_mending(store: Store, report: Report, segments: Sequence[Segment] | None, by: str = "") -> None:
    """`segments` are all of the run's. None goes back to the report's own."""
    store.database.execute(
        "INSERT INTO mendings (run, revision, segments, by) VALUES (?, ?, ?, ?)",
        *(report.run, report.revision, None if segments is None else json.dumps(segments, default=vars), by),
    )


def _mending(store: Store, run: str) -> Mending | None:
    rows = store.database.rows("SELECT segments, by, made_at FROM mendings WHERE run = ? ORDER BY id DESC LIMIT 1", run)
    if not rows or rows[0]["segments"] is None:
        return None
    return Mending([Segment(**each) for each in json.loads(rows[0]["segments"])], rows[0]["by"], rows[0]["made_at"])
