"""How often `compare` names the one faulty run among correct ones, and how often it names a correct run.

    .venv/bin/python -m benchmarks.odd_one_out SUITE [--db FILE] [--sets N]

Each run is followed with a model that was taught without it. Runs that FILE holds already are not followed again.
"""

import argparse
import random
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from threadpoolctl import threadpool_limits

from stepwatch.pipelines.comparing import compare_stored
from stepwatch.pipelines.debriefing import debrief_stored
from stepwatch.pipelines.methods import Method
from stepwatch.pipelines.run import Run
from stepwatch.pipelines.setup import Setups
from stepwatch.pipelines.teaching import teach_from
from stepwatch.pipelines.teaching.options import Options
from stepwatch.storage import Store
from stepwatch.tools.evaluation.suites.reader import read_suite

SIZES = 3, 4, 6
ALL_CORRECT = "all correct"
CHANGED_SEQUENCE = {"deletion", "insertion", "transposition"}


def followed(task, store):
    """The id of each of the task's test runs."""
    ids = {
        row["source"]: row["id"] for row in store.database.rows("SELECT source, id FROM runs JOIN reports ON run = id")
    }
    for fold in task.folds:
        if not (due := [source for source in map(task.source, fold.test) if source not in ids]):
            continue
        sources, labels = [task.source(run) for run in fold.teach], [task.runs[run].segments for run in fold.teach]
        model = teach_from(task.procedure, sources, labels, Options(), lambda *_: None).model if sources else None
        setups = Setups(task.procedure, model, Method())
        for source in due:
            run = Run(setup := setups.of(source), store, lambda event: None, source=source)
            with setup.open(source) as samples:
                for sample in samples:
                    run.add(sample)
            run.end("finished")
            ids[source] = debrief_stored(store, run.id).run
    return {name: ids[task.source(name)] for fold in task.folds for name in fold.test}


def sets_of(task, ids, size, count):
    """What is in each set, its runs, and the faulty one among them."""
    draw = random.Random(size)
    correct = [run for name, run in ids.items() if task.runs[name].correct]
    for _ in range(count if len(correct) >= size else 0):
        yield ALL_CORRECT, draw.sample(correct, size), None
    faulty = [name for name in ids if task.runs[name].mistakes]
    for name in (faulty * count)[: count if len(correct) >= size - 1 else 0]:
        changed = CHANGED_SEQUENCE & {flag.kind for flag in task.runs[name].mistakes}
        runs = draw.sample([ids[name], *draw.sample(correct, size - 1)], size)
        yield (
            "one with a step skipped, added or moved" if changed else "one with only steps done wrong",
            runs,
            ids[name],
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", type=Path)
    parser.add_argument("--db", type=Path)
    parser.add_argument("--sets", type=int, default=40, help="of each task and size, with and without a faulty run")
    options = parser.parse_args()
    named, used = defaultdict(Counter), defaultdict(set)
    with TemporaryDirectory() as folder, Store(options.db or Path(folder, "runs.db")) as store, threadpool_limits(1):
        for task in read_suite(options.suite):
            if sum(truth.correct for truth in task.runs.values()) < min(SIZES) - 1:
                continue
            ids = followed(task, store)
            for size in SIZES:
                for kind, runs, faulty in sets_of(task, ids, size, options.sets):
                    odd = compare_stored(store, runs).odd_one_out.run
                    named[kind, size]["none" if odd is None else "faulty" if odd == faulty else "correct"] += 1
                    used[kind, size].update([faulty] if faulty else runs)
    print("| set | runs | sets | distinct runs | names the faulty | names a correct one | names none | chance |")
    for (kind, size), counts in sorted(named.items()):
        sets = sum(counts.values())
        shares = " | ".join(f"{counts[whom] / sets:.2f}" for whom in ("faulty", "correct", "none"))
        chance = "" if kind == ALL_CORRECT else f"{1 / size:.2f}"
        print(f"| {kind} | {size} | {sets} | {len(used[kind, size])} | {shares} | {chance} |")


if __name__ == "__main__":
    main()
