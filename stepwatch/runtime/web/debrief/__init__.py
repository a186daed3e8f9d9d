"""The debrief page."""

from fastapi import APIRouter

api, pages = APIRouter(tags=["Debrief"]), APIRouter()
