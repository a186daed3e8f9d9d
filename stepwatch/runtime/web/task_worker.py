"""The process that does one task of the pages."""

from __future__ import annotations

import logging
import pkgutil
from collections.abc import Callable

from stepwatch.protocols.errors import StepwatchError
from stepwatch.runtime.children import Parent
from stepwatch.runtime.loops import describe

Progress = Callable[[str, float | None], None]  # what is being done, and the share of it that is done


def main() -> None:
    parent = Parent()
    name, arguments = parent.request()
    try:
        work = pkgutil.resolve_name(name)
        parent.tell({"result": work(lambda doing, share: parent.tell({"doing": doing, "share": share}), **arguments)})
    except Exception as error:
        if not isinstance(error, StepwatchError):
            logging.getLogger(__name__).exception("a task failed")
        parent.tell({"error": describe(error)})
