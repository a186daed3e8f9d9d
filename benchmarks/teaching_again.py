"""Whether runs that are added with `teach --run` help as much as their files do. It takes a suite of .npz features.

.venv/bin/python -m benchmarks.teaching_again SUITE
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import stepwatch
from stepwatch.pipelines.model_files import read_model
from stepwatch.pipelines.reviewing import decide, is_absence
from stepwatch.pipelines.setup import Setup
from stepwatch.pipelines.sources.step_times import step_times_text
from stepwatch.storage.reviews import add_mending
from stepwatch.tools.evaluation.suites.reader import read_suite
from stepwatch.tools.evaluation.summary import figures_of
from stepwatch.tools.evaluation.trials import Examiner

FIRST, ADDED, TESTED = 2, 3, 5  # runs of each task


def labelled(task, run, folder):
    (path := folder / run).symlink_to(task.source(run))
    path.with_suffix(".csv").write_text(step_times_text([each for each in task.runs[run].segments if each.step]))
    return path


def review(store, report, segments):
    """With the true step times. They are stored directly, since they overlap and the page's may not."""
    add_mending(store, report, segments)
    done = {segment.step for segment in segments}
    for finding in report.findings:
        decide(
            store,
            report.run,
            finding.id,
            "accepted" if is_absence(finding) and finding.step not in done else "dismissed",
        )


def outcomes_of(task, folder):
    procedure, db, names = task.folder / "procedure.yaml", folder / "runs.db", list(task.runs)
    files = [labelled(task, run, folder) for run in names[: FIRST + ADDED]]
    stepwatch.teach(procedure, files[:FIRST], folder / "first")
    stepwatch.teach(procedure, files, folder / "files")
    reports = [stepwatch.run(procedure, file, model=folder / "first", db=db) for file in files[FIRST:]]
    with stepwatch.Store(db) as store:
        for report, file in zip(reports, files[FIRST:], strict=True):
            review(store, report, task.runs[file.name].segments)
        stepwatch.teach(procedure, folder / "first", folder / "runs", runs=[each.run for each in reports], db=db)
        examiner = Examiner(store, None, False, lambda *progress: None)
        for way in "first", "files", "runs":
            setup = Setup.taught(task.procedure, read_model(folder / way))
            yield way, [examiner.follow(task, run, setup) for run in names[FIRST + ADDED :][:TESTED]]


def main(suite):
    outcomes = {}
    for task in read_suite(Path(suite)):
        with TemporaryDirectory() as folder:
            for way, own in outcomes_of(task, Path(folder)):
                outcomes.setdefault(way, []).extend(own)
    for way, own in outcomes.items():
        print(way, len(own), {name: round(value, 3) for name, value in figures_of(own).items()})


if __name__ == "__main__":
    main(*sys.argv[1:])
