"""Teaching in the browser: a lesson's steps, work area, demonstrations and versions."""

from fastapi import APIRouter

from stepwatch.runtime.web.teach import aim, demonstrations, lessons, stages, versions

api, pages = APIRouter(tags=["Teach"]), stages.pages
for part in lessons, aim, demonstrations, versions:
    api.include_router(part.api)
