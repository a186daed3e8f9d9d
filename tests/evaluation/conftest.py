import json

import numpy as np
import pytest

from stepwatch.engines.debrief.verdict import Conclusion
from stepwatch.protocols.procedure import Procedure, Step
from stepwatch.protocols.report import Finding, Segment
from stepwatch.tools.evaluation.outcome import Outcome
from stepwatch.tools.evaluation.suites.task import Flag, Task, Truth

PROCEDURE = "name: Four steps\nsteps:\n" + "".join(f"  - {{id: {step}, text: Do {step}}}\n" for step in "abcd")
# A letter is a step, "?" an action outside the procedure, and a capital a step that is labelled but looks like a pause.
RUNS = {
    "demo1": ("abcd", {}),
    "demo2": ("abcd", {}),
    "demo3": ("abcd", {}),
    "good": ("abcd", {}),
    "hidden": ("abCd", {}),
    "skip": ("acd", {"b": ["deletion"]}),
    "swap": ("acbd", {"b": ["transposition"], "c": ["transposition"]}),
    "extra": ("ab?cd", {"@2": ["insertion"]}),
    "sloppy": ("abcd", {"d": ["wrong_execution"]}),
}


def record(path, script, seed):
    """Writes features that are each step's centre plus noise, and returns the step times."""
    centres = dict(zip("abcd?-", np.random.default_rng(0).normal(size=(6, 24)), strict=True))
    random, looks, segments = np.random.default_rng(seed), ["-"] * 3, []
    for letter in script:
        frames = int(random.integers(14, 20))
        segments.append([len(looks) / 2, (len(looks) + frames) / 2, None if letter == "?" else letter.lower()])
        looks += [letter if letter in centres else "-"] * frames + ["-"] * 3
    features = np.array([centres[look] for look in looks]) + random.normal(0, 0.5, (len(looks), 24))
    np.savez(path, features=features, times=np.arange(len(looks)) / 2)
    return segments


@pytest.fixture
def suite(tmp_path):
    """A suite of one task, `bench`, with a truth.json."""
    task = tmp_path / "suite" / "bench"
    task.mkdir(parents=True)
    (task / "procedure.yaml").write_text(PROCEDURE)
    runs = {
        f"{name}.npz": {
            "segments": record(task / f"{name}.npz", script, seed),
            "mistakes": mistakes,
            "correct": not mistakes,
        }
        for seed, (name, (script, mistakes)) in enumerate(RUNS.items(), 1)
    }
    folds = [{"teach": list(runs)[:3], "test": list(runs)[3:]}]
    (task / "truth.json").write_text(json.dumps({"folds": folds, "runs": runs}))
    return task.parent


@pytest.fixture
def plain(tmp_path):
    """Makes a folder of recordings with their step times, from a script for each."""

    def make(**scripts):
        folder = tmp_path / "mine"
        folder.mkdir()
        (folder / "procedure.yaml").write_text(PROCEDURE)
        for seed, (name, script) in enumerate(scripts.items(), 1):
            rows = [f"{a},{b},{step or ''}\n" for a, b, step in record(folder / f"{name}.npz", script, seed)]
            (folder / f"{name}.csv").write_text("start,end,step\n" + "".join(rows))
        return folder

    return make


@pytest.fixture(scope="session")
def finding():
    def make(kind, step, confidence=0.9, *, start=0.0, end=0.0, related=(), explanation=""):
        fields = {"start": start, "end": end, "related": list(related), "explanation": explanation}
        return Finding(id=f"{kind}:{step}", kind=kind, step=step, confidence=confidence, **fields)

    return make


@pytest.fixture(scope="session")
def outcome(tmp_path_factory):
    """Makes an outcome from timelines with a letter a second, where "-" is a pause and "?" something else."""
    steps = [Step(id=step, text=f"Do {step}", after=tuple("abcd"[:k][-1:])) for k, step in enumerate("abcd")]
    folder, procedure = tmp_path_factory.mktemp("task"), Procedure("Four steps", tuple(steps))

    def segments(letters):
        starts = [t for t, letter in enumerate(letters) if letters[t - 1 : t] != letter]
        spans = zip(starts, [*starts[1:], len(letters)], strict=True)
        return [Segment(letters[a].strip("?") or None, a, b) for a, b in spans if letters[a] != "-"]

    def make(truth="abcd", final=None, live=None, *, mistakes=(), findings=(), unsure=(), changes=(), verdict=None):
        labels = Truth(segments(truth), frozenset(Flag(*mistake) for mistake in mistakes), not mistakes)
        verdict = verdict or ("deviated" if findings else "conforms")
        conclusion = Conclusion(verdict, None, segments(final or truth), list(findings), list(unsure))
        believed = [letter.strip("-?") or None for letter in live or truth]
        task = Task(folder, procedure, {"run": labels}, [])
        return Outcome(task, "run", np.arange(len(truth), dtype=float), believed, list(changes), conclusion)

    return make
