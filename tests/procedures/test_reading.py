import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepwatch.protocols.errors import ProcedureError
from stepwatch.protocols.procedure import MAX_STEPS, Step, read_procedure

EXAMPLES = Path(__file__).parents[2] / "examples"


def graph(procedure):
    return {step.id: list(step.after) for step in procedure.steps}


def test_order_is_implied_unless_given():
    procedure = read_procedure(EXAMPLES / "earbuds.yaml")
    assert graph(procedure) == {
        "open": [],
        "left": ["open"],
        "right": ["open"],
        "close": ["left", "right"],
        "wipe": ["close"],
    }
    assert procedure.by_id["close"].check == "Is the lid flush?"


def test_every_key(read):
    procedure = read("""steps:
    - {id: a, text: Rest, after: [], optional: yes, repeat: 2, min_seconds: 1e1, max_seconds: "20.5", check: Cool?,
       wait: true, confirm: Person, critical: True, finally: on}""")
    assert procedure.name == "task"
    assert procedure.steps == (
        Step(
            id="a",
            text="Rest",
            optional=True,
            repeat=(2, 2),
            min_seconds=10,
            max_seconds=20.5,
            check="Cool?",
            wait=True,
            confirm="person",
            critical=True,
            closing=True,
        ),
    )


def test_alternatives(read):
    procedure = read("""steps:
    - a
    - b
    - {text: x, one_of: pick, after: a}
    - {text: y, one_of: pick}
    - {text: z, one_of: pick}
    - {text: p, one_of: then}
    - {text: q, one_of: then}
    - below
    - {text: named, after: [pick, y, b]}""")
    assert graph(procedure) == {
        "a": [],
        "b": ["a"],
        **{member: ["a"] for member in "xyz"},
        **{member: ["x", "y", "z"] for member in "pq"},
        "below": ["p", "q"],
        "named": ["x", "y", "z", "b"],
    }


@pytest.mark.parametrize("spelling", ["010", "No", "1.10", "12:30", "0x1F", "2024-01-02", ".nan", "1_000"])
def test_text_stays_text(read, spelling):
    procedure = read(
        f"name: {spelling}\nsteps:\n- {{id: {spelling}, text: {spelling}}}\n- {{text: b, after: {spelling}}}"
    )
    first, second = procedure.steps
    assert procedure.name == first.id == first.text == second.after[0] == spelling


def test_made_ids_are_readable_and_unique(read):
    procedure = read(f"steps: [Stir!, Stir, {{id: stir, text: x}}, Öl prüfen, पानी डालें, '???', {'long word ' * 9}]")
    assert list(procedure.by_id) == [
        *["stir-2", "stir-3", "stir", "öl-prüfen", "पानी-डालें", "step"],
        "long-word-long-word-long-word-long-word",
    ]


def test_anchors_share_settings(read):
    procedure = read("steps:\n- &rub {text: Palms, min_seconds: 4}\n- {<<: *rub, text: Thumbs}")
    assert procedure.steps[1] == Step(id="thumbs", text="Thumbs", after=("palms",), min_seconds=4)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows(read, encoding):
    assert read("steps:\r\n- Öl prüfen\r\n".encode(encoding)).steps[0].text == "Öl prüfen"


def test_the_longest_procedure(read):
    procedure = read("steps:\n" + "- Turn\n" * MAX_STEPS)
    assert len(procedure.prerequisites[f"turn-{MAX_STEPS}"]) == MAX_STEPS - 1


def test_real_procedures(real_data):
    paths = list(real_data.rglob("procedure.yaml"))
    assert paths
    for path in paths:
        assert len(read_procedure(path).steps) > 1


words = st.text(st.characters(categories=["L", "M", "N", "P", "S", "Zs"]), min_size=1, max_size=12).filter(str.split)
steps = st.fixed_dictionaries(
    {"text": words | st.sampled_from(["null", "~", "No", "😀"])},
    optional={
        "after": st.just([]),
        "check": words,
        "optional": st.booleans(),
        "finally": st.booleans(),
        "repeat": st.integers(1, 9),
        "min_seconds": st.floats(0, 1e20),
        "confirm": st.sampled_from(["person", "device"]),
    },
)


@given(name=words, steps=st.lists(steps, min_size=1, max_size=6))
def test_the_json_form_reads_back_the_same(tmp_path_factory, name, steps):
    path = tmp_path_factory.getbasetemp() / "round-trip.json"
    path.write_bytes(json.dumps({"name": name, "steps": steps}, ensure_ascii=False).encode())
    procedure = read_procedure(path)
    assert len(procedure.by_id) == len(steps)
    path.write_bytes(json.dumps(procedure.to_dict(), ensure_ascii=False).encode())
    assert read_procedure(path) == procedure


@given(data=st.data())
def test_a_damaged_file_is_read_or_refused_with_its_line(tmp_path_factory, data):
    content = (EXAMPLES / data.draw(st.sampled_from(["earbuds.yaml", "staining.yaml"]))).read_bytes()
    at = data.draw(st.integers(0, len(content)))
    damage = bytes(data.draw(st.lists(st.sampled_from(b"[]{},:-&*!?#'\"\n\t \xff\x00"), max_size=3)))
    path = tmp_path_factory.getbasetemp() / "damaged.yaml"
    path.write_bytes(content[:at] + damage + content[at + data.draw(st.integers(0, 9)) :])
    try:
        outcome = read_procedure(path)
    except ProcedureError as error:
        outcome = str(error)
    if isinstance(outcome, str):
        assert outcome.removeprefix(f"{path}:").split(":")[0].isdigit()
    else:
        assert outcome.prerequisites.keys() == outcome.by_id.keys()
