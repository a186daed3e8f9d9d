import json

import numpy as np
import yaml

from stepwatch.engines.language import StepReader
from stepwatch.tools.evaluation import roles


def test_roles_are_scored_by_overlap_and_exactly():
    text = "Title\nAdd the cold buffer to the tube.\n"
    annotations = (
        "T1\tAction 6 9\tAdd\nT2\tReagent 19 25\tbuffer\nT3\tLocation 33 37\ttube\nE1\tAction:T1 Acts-on:T2 Using:T3\n"
    )
    counts = roles.tally(roles.extracted(text), roles.annotated(annotations))
    assert (roles.f1(counts, "overlap"), roles.f1(counts, "exact")) == (2 / 3, 1 / 3)


def test_roles_in_lab_protocols(real_data):
    assert roles.f1(roles.score(sorted(real_data.glob("documents/wetlab/*.ann"))), "overlap") > 0.62


def test_correct_retold_runs_are_matched_and_seldom_doubted(real_data):
    hits, chances = [], []
    for truth in sorted(real_data.glob("retold/*/truth.json")):
        steps = yaml.safe_load(truth.with_name("procedure.yaml").read_text())["steps"]
        ids, reader = [step["id"] for step in steps], StepReader([step["text"] for step in steps])
        correct = [(name, run) for name, run in json.loads(truth.read_text())["runs"].items() if run["correct"]]
        for name, run in correct[:2]:
            lines = [json.loads(line)["text"] for line in truth.with_name(name).read_text().splitlines()]
            pairs = [(ids.index(step), line) for (*_, step), line in zip(run["segments"], lines, strict=True)]
            hits += [reader.log_likelihoods(line)[step] == 0 for step, line in pairs]
            chances += [comparison.chance for comparison in reader.compare(pairs)]
    assert np.mean(hits) > 0.95
    assert np.mean(np.array(chances) > 0.5) < 0.04
