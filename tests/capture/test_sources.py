import subprocess
import sys
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepwatch.pipelines.capture import is_video_file, source_name
from stepwatch.pipelines.capture.sampling import STILL_SECONDS, Sampler


@pytest.mark.parametrize("source", ["run.mp4", "wow! take 2.mp4", "my ! take.mp4", "videotestsrc", "a/key=1 ! b.mp4"])
def test_file_names(source):
    assert is_video_file(source)
    assert source_name(source) == source


@pytest.mark.parametrize(
    "source",
    [
        "RTSP://cam/1",
        "rtsps://cam/1",
        "/dev/video0",
        "/dev/v4l/by-id/usb-cam",
        "csi://1",
        "gst:videotestsrc",
        "videotestsrc ! videoconvert",
        "v4l2src device=/dev/video0 " + "! queue " * 100,
    ],
)
def test_not_file_names(source):
    assert not is_video_file(source)


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("rtsp://cam:554/live", "rtsp://cam:554/live"),
        ("rtsp://me:a@b/c!d e@cam:554/live", "rtsp://me:***@cam:554/live"),
        ("rtsp://cam/live?user=me&password=abc&channel=1", "rtsp://cam/live?user=me&password=***&channel=1"),
        ("rtspsrc location=rtsp://me:abc@cam ! decodebin", "rtspsrc location=rtsp://me:***@cam ! decodebin"),
        ('gst:rtspsrc user-pw="a b" ! decodebin', "gst:rtspsrc user-pw=*** ! decodebin"),
    ],
)
def test_names_hold_no_password(source, name):
    assert source_name(source) == name


def test_a_password_that_gstreamer_quotes_is_hidden(read_until_error):
    message = read_until_error("gst:videotestsrc pattern=rtsp://me:hunter2@cam")[1]
    assert "could not set property" in message
    assert "hunter2" not in message


def test_importing_does_not_load_gstreamer():
    program = "import sys, stepwatch.pipelines.capture, stepwatch.tools.demo; sys.exit('gi' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


@given(st.lists(st.floats(0, 3), min_size=1, max_size=60), st.floats(0.2, 60))
def test_sampled_times_rise_and_keep_to_the_rate(gaps, fps):
    sampler, t, picked = Sampler(fps), 0.0, []
    for gap in gaps:
        picked += [t] * sampler.keeps(t) + sampler.repeats(t, t + gap)
        t += gap
    assert all(0 < later - earlier <= 2 / fps + STILL_SECONDS for earlier, later in pairwise(picked))
    assert len(picked) <= t * fps + 1.1
