import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepwatch.protocols.procedure.telicity import proposed_lines, telicity_of

CASES = {
    "end_state": [
        "Close the hatch",
        "Gently turn the lamp off.",
        "Stir until smooth",
        "Wipe off the glue",
        "Stir in oil",
    ],
    "ongoing": ["Stir the paint", "Then rub both hands", "Wait for 30 s", "Bake for 5 minutes. Do not open the door"],
    None: [
        "Open the tin and stir",
        "Put it on ice for 2 min",
        "Bake the tile",
        "Never stir",
        "Deckel schließen",
        "...",
    ],
}


@pytest.mark.parametrize(("text", "kind"), [(text, kind) for kind, texts in CASES.items() for text in texts])
def test_the_rules_tell_or_say_that_they_cannot(text, kind):
    assert telicity_of(text) == kind


@given(st.lists(st.sampled_from(["stir", "open", "the", "lid", "until", "for", "5 s", "and", ",", ".", "é", "("])))
def test_any_words_give_an_answer(words):
    assert telicity_of(" ".join(words)) in CASES


def test_only_steps_that_lack_a_line_get_one(read):
    procedure = read("""steps:
    - {id: bolts, text: Put the bolts into the tray}
    - {id: own, text: Fasten it, states: {'clip "B"': down}}
    - {id: vague, text: "Tighten it until it clicks."}
    - {id: timed, text: Stir for 40 seconds}
    - {id: untimed, text: Stir the paint}
    - {text: Close the lid, check: Shut}
    - {text: Close the vent, confirm: person}
    - {text: Stir the paint, min_seconds: 9}
    - {text: Stir the paint, max_seconds: 1}
    - {text: Bake for 20 minutes}""")
    assert proposed_lines(procedure) == {
        "bolts": 'check: "Are the bolts in the tray?"',
        "own": r'check: "Is the clip \"B\" down?"',
        "vague": 'check: "Has this been done: Tighten it until it clicks?"',
        "timed": "min_seconds: 20",
        "untimed": "min_seconds: 2  # a guess: the text names no time",
    }


def test_the_lines_can_be_pasted(cli, read):
    texts = {"a": "Close the lid", "b": "Rub the lid"}
    read("steps:\n" + "".join(f"- id: {step}\n  text: {text}\n" for step, text in texts.items()))
    lines = dict(re.findall(r"^  (\w)  ((?:check|min_seconds): .*)", cli("check", "task.yaml").stdout, re.MULTILINE))
    pasted = read("steps:\n" + "".join(f"- id: {step}\n  text: {texts[step]}\n  {lines[step]}\n" for step in texts))
    assert (pasted.steps[0].check, pasted.steps[1].min_seconds) == ("Is the lid closed?", 2)
    assert "Paste any" not in cli("check", "task.yaml").stdout


def test_check_loads_nothing_heavy(read, tmp_path):
    read("steps: [Close the lid, Rub the lid]")
    script = "import sys; from stepwatch.tools.cli import main; main(standalone_mode=False); print(*sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", script, "check", tmp_path / "task.yaml"], text=True)
    assert {"numpy", "lemminflect", "pint"}.isdisjoint(output.split())
