"""The compare page."""

from fastapi import APIRouter

api, pages = APIRouter(tags=["Compare"]), APIRouter()
