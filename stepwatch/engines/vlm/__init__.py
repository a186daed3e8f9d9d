"""The vision-language model, which only ever advises."""

from __future__ import annotations

import os
from importlib.util import find_spec
from typing import TYPE_CHECKING

from stepwatch.protocols.errors import VlmError

if TYPE_CHECKING:
    from stepwatch.engines.vlm.client import LocalVlm

NOT_INSTALLED = "The vision-language model needs the `vlm` extra. In stepwatch's clone, run `make install-vlm`."


def vlm_installed() -> bool:
    return all(map(find_spec, ("llama_cpp", "gguf")))


def load_vlm(name: str | bool | None = None, *, background: bool = False, deadline: float | None = None) -> LocalVlm:
    """Prepares and checks a model's files. Its process starts with the first call, or with `start()`.

    In the `background` it gets only the processor time that nothing else wants. `deadline` is in seconds a call.
    """
    if not vlm_installed():
        raise VlmError(NOT_INSTALLED)
    from stepwatch.engines.encoders.catalog.vlm import DEFAULT_VLM
    from stepwatch.engines.vlm.client import LocalVlm
    from stepwatch.engines.vlm.files import find_files

    named = name if isinstance(name, str) else None  # `--vlm` gives True, for the default one
    files = find_files(named or os.environ.get("STEPWATCH_VLM") or DEFAULT_VLM)
    return LocalVlm(files, background=background, deadline=deadline)
