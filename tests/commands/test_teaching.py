import csv
import shutil
from pathlib import Path

import pytest

from stepwatch.pipelines.model_files import read_model
from tests.commands.harness import STEPS, finding_ids, printed, refusal


@pytest.fixture
def teach(cli, world):
    """`stepwatch teach --json`, with copies of the demonstrations, but not of their step times, at hand."""
    for demonstration in world.folder.glob("demo?.npz"):
        shutil.copy(demonstration, ".")
    return lambda *arguments: cli("teach", world.procedure, "--out", "m.model", "--json", *arguments)


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def test_step_times_are_found_and_written_out(teach, follow, world):
    (taught,) = printed(teach("demo0.npz", "demo1.npz", "demo2.npz"))
    assert taught["step_times"] == ["demo0.found.csv", "demo1.found.csv", "demo2.found.csv"]
    found, true = rows_of("demo0.found.csv"), rows_of(world.folder / "demo0.csv")
    assert [row["step"] for row in found] == STEPS
    assert [float(row["start"]) for row in found] == pytest.approx([float(row["start"]) for row in true], abs=0.5)
    assert finding_ids(*printed(follow(world.skipped, "--model", "m.model"))) == ["deletion:fill"]


def test_found_times_are_read_back_once_they_stand_beside_the_demonstration(teach):
    printed(teach("demo0.npz"))
    Path("demo0.found.csv").rename("demo0.csv")
    assert printed(teach("demo0.npz"))[0]["step_times"] == []


def test_found_times_never_replace_a_corrected_file(teach):
    Path("demo0.found.csv").write_text("corrected")
    for _ in range(2):
        assert printed(teach("demo0.npz"))[0]["step_times"] == ["demo0.found-2.csv"]
    assert Path("demo0.found.csv").read_text() == "corrected"


def test_a_demonstration_named_twice_counts_once(teach):
    printed(teach("demo0.npz", "./demo0.npz"))
    assert read_model("m.model").habits.demonstrations == 1


@pytest.mark.parametrize(
    ("out", "cause"),
    [
        ("demo1.npz", "it exists and is not a model"),  # as from `--out demo*.npz`
        ("demo0.npz", "it is also an input"),
        ("cache", "it is a folder"),
        ("absent/m.model", "there is no folder absent"),
        pytest.param("m" * 300, "name too long", id="long"),
    ],
)
def test_a_bad_place_for_the_model(teach, world, out, cause):
    assert cause in refusal(teach("demo0.npz", "--out", out))
    for name in "demo0.npz", "demo1.npz":
        assert Path(name).read_bytes() == (world.folder / name).read_bytes()


def test_an_earlier_model_is_replaced_through_a_link(teach, world):
    Path("current").symlink_to(shutil.copy(world.model, "earlier"))
    printed(teach("demo0.npz", "--out", "current"))
    assert read_model("earlier").habits.demonstrations == 1


def test_step_times_that_name_an_unknown_step_leave_the_earlier_model(teach, world):
    shutil.copy(world.model, "m.model")
    Path("demo0.csv").write_text("start,end,step\n0,1,open\n2,3,fil\n")
    assert refusal(teach("demo0.npz")) == "demo0.csv:3: the procedure has no step 'fil'; the nearest is 'fill'"
    assert Path("m.model").read_bytes() == world.model.read_bytes()


def test_step_times_in_milliseconds(teach):
    Path("demo0.csv").write_text("start,end,step\n250,1750,open\n")
    assert "put 'open' at 250 to 1750 s" in refusal(teach("demo0.npz"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--area", "10,10,300,200"], "shares of the picture"),
        (["--area", "0,0,1"], "left,top,right,bottom"),
        (["--fps", "0"], "fps must be from"),
        (["--budget", "nan"], "the budget is"),
        (["take.mp4"], "all be video, all be .npz"),
        (["demo0.csv"], "demo0.csv: step times are not a source"),
    ],
)
def test_bad_settings(teach, arguments, cause):
    assert cause in refusal(teach("demo0.npz", *arguments))
