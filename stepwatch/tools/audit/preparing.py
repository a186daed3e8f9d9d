"""From a procedure and its demonstrations to an audit's items."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence

from stepwatch.engines.model import Area
from stepwatch.pipelines.sources.recordings import OnProgress
from stepwatch.protocols.errors import SourceError
from stepwatch.protocols.procedure import Procedure
from stepwatch.tools.audit.footage import pictures_of, visits_in
from stepwatch.tools.audit.items import Paper
from stepwatch.tools.audit.making import Maker


def prepare(
    procedure: Procedure,
    demonstrations: Sequence[str],
    *,
    parts: Collection[str],
    count: int,
    seed: int,
    area: Area,
    on_progress: OnProgress | None = None,
) -> Paper:
    # A file that is named twice would narrow the intervals, and show nothing new.
    sources = list({os.path.realpath(source): source for source in demonstrations}.values())
    visits = visits_in(procedure, sources, area, on_progress) if set(parts) != {"telicity"} else []
    maker = Maker(procedure, visits, seed)
    if not (items := maker.items(parts, count)):
        raise SourceError(f"the demonstrations show too few steps to make any item of {', '.join(parts)}")
    return Paper(items, pictures_of(maker.stills, sources, area, on_progress))
