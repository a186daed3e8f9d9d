"""Decisions on findings, and mended step times."""

from __future__ import annotations

from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from stepwatch.pipelines.reviewing import decide, mend
from stepwatch.protocols.report import Segment
from stepwatch.runtime.web.site import TheSite
from stepwatch.storage.reviews import Choice, Review, review_of

MOST_SEGMENTS = 10_000

api = APIRouter()


class Signed(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    by: Annotated[str, Field(max_length=100, description="The reviewer's name")] = ""


class NewDecision(Signed):
    finding: Annotated[str, Field(max_length=10_000, description="The id of a finding, or of something unsure")]
    decision: Choice
    revision: Annotated[int | None, Field(ge=1, lt=2**31, description="The one reviewed; else the latest")] = None


class NewSegments(Signed):
    segments: Annotated[
        list[Segment] | None,
        Field(max_length=MOST_SEGMENTS, description="All of the run's, or null to go back to the report's own"),
    ]


@api.post("/runs/{run}/reviews")
def review_finding(site: TheSite, run: str, given: NewDecision) -> Review:
    """Accepts or dismisses a finding, or withdraws that, and leaves the report as it is."""
    run = site.store.resolve_run(run)
    decide(site.store, run, given.finding, given.decision, by=given.by.strip(), revision=given.revision)
    return review_of(site.store, run)


@api.put("/runs/{run}/segments")
def mend_segments(site: TheSite, run: str, given: NewSegments) -> Review:
    """Stores a reviewer's step times beside the report's own."""
    run = site.store.resolve_run(run)
    mend(site.store, run, given.segments, by=given.by.strip())
    return review_of(site.store, run)
