import pytest

from stepwatch.engines.sample import Sample
from stepwatch.pipelines.debriefing import debrief_stored
from stepwatch.pipelines.run import Run
from tests.worlds import World, chain


@pytest.fixture(scope="session")
def bench(tmp_path_factory):
    """Four steps that a camera follows, and one that a person confirms."""
    steps = ["open", "fill", "close", "wipe"]
    world = World(tmp_path_factory.mktemp("bench"), chain(*steps, "sign", sign={"confirm": "person"}))
    return world.teach(steps, steps, steps)


@pytest.fixture
def perform(bench, store):
    """Follows a plan. `at` maps a step's place in the plan to what is done to the run as that step ends."""

    def perform(plan, at=None, *, end=None, begin=None, delay=0.0, **options):
        times, features, labels = bench.perform(plan, seed=1)
        events, due = [], sorted((labels[place][1], act) for place, act in (at or {}).items())
        run = Run(bench.setup, store, events.append, source="made up", **options)
        if begin:
            begin(run)
        for t, vector in zip(times.tolist(), features, strict=True):
            run.add(Sample(t + delay, vector))
            while due and due[0][0] <= t:
                due.pop(0)[1](run)
        (end or (lambda run: run.end("finished")))(run)
        run.debriefed(report := debrief_stored(store, run.id))
        assert [event.seq for event in events] == list(range(len(events)))
        return report, events

    return perform
