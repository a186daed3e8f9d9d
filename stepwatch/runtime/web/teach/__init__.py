"""The teach page."""

from fastapi import APIRouter

api, pages = APIRouter(tags=["Teach"]), APIRouter()
