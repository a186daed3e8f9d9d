import csv
import io
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stepwatch.protocols.errors import ProcedureError
from stepwatch.protocols.procedure import read_procedure
from stepwatch.protocols.procedure.writer import to_yaml

ROOT = Path(__file__).parents[2]


@pytest.fixture
def guide(cli):
    Path("guide.md").write_text("# Tyre\n## Tools\n- Pump\n## Steps\n1. Sand it for 20 seconds\n2. Patch it")
    return "guide.md"


def test_check_and_import_agree(cli, guide):
    result = cli("import", guide, "--out", "guide.yaml")
    assert (result.exit_code, result.stdout) == (0, "")
    assert "guide.md:2: left out the section 'Tools'" in result.stderr
    assert "guide.md:5: proposed for 'Sand it for 20 seconds': at least 10 s and at most 100 s" in result.stderr
    assert cli("check", guide, "--json").stdout == cli("check", "guide.yaml", "--json").stdout
    assert cli("import", guide).stdout == Path("guide.yaml").read_text()


def test_nothing_is_overwritten(cli, guide):
    for _ in range(2):
        assert cli("import", guide, "--out", "guide.yaml").exit_code == 0
    Path("guide.yaml").write_text("steps: [My edit]")
    for source, out, cause in [
        (guide, "guide.yaml", "it exists"),
        ("guide.yaml", "guide.yaml", "also an input"),
        (guide, "guide.json", "end its name in .yaml"),
        (guide, "absent/guide.yaml", "no folder"),
    ]:
        result = cli("import", source, "--out", out)
        assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
        assert cause in result.stderr
    assert Path("guide.yaml").read_text() == "steps: [My edit]"


def test_the_docs_show_what_import_prints(cli):
    docs = (ROOT / "docs/importing.md").read_text(encoding="utf-8")
    Path("puncture.md").write_text(re.search(r"```markdown\n(.*?)```", docs, re.DOTALL)[1])
    assert f"$ stepwatch import puncture.md\n{cli('import', 'puncture.md').output}```" in docs


@pytest.mark.parametrize("example", ["earbuds.yaml", "staining.yaml"])
def test_every_key_is_written(read, example):
    procedure = read_procedure(ROOT / "examples" / example)
    assert read(to_yaml(procedure)) == procedure


def test_yaml_loads_no_importer():
    code = "import sys, stepwatch; stepwatch.read_procedure(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, ROOT / "examples/earbuds.yaml"], text=True)
    assert not re.search("importing|quantities|markdown_it|openpyxl", loaded)


awkward = st.sampled_from(
    ["null", "No", "010", "12:30", "#4", "a: b", "*x", "{y}", "=1+1", "'", '"', "😀", "for 5 min"]
)
words = st.text(st.characters(categories=["L", "M", "N", "P", "S"]), min_size=1, max_size=8) | awkward
texts = st.lists(st.lists(words, min_size=1, max_size=3).map(" ".join), min_size=1, max_size=5)


@given(texts=texts, suffix=st.sampled_from([".txt", ".csv", ".json", ".md"]))
def test_text_stays_text_and_the_yaml_reads_back(tmp_path_factory, texts, suffix):
    texts, table = [f"Stir {text}" for text in texts], io.StringIO()
    csv.writer(table).writerows([("No.", "Step"), *enumerate(texts, 1)])
    escaped = [re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text) for text in texts]
    content = {".csv": table.getvalue(), ".json": json.dumps(texts), ".md": "- " + "\n- ".join(escaped)}
    path = tmp_path_factory.getbasetemp() / f"steps{suffix}"
    path.write_bytes(content.get(suffix, "- " + "\n- ".join(texts)).encode())
    procedure = read_procedure(path)
    plain = path.with_suffix(".yaml")
    plain.write_bytes(json.dumps({"steps": texts}, ensure_ascii=False).encode())
    assert [step.text for step in procedure.steps] == [step.text for step in read_procedure(plain).steps]
    plain.write_bytes(to_yaml(procedure).encode())
    assert read_procedure(plain) == procedure


PIECES = [
    "\n",
    "\n",
    "\n\n",
    "  ",
    "# ",
    "## ",
    "- ",
    "1. ",
    "2)",
    "[ ] ",
    "Step 1",
    ":",
    ",",
    ";",
    "|",
    "\t",
    '"',
    "**",
]
PIECES += [
    "Tools",
    "Steps",
    "After",
    "Time",
    "id",
    "Stir it",
    "for 5 min",
    "3",
    "---",
    "> ",
    "Repeat step 1",
    "null",
    "|-|",
]


@settings(max_examples=300)
@given(pieces=st.lists(st.sampled_from(PIECES), max_size=25), suffix=st.sampled_from([".txt", ".csv", ".md"]))
def test_any_document_is_refused_or_reads_back(tmp_path_factory, pieces, suffix):
    path = tmp_path_factory.getbasetemp() / f"any{suffix}"
    path.write_text("".join(pieces))
    try:
        procedure = read_procedure(path)
    except ProcedureError:
        return
    path.with_suffix(".yaml").write_bytes(to_yaml(procedure).encode())
    assert read_procedure(path.with_suffix(".yaml")) == procedure
