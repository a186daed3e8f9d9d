"""The models that turn speech into text."""

from __future__ import annotations

from stepwatch.engines.encoders.catalog.spec import EncoderSpec

SPECS: tuple[EncoderSpec, ...] = ()
