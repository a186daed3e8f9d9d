"""Step times as spreadsheets, Audacity, scripts and people write them."""

import json
import shutil
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepwatch import StepwatchError
from stepwatch.pipelines.sources.step_times import read_step_times, step_times_beside, step_times_text
from stepwatch.protocols.procedure import Procedure, Step
from stepwatch.protocols.report import Segment

TEXTS = {"open": "Do open", "fill": "Do fill", "close": "Press, then close.", "wipe": "Do wipe"}
PROCEDURE = Procedure("Made up", tuple(Step(id=step, text=text) for step, text in TEXTS.items()))
CLEAN = [Segment("open", 1.5, 7), Segment("fill", 8, 75)]


def read(text, encoding="utf-8", procedure=PROCEDURE):
    Path("times.csv").write_bytes(text.encode(encoding))
    return read_step_times(Path("times.csv"), procedure)


@pytest.mark.parametrize(
    "text",
    [
        "start,end,step\n1.5,7,open\n8,75,fill",
        "\ufeffStart;End;Step\r\n1,5;7;Open\r\n;;\r\n8;75;FILL\r\n",
        "Monday's take\n\nstep\tstart (s)\tend (s)\tnote\nfill\t0:08\t1:15\tslow\nopen\t1.5 s\t7 s\t\n",
        "# start,end,step\n1.5e+00,7.0e+00,1\n8.0E+00,7.5E+01,2\n",
        "# columns, start, end, step\nstart,end,step\n### first try\n#0,1,wipe\n1.5,7,open\n8,75,fill\n",
        'start,end,step\n1.5,7,"Do\nopen"\n8,75,Do fill\n',
        'start,end,step\r"1,5",7,Step 1\r8,75,2. Do fill\r',
        "Step No.,Start Time,End Time\n#1,00:00:01.5,00:00:07\n2.0,00:00:08,00:01:15",
        "sep=;\nfrom;to;label\n1,500;7,0;open\n8;75;fill",
        "start_ms,end_ms,step\n1500,7000,open\n8000,75000,fill",
        "start,end,step\nms,ms,\n1500,7000,open\n8000,75000,fill",
        "step,start,duration\nopen,1.5,5.5\nfill,8,1:07",
        "start,end,step,take\n1.5,7,open,1\n8,75,fill,1",
        "step,start,end,take\nopen,1.5,7,1\nfill,8,75,1",
        "start,end,step,name\n1.5,7,1,open\n8,75,2,fill",
        "time,step\n1.5,open\n7,\n8,fill\n75,end",
        "1.5,7,open\n8,75,fill",
        "Monday\nopen;1,5;7\nfill;8;75",
        "1.5,7,1\n8,75,2",
        "0:01.5 - 0:07 Do open\n0:08-1:15: fill",
        "start end step\n1.5 7 open\n8 75 fill",
        "1.500000\t7.000000\topen\n\\\t200.0\t900.0\n8.000000\t75.000000\tDo fill\n9.0\t9.0\tcough\n",
        "1,500000\t1,500000\topen\n7,0\t7,0\t\n8,0\t8,0\tfill\n75,0\t75,0\tEnd\n",
    ],
)
def test_the_same_times(text):
    assert read(text) == CLEAN


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("#VALUE!,7,open\n8,9,fill", "times.csv:2: '#VALUE!' is not a time"),
        ("#N/A,7,open\n8,9,fill", "times.csv:2: '#N/A' is not a time"),
        ('1,7,"Do\nopen"\nnan,9,fill', "times.csv:4: 'nan' is not a time"),
        ("1,5,7,0,open", "times.csv:2: it has 5 cells"),
        ("7,1,open", "times.csv:2: the end, 1, is not after the start, 7"),
        ("", "it names no step"),
        ("1,1,open", "times.csv:2: the end, 1, is not after"),
        ("0:75,90,open", "'0:75' is not a time"),
        ("1,7,0\n8,9,1", "times.csv:2: the step numbers are ambiguous: they may count from 0"),
        ("1,7,2\n8,9,3", "the step numbers are ambiguous: with neither 1 nor 4"),
        ("1,7,1\n8,9,5", "times.csv:3: there is no step 5"),
        ("00:08:00,01:30:00,open", "'00:08:00' is ambiguous: .* write 480 or 8"),
        ("00:01.5,01:30:00,open", "'01:30:00' is ambiguous: .* write 5400 or 90"),
        ("12:08:00 AM,1:30:00 AM,open", "a time of day"),
        ('1,"1,500",open', "'1,500' is ambiguous: .* write 1.5 or 1500"),
        ('"0,5",1.500,open', "'1.500' is ambiguous"),
    ],
)
def test_a_bad_row_is_named(rows, message):
    with pytest.raises(StepwatchError, match=message):
        read(f"start,end,step\n{rows}")


def test_another_encoding_is_named():
    with pytest.raises(StepwatchError, match="not UTF-8"):
        read("start,end,step\n1,2,open\n", "utf-16")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("start,end,step,note\n1,2,3,open\n8,9,fill,", ":2: .*may be a decimal comma"),
        ("step,start,end,note\nopen,1,5,7\nfill,8,9,", ":2: .*may be a decimal comma"),
        ("1,5,7,open\n8,75,fill", ":1: .*may be a decimal comma"),
        ("1,2,4", ":1: the columns are ambiguous"),
        ("1\t1\topen\n8\t8\tfill", ":2: 'fill' has one time only"),
        ("1\t7\topen\n8\t8\tfill", ":2: 'fill' is a point among regions"),
        ("start frame,end frame,step\n30,200,open\n240,900,fill", "no line is the header"),
        ("start (h:mm),end (h:mm),step\n0:01,0:07,open", ":1: the unit of"),
    ],
)
def test_an_ambiguity_is_named(text, message):
    with pytest.raises(StepwatchError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("row", "start", "end"),
    [
        ("1,200.5;1,300", 1200.5, 1300),
        ("1.200,5;1.300", 1200.5, 1300),
        ("1\xa0200;1300", 1200, 1300),
        ("59:10;1:00:00", 3550, 3600),
    ],
)
def test_other_times_settle_a_doubt(row, start, end):
    assert read(f"start;end;step\n{row};open") == [Segment("open", start, end)]


@pytest.mark.parametrize(
    "text",
    [
        "Start (mm.ss),End (mm.ss),Step\n0.08,1.15,fill",
        "Start (m.ss),End,Step\n0.08,1.15,fill",
        "Start (min.sec);End (min.sec);Step\n0,08;1,15;fill",
        "start,end,step\nmm.ss,mm.ss,\n0.08.0,1:15,fill",
        "start (mm:ss),duration (s),step\n0.08,67,fill",
        "start (hh.mm.ss),end (hh.mm.ss),step\n0.00.08,00.01.15,fill",
    ],
)
def test_a_header_can_make_the_point_a_colon(text):
    assert read(text) == [Segment("fill", 8, 75)]


@pytest.mark.parametrize("end", ["1.3", "2", "1.75", "1.150"])
def test_what_does_not_fit_minutes_and_seconds_is_refused(end):
    with pytest.raises(StepwatchError, match=f":2: '{end}' is ambiguous: the header asks for minutes"):
        read(f"start (mm.ss);end (mm.ss);step\n0;{end};open")


@pytest.mark.parametrize(("name", "meant"), [("Open case", r"'s1' \('Open the case'\)"), ("s55", "'s5'$")])
def test_the_nearest_step_is_found_by_id_or_text(name, meant):
    procedure = Procedure("Radio", (Step(id="s1", text="Open the case"), Step(id="s5", text="Switch it on")))
    with pytest.raises(StepwatchError, match=f"the nearest is {meant}"):
        read(f"start,end,step\n1,2,{name}", procedure=procedure)


def test_a_text_with_a_comma_needs_no_quotes():
    assert read("start,end,step\n1,2,press, then close") == [Segment("close", 1, 2)]


def test_numbers_that_are_ids():
    procedure = Procedure("Numbered", (Step(id="020", text="a"), Step(id="1", text="b")))
    assert [segment.step for segment in read("start,end,step\n1,2,20\n3,4,1.0", procedure=procedure)] == ["020", "1"]


def test_what_stands_beside_a_demonstration():
    Path("take.txt").write_text("Filmed on Monday, 10:30\n0:05 - 0:10 is blurred\nStart again, then step back\n2 lamps")
    assert step_times_beside("take.mp4") is None
    book = openpyxl.Workbook()
    for row in ["Monday"], ["Start", "End", "Step"], [1.5, 7, 1], [8, 75, "Do fill"]:
        book.active.append(row)
    book.save("take.xlsx")
    assert read_step_times(step_times_beside("take.mp4"), PROCEDURE) == CLEAN
    Path("take.txt").write_text("1.5\t7\topen\n8\t75\tfill")
    assert step_times_beside("take.mp4") == Path("take.txt")
    Path("take.csv").touch()
    assert step_times_beside("take.mp4") == Path("take.csv")


def test_labels_in_another_encoding_are_not_taken_for_notes():
    Path("take.txt").write_text("1.5\t7\topen\n", encoding="utf-16")
    assert step_times_beside("take.mp4") == Path("take.txt")


@given(
    hundredths=st.lists(st.integers(0, 400_000), min_size=2, max_size=8, unique=True),
    ids=st.lists(
        st.sampled_from(["=a", "-", "none", "7", "a,b", "a;b", "#1", "start", "Öl", "a-b", "a b"]),
        min_size=1,
        unique=True,
    ),
)
def test_written_times_read_back(tmp_path_factory, hundredths, ids):
    times = sorted(count / 100 for count in hundredths)
    segments = [Segment(*each) for each in zip([*ids, None], times, times[1:], strict=False)]
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(step_times_text(segments).encode())
    assert read_step_times(path, Procedure("Any", tuple(Step(id=name, text=f"Do {name}") for name in ids))) == segments


def test_teaching_from_a_list_and_audacity_labels(cli, world):
    Path("task.md").write_text("".join(f"- Do {step}\n" for step in TEXTS))
    shutil.copy(world.folder / "demo0.npz", "take.npz")
    rows = [line.split(",") for line in (world.folder / "demo0.csv").read_text().splitlines()[1:]]
    Path("take.txt").write_text("".join(f"{start}\t{end}\tDo {step}\n" for start, end, step in rows))
    result = cli("teach", "task.md", "take.npz", "--out", "task.model", "--json")
    assert json.loads(result.stdout)["step_times"] == []  # none had to be found
