"""The pictures that a model shows beside a run's: each step as it ends, and the whole view."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from stepwatch.engines.habits import Visit
from stepwatch.engines.model import Pictures
from stepwatch.pipelines.sources.reel import Stills

LAST_SHARES = 0.4, 1.0  # of a visit, in which its picture is looked for: first near its end, and then anywhere

Filmed = tuple[Sequence[Visit], Callable[[], Stills]]


def step_pictures(step_ids: Sequence[str], filmed: Iterable[Filmed], earlier: Pictures) -> Pictures:
    """From the first video that shows each step, or else the earlier model's. Stills are fetched only if needed."""
    steps: dict[str, bytes] = {}
    view = None
    for visits, fetch in filmed:
        # A step that is done again may have been botched before.
        if last := {step_ids[visit.step]: visit for visit in visits if step_ids[visit.step] not in steps}:
            stills = fetch()
            view = view or stills.view.tobytes()
            for step, (_, start, end) in last.items():
                found = (stills.clearest((end - share * (end - start), end)) for share in LAST_SHARES)
                if jpeg := next(filter(None, found), None):
                    steps[step] = jpeg
    known = earlier.steps | steps
    return Pictures({step: known[step] for step in step_ids if step in known}, view or earlier.view)
