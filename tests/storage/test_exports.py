import csv
import io
import json
import re
import subprocess
import sys
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepwatch.pipelines import exporting
from stepwatch.pipelines.exporting import runs_csv
from stepwatch.pipelines.reviewing import decide, mend
from stepwatch.protocols.procedure import Procedure, Step
from stepwatch.protocols.report import Segment
from stepwatch.protocols.tables import safe_cell
from stepwatch.runtime.web import report_file
from stepwatch.storage import reports
from tests.web.debriefs import add_run, begin, finding, report

FORMULA = '=HYPERLINK("#A1","é");@SUM(1)\r\n+1'


def table(text):
    assert text.startswith("\ufeff")
    return list(csv.DictReader(io.StringIO(text[1:], newline="")))


@pytest.fixture
def runs(store):
    add_run(store, "good", verdict="conforms", findings=[], labels={"serial": "007"})
    add_run(store, "bad", findings=[finding(keyframe=0)], unsure=[finding("insertion:@3")], labels={"by": "Zoë"})
    decide(store, "bad", "deletion:fill", "dismissed", by="Lead")


@given(st.text(st.sampled_from('=+-@＝;," \t\r\n\0\u00a0a1'), max_size=12))  # noqa: RUF001
def test_no_cell_is_a_formula_whichever_separator_the_spreadsheet_expects(text):
    csv.writer(line := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC).writerow(["x", safe_cell(text), 1])
    for separator in ",;\t":
        (cells,) = csv.reader(io.StringIO(line.getvalue(), newline=""), delimiter=separator)
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@＝"))]  # noqa: RUF001


def test_ordinary_text_is_left_as_it_is():
    for text in 'Turn it by -5°, then say "done"', "a=b; c", "A-1042", "右のイヤホン":
        assert safe_cell(text) == text


@pytest.mark.usefixtures("runs")
def test_a_row_for_each_finding_and_one_for_a_run_without(store):
    columns = "run", "verdict", "after_review", "part", "step_text", "decision", "label:by", "label:serial"
    rows = table("".join(runs_csv(store, None)))
    assert [tuple(row[column] for column in columns) for row in rows] == [
        ("good", "conforms", "", "", "", "", "", "'007"),
        ("bad", "deviated", "cleared", "finding", "Fill it", "dismissed", "Zoë", ""),
        ("bad", "deviated", "cleared", "unsure", "", "", "Zoë", ""),
    ]
    assert (rows[1]["started_utc"], rows[1]["confidence"]) == ("2025-03-01 08:00:00", "0.9")
    (row,) = table("".join(runs_csv(store, ["good"])))
    assert "label:by" not in row
    assert table("".join(runs_csv(store, []))) == []


def test_everybodys_text_stays_text(store):
    procedure = Procedure(FORMULA, (Step(id=FORMULA, text=FORMULA),))
    found = finding(step=FORMULA, explanation=FORMULA, related=[FORMULA])
    texts = {"source": FORMULA, "name": FORMULA, "reason": FORMULA, "labels": {FORMULA: FORMULA}}
    add_run(store, procedure=procedure, findings=[found], segments=[], **texts)
    decide(store, "r1", found.id, "accepted", by=FORMULA)
    (row,) = table("".join(runs_csv(store, None)))
    assert [cell for cell in row.values() if "HYPERLINK" in cell] == ["""'=HYPERLINK("#A1","é");'@SUM(1) +1"""] * 11


def test_labels_past_the_last_column_are_not_lost(store, monkeypatch):
    monkeypatch.setattr(exporting, "MOST_LABEL_COLUMNS", 1)
    add_run(store, labels={"a": "1", "b": "2", "c": "3"})
    (row,) = table("".join(runs_csv(store, None)))
    assert (row["label:a"], row["other_labels"]) == ("1", "b: 2, c: 3")


def test_memory_does_not_grow_with_the_runs(store, monkeypatch):
    monkeypatch.setattr(reports, "PAGE_RUNS", 10)
    monkeypatch.setattr(exporting, "ROWS_AT_A_TIME", 10)
    peaks = []
    for numbers in range(30), range(30, 150):
        for number in numbers:
            add_run(store, f"r{number}", reason="long " * 1000)
        tracemalloc.start()
        assert sum(piece.count("\n") for piece in runs_csv(store, None)) == numbers.stop + 1
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


@pytest.mark.usefixtures("runs")
def test_the_terminal_shows_the_review(cli, store, path):
    mend(store, "bad", [Segment("fill", 11, 19)])
    shown = " ".join(cli("report", "bad", "--db", path).stdout.split())
    assert "Pack: deviated, but every finding was dismissed in review" in shown
    assert 'Dismissed in review by Lead: "Fill it" was skipped.' in shown
    assert "Timeline, as mended in review 0:11.0 8.0 s fill" in shown
    assert "1 found, 1 dismissed" in cli("report", "--db", path).stdout


@pytest.mark.usefixtures("runs")
def test_both_files_are_private_and_can_be_written_again(cli, path, tmp_path):
    for _ in range(2):
        result = cli("report", "bad", "--db", path, "--html", "run.html", "--csv", "run.csv", "--json")
        assert json.loads(result.stdout)["run"] == "bad"
    assert {(tmp_path / name).stat().st_mode & 0o777 for name in ("run.html", "run.csv")} == {0o600}
    assert (tmp_path / "run.csv").read_bytes() == cli("report", "bad", "--db", path, "--csv").stdout_bytes
    page = (tmp_path / "run.html").read_text(encoding="utf-8")
    assert "Every finding was dismissed" in page
    assert not re.search(r'<script|<link|<button|url\(|@import|(src|href)="(?!data:|#)', page)


@pytest.mark.usefixtures("runs")
@pytest.mark.parametrize("option", ["--html", "--csv"])
def test_no_other_file_is_replaced(cli, path, tmp_path, option):
    (tmp_path / "link").symlink_to(path)
    (tmp_path / "mine.csv").write_text("start,end,step\n")
    refusals = {path: "an input", "link": "an input", f"{path}-wal": "an input", "mine.csv": "it exists and is not"}
    for file, why in (refusals | {"no/out": "no folder", ".": "a folder", "last": "is a RUN"}).items():
        result = cli("report", "--db", path, option, file)
        assert result.exit_code
        assert why in result.stderr
    assert (tmp_path / "mine.csv").read_text() == "start,end,step\n"
    assert "standard output" in cli("report", "--db", path, "--json", option).stderr


@pytest.mark.usefixtures("runs")
def test_without_a_run_every_run_is_listed_and_the_newest_are_debriefed(cli, store, path, monkeypatch):
    monkeypatch.setattr(report_file, "MOST_DEBRIEFS", 2)
    begin(store, "going")
    page = cli("report", "--db", path, "--html").stdout
    assert re.findall(r'data-run="(\w+)"', page) == ["going", "bad"]
    assert re.findall(r'<th scope="row">(?:<a [^>]+>)?(good|bad|going)<', page) == ["good", "bad", "going"]
    assert "Findings dismissed" in page
    anchors = re.findall(r' id="([^"]+)"', page)
    assert len(anchors) == len(set(anchors))
    assert set(re.findall(r'href="#([^"]+)"', page)) <= set(anchors)


@pytest.mark.usefixtures("runs")
def test_an_earlier_revision_can_be_written(cli, store, path):
    store.save_report(report("bad", verdict="conforms", findings=[]))
    assert "a later debrief has replaced" in cli("report", "bad", "--db", path, "--revision", 1, "--html").stdout
    assert table(cli("report", "bad", "--db", path, "--revision", 1, "--csv").stdout)[0]["verdict"] == "deviated"


@pytest.mark.usefixtures("runs")
def test_the_file_needs_no_web_framework_and_no_numpy(path, tmp_path):
    script = "import sys; from stepwatch.tools.cli import main; main(standalone_mode=False); print(*sys.modules)"
    command = [sys.executable, "-c", script, "report", "--db", path, "--html", tmp_path / "runs.html"]
    loaded = set(subprocess.check_output(command, text=True).split())
    assert loaded & {"jinja2", "fastapi", "starlette", "numpy"} == {"jinja2"}
