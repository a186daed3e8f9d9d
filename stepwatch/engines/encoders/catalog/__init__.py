"""The models that stepwatch knows, each pinned to one revision of its publisher's checkpoint."""

from __future__ import annotations

from stepwatch.engines.encoders.catalog import images, language, speech, vlm
from stepwatch.engines.encoders.catalog.spec import EncoderSpec
from stepwatch.engines.encoders.interface import EncoderIdentity
from stepwatch.protocols.errors import EncoderError

ENCODERS = {spec.name: spec for spec in (*images.SPECS, *language.SPECS, *speech.SPECS, *vlm.SPECS)}


def spec_of(name: str) -> EncoderSpec:
    if name not in ENCODERS:
        raise EncoderError(f"Unknown encoder {name!r}. Choose {' or '.join(ENCODERS)}.")
    return ENCODERS[name]


def image_spec_of(name: str) -> images.ImageSpec:
    if name not in ENCODERS:
        raise EncoderError(f"Unknown encoder {name!r}. Choose {' or '.join(spec.name for spec in images.SPECS)}.")
    if not isinstance(spec := spec_of(name), images.ImageSpec):
        raise EncoderError(f"{name} is for {spec.purpose}, and reads no images.")
    return spec


def identity_of(name: str) -> EncoderIdentity:
    """The identity that the loaded image encoder would have. Reads no file."""
    return image_spec_of(name).identity
