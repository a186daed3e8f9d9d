"""Models from the command line and their reviewed runs, on made-up features."""

import stepwatch
from stepwatch.pipelines.reviewing import decide
from stepwatch.storage import Store
from tests.worlds import World, chain

STEPS = ["open", "fill", "shut"]


def quietly(doing, share):
    assert share is None or 0 <= share <= 1


def taught_world(folder, **options):
    return World(folder, chain(*STEPS)).teach(STEPS, STEPS, **options)


def followed(world, database, plan=STEPS):
    return stepwatch.run(world.procedure, world.record("run", plan), model=world.model, db=database)


def reviewed_run(world, database, plan=STEPS):
    report = followed(world, database, plan)
    with Store(database) as store:
        for finding in report.findings:
            decide(store, report.run, finding.id, "accepted")
    return report.run
