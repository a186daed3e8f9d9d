"""The models that read text traces."""

from __future__ import annotations

from stepwatch.engines.encoders.catalog.spec import EncoderSpec

SPECS: tuple[EncoderSpec, ...] = ()
