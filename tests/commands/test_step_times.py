"""Step times as spreadsheets, scripts and people write them."""

from pathlib import Path

import pytest

from stepwatch import StepwatchError, read_procedure
from stepwatch.pipelines.sources.step_times import read_step_times
from stepwatch.protocols.report import Segment


@pytest.fixture
def read(world):
    def read(text, encoding="utf-8"):
        Path("times.csv").write_bytes(text.encode(encoding))
        return read_step_times(Path("times.csv"), read_procedure(world.procedure))

    return read


@pytest.mark.parametrize(
    "text",
    [
        "start,end,step\n1.5,7,open\n8,75,fill",
        "\ufeffStart;End;Step\r\n1,5;7;Open\r\n;;\r\n8;75;FILL\r\n",
        "Monday's take\n\nstep\tstart (s)\tend (s)\tnote\nfill\t0:08\t1:15\tslow\nopen\t1.5 s\t7 s\t\n",
        "# start,end,step\n1.5e+00,7.0e+00,1\n8.0E+00,7.5E+01,2\n",
        "# columns, start, end, step\nstart,end,step\n### first try\n#0,1,wipe\n1.5,7,open\n8,75,fill\n",
        'start,end,step\n1.5,7,"Do\nopen"\n8,75,Do fill\n',
    ],
)
def test_the_same_times(read, text):
    assert read(text) == [Segment("open", 1.5, 7), Segment("fill", 8, 75)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("#VALUE!,7,open\n8,9,fill", "times.csv:2: '#VALUE!' is not a time"),
        ("#N/A,7,open\n8,9,fill", "times.csv:2: '#N/A' is not a time"),
        ('1,7,"Do\nopen"\nnan,9,fill', "times.csv:4: 'nan' is not a time"),
        ("1,5,7,0,open", "times.csv:2: it has 5 cells"),
        ("7,1,open", "times.csv:2: the end, 1, is not after the start, 7"),
        ("", "it names no step"),
    ],
)
def test_a_bad_row_is_named(read, rows, message):
    with pytest.raises(StepwatchError, match=message):
        read(f"start,end,step\n{rows}")


def test_another_encoding_is_named(read):
    with pytest.raises(StepwatchError, match="not UTF-8"):
        read("start,end,step\n1,2,open\n", "utf-16")
