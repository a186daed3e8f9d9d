import re
from pathlib import Path

import pytest

from stepwatch.protocols.procedure import read_procedure
from stepwatch.protocols.procedure.drafts import STEP_KEYS
from stepwatch.protocols.procedure.drawing import to_outline

ROOT = Path(__file__).parents[2]
DOCS = (ROOT / "docs/procedures.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("example", ["earbuds.yaml", "staining.yaml"])
def test_json_reads_back(cli, read, example):
    path = ROOT / "examples" / example
    assert read(cli("check", path, "--json").stdout) == read_procedure(path)


def test_json_reads_back_with_emoji(cli, read):
    procedure = read("steps: [Smile 😀]")
    assert read(cli("check", "task.yaml", "--json").stdout) == procedure


def test_the_docs_show_what_check_prints(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    example = ROOT / "examples/earbuds.yaml"
    assert f"```yaml\n{example.read_text()}```" in DOCS
    assert f"{cli('check', example).stdout}```" in DOCS


def test_the_docs_hold_every_key_and_only_valid_examples(read):
    assert set(STEP_KEYS) <= set(re.findall(r"^\| `(\w+)` \|", DOCS, re.MULTILINE))
    for example in re.findall(r"```yaml\n(.*?)```", DOCS, re.DOTALL):
        read(example)


def test_lines_join_steps_to_their_prerequisites(read):
    procedure = read("""steps:
    - {text: end, after: [a, c]}
    - {text: a, after: []}
    - {text: b, after: []}
    - {text: c, after: []}
    - {text: last, after: [b, c, end]}""")
    assert to_outline(procedure).splitlines()[2::2] == [
        "●      a: a",
        "│ ●    b: b",
        "│ │ ●  c: c",
        "●─│─┤  end: end",
        "●─┴─┘  last: last",
    ]


def test_a_wide_graph_still_fits(read):
    procedure = read("steps:\n" + "- {text: Screw, one_of: any}\n" * 60 + "- Close")
    assert max(map(len, to_outline(procedure, width=60).splitlines())) <= 60


def test_dot_escapes_text(cli, read):
    read("""steps: ['Cut 2" \\N', {text: b, optional: true}]""")
    dot = cli("check", "task.yaml", "--dot").stdout
    assert r'n0 [label="cut-2-n\nCut 2\" \\N"];' in dot
    assert "style=dashed" in dot
    assert "n0 -> n1;" in dot


def test_an_error_is_one_line(cli):
    result = cli("check", "absent.yaml", "--json")
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr == "Error: absent.yaml: cannot read the procedure: No such file or directory\n"
