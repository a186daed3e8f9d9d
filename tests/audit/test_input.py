import json
import re
from pathlib import Path

import pytest
from PIL import Image

from stepwatch.tools.audit import PARTS
from stepwatch.tools.audit.item_file import read_items
from stepwatch.tools.demo.footage import render_run
from tests.audit.scripted import Examinee

ITEM = {"part": "bias", "pictures": ["a.png"], "question": "Which?", "options": ["one", "two"], "answer": "B"}


@pytest.fixture(autouse=True)
def folder(cli, using):
    using(Examinee(sight=1))
    Image.new("RGBA", (900, 600), "red").save("a.png")


def test_written_items_give_the_same_audit_and_are_never_overwritten(cli, shown):
    Path("out").mkdir()
    assert cli("audit", *shown, "--seed", 3, "--write-items", "out/items.jsonl").exit_code == 0
    direct = cli("audit", *shown, "--seed", 3).stdout
    assert cli("audit", "--items", "out/items.jsonl", "--seed", 3).stdout == direct
    assert cli("audit", *shown, "--seed", 4).stdout != direct
    assert all(f"\n{title}: " in direct for title in ("Option bias", "Self-consistency", "Time", "Telicity"))
    assert "it exists" in cli("audit", *shown, "--write-items", "out/items.jsonl").stderr


def test_a_file_as_windows_saves_it_is_the_same():
    Path("clean.jsonl").write_text(json.dumps(ITEM))
    Path("saved.jsonl").write_bytes(
        f"\ufeff\r\n {json.dumps(ITEM | {'part': 'Bias ', 'answer': ' b'})} \r\n\r\n".encode()
    )
    assert read_items(Path("saved.jsonl")) == read_items(Path("clean.jsonl"))


def test_the_docs_example_is_read():
    page = (Path(__file__).parents[2] / "docs/audit.md").read_text(encoding="utf-8")
    Path("items.jsonl").write_text(example := re.search(r"```json\n(.*?)```", page, re.DOTALL)[1])
    for name in re.findall(r"\w+\.jpg", example):
        Image.new("RGB", (8, 8)).save(name)
    assert [item.part for item in read_items(Path("items.jsonl")).items] == list(PARTS)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{oops", "not one JSON object"),
        ('{"part": "telicity", "text": "\\ud800"}', "'text'"),
        ("[1]", "not one JSON object"),
        (ITEM | {"part": "colour"}, '"part" must be one of'),
        ({"part": "telicity"}, "it has no 'text'"),
        ({"part": "telicity", "txet": "Stir"}, "no key 'txet'"),
        (ITEM | {"answer": 1}, "from A to B"),
        (ITEM | {"answer": "AB"}, "from A to B"),
        (ITEM | {"options": ["one", " one"]}, "two options are the same"),
        (ITEM | {"options": ["one", "two", "three"]}, "same number of options"),
        (ITEM | {"question": "x" * 1001}, "at most 1000 characters"),
        (ITEM | {"pictures": ["absent.jpg"]}, "No such file"),
        (ITEM | {"pictures": ["items.jsonl"]}, "not one of JPEG"),
        (ITEM | {"part": "time", "distractors": [0, 1]}, "0 for the right one"),
    ],
)
def test_a_bad_line_is_named(cli, line, cause):
    Path("items.jsonl").write_text(f"{json.dumps(ITEM)}\n\n{line if isinstance(line, str) else json.dumps(line)}\n")
    result = cli("audit", "--items", "items.jsonl")
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr.startswith("Error: items.jsonl:3: ")
    assert cause in result.stderr


def test_too_few_items_give_no_weight(audit):
    step = {"part": "grounding", "pictures": ITEM["pictures"], "step": "Shut the lid"}
    Path("items.jsonl").write_text(f"{json.dumps(ITEM)}\n{json.dumps(step)}")
    found = audit(Examinee(), "--items", "items.jsonl")
    assert "there are 1 of 1" in found["parts"][1]["verdict"]
    assert (found["weight"], "only 1" in found["parts"][0]["verdict"]) == (None, True)


def test_wrong_arguments_are_told(cli, shown, world):
    assert "at least one DEMO" in cli("audit", shown[0]).stderr
    assert "takes the place of" in cli("audit", *shown, "--items", "items.jsonl").stderr
    assert "add --part grounding" in cli("audit", *shown, "--part", "time", "--model", world.model).stderr
    assert "give video files" in cli("audit", shown[0], world.folder / "demo0.npz").stderr
    assert "comes first" in cli("audit", *shown[1:]).stderr
    Path("short.mp4").write_bytes(shown[1].read_bytes())
    Path("short.csv").write_text("start,end,step\n0,2,open\n50,60,fill\n")
    assert "at 55.0 s, where it has no picture" in cli("audit", shown[0], "short.mp4").stderr


def test_a_demonstration_named_twice_counts_once(audit, shown):
    assert audit(Examinee(), *shown[:2], shown[1], "--part", "bias")["figure"]("accuracy", "BOLD")["items"] == 4


def test_step_times_are_found_where_there_are_none(cli):
    Path("box.yaml").write_text("steps: [{id: tray, text: Place the tray}, {id: lid, text: Close it, check: Shut}]")
    segments = {each.step: each for each in render_run(Path("box.mp4"), ["tray", "lid"], seed=1)}
    assert cli("audit", "box.yaml", "box.mp4", "--part", "bias", "--write-items", "items.jsonl").exit_code == 0
    items = read_items(Path("items.jsonl")).items
    assert len(items) == 2
    for item in items:
        truth = segments["tray" if "tray" in item.options[item.right] else "lid"]
        assert truth.start < sum(map(float, re.findall(r"\d+\.\d\d", item.pictures[0]))) / 2 < truth.end
