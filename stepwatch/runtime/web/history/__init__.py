"""The history page."""

from fastapi import APIRouter

api, pages = APIRouter(tags=["History"]), APIRouter()
