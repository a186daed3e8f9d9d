"""The live page."""

from fastapi import APIRouter

api, pages = APIRouter(tags=["Live"]), APIRouter()
