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
    assert findings(cli, tmp_path, BICYCLE, texts) == found


def findings(cli, tmp_path, procedure, texts):
    trace = (json.dumps({"start": 10 * n, "end": 10 * n + 9, "text": text}) for n, text in enumerate(texts))
    (tmp_path / "run.jsonl").write_text("\n".join(trace))
    report = json.loads(cli("run", procedure, "run.jsonl", "--db", "runs.db", "--json").stdout)
    return [(f["kind"], f["step"], f["corrected"]) for f in report["findings"]]


GLAZE = {"a": "Put sugar in a bowl", "b": "Stir the sugar", "c": "Rinse a spoon", "d": "Sprinkle sugar on the buns"}


@pytest.mark.parametrize(
    ("lines", "found"),
    [
        (
            ["Put salt in a bowl", "Stirred the salt", "Rinsed a spoon", "Sprinkled salt on the buns"],
            [("wrong_execution", "a", False), ("wrong_execution", "d", False)],
        ),
        (
            [GLAZE["a"], "Stirred the salt", GLAZE["c"], GLAZE["d"]],
            [("wrong_execution", "b", False)],
        ),
        (
            [GLAZE["a"], GLAZE["b"], GLAZE["d"], GLAZE["c"], "Went back and sprinkled sugar on the buns"],
            [("transposition", "d", True)],
        ),
    ],
    ids=["carried on, then taken anew", "not carried from anywhere", "too early, then redone"],
)
def test_a_mistake_and_what_follows_from_it(cli, tmp_path, lines, found):
    steps = [{"id": step, "text": text} for step, text in GLAZE.items()]
    (tmp_path / "glaze.yaml").write_text(json.dumps({"steps": steps}))
    assert sorted(findings(cli, tmp_path, "glaze.yaml", lines)) == found


def test_going_back_to_a_step_is_no_part_of_how_it_was_done(cli, tmp_path):
    texts = "Fill the kettle", "Heat the water. (While it heats, lay out the cups)", "Pour it over the leaves"
    (tmp_path / "tea.yaml").write_text(json.dumps({"steps": [{"id": f"s{n}", "text": t} for n, t in enumerate(texts)]}))
    lines = "She heats the water.", "She fills the kettle.", "She goes back and heats the water.", texts[2]
    assert findings(cli, tmp_path, "tea.yaml", lines) == [("transposition", "s1", True)]
