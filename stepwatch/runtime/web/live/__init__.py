"""The live page, and the station's status, events, commands and pictures over HTTP."""

from stepwatch.runtime.web.live.routes import api, pages

__all__ = ["api", "pages"]
