"""How well `rehearse` forecasts: python -m benchmarks.rehearsal SUITE... [--trials N] [--folds N]

Each fold of a suite is taught, rehearsed, and then given its real test runs. Only the kinds of mistake that those runs
hold are rehearsed. A real mistake counts as caught by the rehearsal's own rule, once for each step that carries it.
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from stepwatch.engines.model_file import model_from_bytes, model_to_bytes
from stepwatch.engines.rehearsal.mistakes import KINDS, Slip, names
from stepwatch.pipelines.rehearsing import rehearse_model
from stepwatch.pipelines.setup import Setup
from stepwatch.pipelines.teaching import teach_from
from stepwatch.pipelines.teaching.options import Options
from stepwatch.protocols.rates import rate
from stepwatch.storage import Store
from stepwatch.tools.evaluation.suites.reader import read_suite
from stepwatch.tools.evaluation.trials import Examiner

FEW = 3  # faulty steps in a run
KIND_OF = {"deletion": "skipped", "transposition": "swapped", "insertion": "repeated", "wrong_execution": "shortened"}


def real_slips(task, run):
    """The labelled mistakes at steps that are of a kind which a rehearsal makes."""
    truth = task.runs[run]
    for step, kind in sorted(truth.mistakes):
        if step in task.procedure.by_id and kind in KIND_OF:
            seconds = sum(segment.end - segment.start for segment in truth.segments if segment.step == step)
            if kind != "wrong_execution" or seconds < (task.procedure.by_id[step].min_seconds or 0):
                yield Slip(KIND_OF[kind], step)


def taught(task, fold):
    labels = [task.runs[run].segments for run in fold.teach]
    teaching = teach_from(task.procedure, list(map(task.source, fold.teach)), labels, Options(), None)
    return model_from_bytes(model_to_bytes(teaching.model), task.name)


def findings_of(task, fold, model):
    with TemporaryDirectory() as folder, Store(Path(folder, "runs.db")) as store:
        examiner, setup = Examiner(store, None, False, lambda *_: None), Setup.taught(task.procedure, model)
        return {run: examiner.follow(task, run, setup).conclusion.findings for run in fold.test}


def shown(outcomes):
    found = rate(sum(outcomes), len(outcomes))
    return f"{found.share:.2f} ({found.count} of {found.of}, {found.low:.2f} to {found.high:.2f})" if outcomes else "-"


def compare(suite, cap, folds):
    tasks = read_suite(suite, unlabelled=False)
    held = {slip.kind for task in tasks for run in task.runs for slip in real_slips(task, run)}
    forecast, at_step, real = defaultdict(list), defaultdict(list), defaultdict(list)
    for task, fold in [(one, each) for one in tasks for each in sorted(one.folds, key=lambda f: -len(f.test))[:folds]]:
        model = taught(task, fold)
        began = time.monotonic()
        rehearsal = rehearse_model(task.procedure, model, cap=cap, kinds=[kind for kind in KINDS if kind in held])
        print(f"{task.name}: {rehearsal.trials} trials in {time.monotonic() - began:.0f} s", flush=True)
        totals = {cell.kind: cell.caught for cell in rehearsal.kinds} | {"false alarms": rehearsal.false_alarms}
        for name, total in totals.items():
            forecast[name] += [True] * total.count + [False] * (total.of - total.count)
        cells = {Slip(cell.kind, row.step): cell for row in rehearsal.steps for cell in row.cells}
        for run, findings in findings_of(task, fold, model).items():
            real["false alarms"] += [bool(findings)] * task.runs[run].correct
            slips = list(real_slips(task, run))
            for slip in slips:
                caught = any(names(finding, slip, task.procedure.by_id[slip.step], None) for finding in findings)
                real[slip.kind].append(caught)
                real[slip.kind, "few"] += [caught] * (len(slips) <= FEW)
                if slip in cells and cells[slip].caught.of:
                    at_step[slip.kind].append(cells[slip].caught.share)
                    real[slip.kind, cells[slip].grade == "blind"].append(caught)

    print(
        f"\n{suite.name} | forecast | at the real mistakes' steps | real | with few others | at blind spots | elsewhere"
    )
    for name in (*filter(held.__contains__, KINDS), "false alarms"):
        same = f"{np.mean(at_step[name]):.2f}" if at_step[name] else "-"
        parts = (shown(real[name, part]) for part in ("few", True, False))
        print(name, shown(forecast[name]), same, shown(real[name]), *parts, sep=" | ")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", type=Path)
    parser.add_argument("--trials", type=int, help="for each fold, in place of the command's own cap")
    parser.add_argument("--folds", type=int, help="only this many of each task's folds: those with most test runs")
    arguments = parser.parse_args()
    for each in arguments.suites:
        compare(each, arguments.trials, arguments.folds)
