import json

import numpy as np
import pytest
import yaml
from PIL import Image

from stepwatch.pipelines.capture import Capture
from stepwatch.protocols.errors import SourceError
from stepwatch.tools.simulation.video import write_video_suite
from tests.videos import make_video, tag_rotation, time_shown
from tests.worlds import chain

DARKENING = 0.28  # seconds of grey that the conversions of two encodings take off
TIMES = "start,end,step\n0.5,2.5,a\n3,5,b\n5.5,7.5,c\n8,10,d\n"


@pytest.fixture
def simulate(tmp_path):
    procedure = tmp_path / "procedure.yaml"
    steps = chain(*"abcd", **{step: {"min_seconds": 1.5} for step in "abcd"})
    procedure.write_text(yaml.safe_dump({"name": "Clock", "steps": steps}))

    def simulate(count, *, turned=False, **options):
        demos = [tmp_path / "teaches.mp4", tmp_path / "cut.mp4"]
        for demo, size in zip(demos, [(64, 48), (128, 96)], strict=True):
            if not demo.exists():
                make_video(demo, seconds=10.5, size=size).with_suffix(".csv").write_text(TIMES)
        if turned:
            tag_rotation(demos[1], 90)
        return write_video_suite(procedure, demos, count=count, seed=3, out=tmp_path / "suite", **options)

    return simulate


def frames_of(path):
    with Capture(str(path), fps=15) as capture:
        return list(capture)


def pieces_of(path):
    return json.loads(path.with_suffix(".plan.json").read_text())["pieces"]


def test_each_piece_shows_the_moments_that_the_plan_names(simulate):
    suite, changes = simulate(7), set()
    truth = json.loads((suite.folder / "truth.json").read_text())
    assert truth["folds"][0]["teach"] == ["demo-1.mp4"]
    for name in truth["folds"][0]["test"]:
        frames, pieces = frames_of(suite.folder / name), pieces_of(suite.folder / name)
        assert [[p["start"], p["end"], p["step"]] for p in pieces] == truth["runs"][name]["segments"]
        for piece in pieces:
            (cut,) = piece["cuts"]
            own = [frame for frame in frames if piece["start"] - 0.01 <= frame.t < piece["end"] - 0.01]
            seen = [time_shown(f.pixels[::-1, ::-1] if piece["stand_in"] else f.pixels) for f in own]
            planned = np.linspace(cut["start"], cut["end"], len(own), endpoint=False)
            assert np.abs(seen - planned + DARKENING).max() < 0.25
            changes.add(piece["change"])
            if piece["change"] != "none":
                before = [frame for frame in frames if frame.t < piece["start"] - 0.01][-1]
                first = np.asarray(Image.open(suite.folder / piece["first_frame"]))
                assert time_shown(first) == pytest.approx(time_shown(before.pixels), abs=0.25)
                assert (suite.folder / piece["last_frame"]).is_file()
    assert len(changes) >= 3


def test_turned_video_comes_out_upright_with_a_clip_of_another_size_and_rate(simulate, tmp_path):
    run = simulate(1, turned=True).folder / "run-0001.mp4"
    name = pieces_of(run)[1]["name"]
    (clips := tmp_path / "clips").mkdir()
    make_video(clips / f"{name}.mkv", seconds=3, fps=5, size=(240, 320))
    simulate(1, clips=clips)
    frames, piece = frames_of(run), pieces_of(run)[1]
    assert {frame.pixels.shape for frame in frames} == {(128, 96, 3)}
    assert frames[0].pixels[-10, -10, 0] > 200  # red, which was top right
    assert piece["end"] - piece["start"] == pytest.approx(3, abs=0.1)
    assert time_shown(frames[round(15 * (piece["start"] + 2))].pixels) == pytest.approx(2 - DARKENING, abs=0.25)

    (clips / f"{name}.mkv").write_text("no video")
    with pytest.raises(SourceError, match=name):
        simulate(1, clips=clips)
    assert pieces_of(run)[1] == piece
