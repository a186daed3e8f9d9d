"""The debrief of one run, and its review."""

from fastapi import APIRouter

from stepwatch.runtime.web.debrief import media, reviews, runs
from stepwatch.runtime.web.debrief.runs import pages

__all__ = ["api", "pages"]

api = APIRouter(tags=["Debrief"])
for module in runs, media, reviews:
    api.include_router(module.api)
