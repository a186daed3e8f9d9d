"""What simulated runs have shown the debrief of a text trace to need."""

import json

import pytest

from tests.simulation.procedures import BICYCLE, bicycle


@pytest.mark.parametrize(
    ("lines", "found"),
    [
        (["Looked the tyre over"], [("substitution", "pump", False)]),
        (["Inflated the tyre to 60 psi", "Looked the tyre over"], []),
        (
            [
                "Inflated the tyre to 120 psi",
                "Put things back as they were",
                "Started over and inflated the tyre to 60 psi",
            ],
            [("wrong_execution", "pump", True)],
        ),
        (
            ["Inflated the tyre to 60 psi", "Stood a mug of coffee on the bench", "Took the mug of coffee away"],
            [("insertion", None, False)],
        ),
    ],
)
def test_one_mistake_is_one_finding(cli, tmp_path, lines, found):
    texts = [step.text for step in bicycle().steps]
    texts[6:7] = lines
    trace = (json.dumps({"start": 10 * n, "end": 10 * n + 9, "text": text}) for n, text in enumerate(texts))
    (tmp_path / "run.jsonl").write_text("\n".join(trace))
    report = json.loads(cli("run", BICYCLE, "run.jsonl", "--db", "runs.db", "--json").stdout)
    assert [(f["kind"], f["step"], f["corrected"]) for f in report["findings"]] == found
