import csv
import json

import openpyxl
import pytest

from stepwatch.engines.vlm import vlm_installed
from stepwatch.tools.rubric.cases import read_cases
from tests.simulation.procedures import BICYCLE

COLUMNS = "item,rater,error validity,human plausibility,procedure logic,logic confidence,state-change coherence"


@pytest.fixture
def cases(cli, tmp_path):
    cli("simulate", BICYCLE, "--count", 8, "--out", "suite")
    return read_cases(tmp_path / "suite")


def scored(cli, *sheets):
    result = cli("rubric", "score", "suite", *sheets, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.output)


def test_a_sheet_marks_each_mistake_and_withholds_its_kind(cli, cases, tmp_path):
    cli("rubric", "sheet", "suite", "--out", "sheet.csv")
    rows = list(csv.reader((tmp_path / "sheet.csv").read_text(encoding="utf-8-sig").splitlines()))
    body = rows[rows.index([]) + 2 :]
    assert {row[-1] for row in body} - {""} == {case.item(n) for case in cases for n in (None, *case.mistakes)}
    assert not {kind for case in cases for kind in case.kinds} & {cell for row in body for cell in row}
    assert "hold no ratings yet" in cli("rubric", "score", "suite", "sheet.csv").output


def test_a_workbook_is_filled_in_and_read_back(cli, cases, tmp_path):
    cli("rubric", "sheet", "suite", "--out", "sheet.xlsx")
    kinds = {case.item(n): case.kinds[n - 1] for case in cases for n in case.mistakes}
    book = openpyxl.load_workbook(tmp_path / "sheet.xlsx")
    header, *rows = book["Ratings"].iter_rows()
    column = {cell.value: place for place, cell in enumerate(header)}
    for row in (row for row in rows if row[-1].value in kinds):
        row[column["taxonomy fit"]].value = kinds[row[-1].value]
        row[column["confusability"]].value = 4
    book.save(tmp_path / "a.xlsx")
    book.save(tmp_path / "b.xlsx")
    measures = scored(cli, "a.xlsx", "b.xlsx")["people"]["measures"]
    assert (measures["taxonomy_fit"]["all"], measures["taxonomy_fit"]["alpha"]) == (1, 1)
    assert (measures["confusability"]["all"], measures["confusability"]["items"]) == (4, len(kinds))
    assert cli("rubric", "sheet", "suite", "--out", "sheet.xlsx").exit_code == 0
    assert "it exists and is not a sheet that is blank" in cli("rubric", "sheet", "suite", "--out", "a.xlsx").output


def test_the_aggregation_keeps_people_and_models_apart(cli, cases, tmp_path):
    first, second = cases[0].item(1), cases[1].item(1)
    rows = [
        f"{first},A,Yes,5,yes,3,yes",
        f"{second},,no,1,no,1,yes",
        f'{first},B,y,"4,0",TRUE,2,no',
        f"{second},B,yes,2 - unlikely,n,,",
        f"{first},model-labelled: small,no,1,,,",
    ]
    (tmp_path / "all.csv").write_text("\n".join([COLUMNS, *rows]))
    scores = scored(cli, "all.csv")
    people = {name: (found["all"], found["yes_only"]) for name, found in scores["people"]["measures"].items()}
    assert people == {
        "error_validity": (0.75, 1),
        "human_plausibility": (3, 4.5),
        "procedure_logic": (0.5, 1),
        "logic_confidence": (2.5, 2.5),
        "state_change_coherence": (0.25, 0.5),
    }
    assert scores["people"]["raters"] == ["A", "B"]
    assert scores["model_labelled"]["measures"]["human_plausibility"]["all"] == 1
    assert "Rated by a model: model-labelled: small" in cli("rubric", "score", "suite", "all.csv").output


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("{item},A,yes,6", "a.csv:2: human plausibility is '6'; write one of 1, 2, 3, 4, 5"),
        ("{item},A,yes,3.5", "is '3.5'"),
        ("{item},A,yes,0.4", "is '0.4'"),
        ("{item},A,yes,3-4", "is '3-4'"),
        ("{item},A,maybe", "write one of yes, no"),
        (",A,yes", "a row with no item"),
        ("r00000000/1,A,yes", "the suite has no item"),
        ("{run},A,yes", "error validity is not asked in this row"),
        ("{item},A,yes\n{item},A,no", "a.csv:3: 'A' has rated this already, at a.csv:2"),
    ],
)
def test_a_doubtful_answer_is_refused_with_its_line(cli, cases, tmp_path, rows, message):
    (tmp_path / "a.csv").write_text(f"{COLUMNS}\n" + rows.format(item=cases[0].item(1), run=cases[0].item(None)))
    result = cli("rubric", "score", "suite", "a.csv")
    assert result.exit_code == 1
    assert message in result.output


def test_text_stays_text(cli, tmp_path):
    (tmp_path / "task.yaml").write_text('steps: ["=1+1", "@SUM(A1)", "Wipe the lid"]')
    cli("simulate", "task.yaml", "--count", 2, "--out", "suite")
    cli("rubric", "sheet", "suite", "--out", "sheet.xlsx")
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "sheet.xlsx")["Ratings"] for cell in row]
    assert "'=1+1" in {cell.value for cell in cells}
    assert "f" not in {cell.data_type for cell in cells}


def test_a_suite_with_no_plans_is_marked_from_its_truth(cases, tmp_path):
    for plan in tmp_path.glob("suite/*/*.plan.json"):
        plan.unlink()
    for planned, plain in zip(cases, read_cases(tmp_path / "suite"), strict=True):
        assert set(plain.kinds) == set(planned.kinds)
        assert {line.text for line in planned.lines if line.mistake and not line.mends} <= {
            line.text for line in plain.lines if line.mistake
        }


@pytest.mark.skipif(not vlm_installed(), reason="needs the `vlm` extra")
def test_a_real_models_ratings_are_model_labelled(cli, tmp_path):
    (tmp_path / "task.yaml").write_text("steps: [Wipe the lid]")
    cli("simulate", "task.yaml", "--count", 1, "--out", "suite")
    cli("rubric", "rate", "suite", "--out", "model.csv", "--vlm-model", "smolvlm-256m")
    scores = scored(cli, "model.csv")
    assert list(scores) == ["model_labelled"]
    assert "taxonomy_fit" in scores["model_labelled"]["measures"]
