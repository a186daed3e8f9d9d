import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from stepwatch.pipelines.capture import write_video
from stepwatch.pipelines.capture.containers import find_flaw
from stepwatch.pipelines.capture.gstreamer import gst
from stepwatch.protocols.errors import SourceError
from tests.videos import blank_out, make_audio, make_video, time_shown, truncate

CONTAINERS = [
    pytest.param("v.mp4", {"codec": "mjpeg", "muxer": "qtmux faststart=true"}, id="quicktime"),
    pytest.param("v.mp4", {"audio_seconds": 10}, id="mp4"),
    pytest.param("v.mp4", {"muxer": "mp4mux fragment-duration=1000"}, id="fragmented mp4"),
    pytest.param("v.mkv", {}, id="mkv"),
    pytest.param("v.mkv", {"codec": "mjpeg", "muxer": "matroskamux streamable=true"}, id="streamed mkv"),
    pytest.param("v.webm", {"codec": "vp9"}, id="webm"),
    pytest.param("v.avi", {"codec": "mjpeg"}, id="avi"),
]


@pytest.mark.parametrize(("name", "options"), [*CONTAINERS, pytest.param("v.ts", {}, id="ts")])
def test_truncated_file_gives_its_good_frames_and_then_fails(tmp_path, read_until_error, name, options):
    frames, message = read_until_error(truncate(make_video(tmp_path / name, seconds=10, **options), 0.613))
    assert 6 <= len(frames) <= 15
    assert message == f"{tmp_path / name}: the file is truncated (last good frame at {frames[-1].t:.1f} s)"


@pytest.mark.parametrize("end", [0.8, 1], ids=["middle", "tail"])
@pytest.mark.parametrize(("name", "options"), CONTAINERS)
def test_damage_is_not_taken_for_a_still_stretch(tmp_path, read_until_error, name, options, end):
    frames, message = read_until_error(blank_out(make_video(tmp_path / name, seconds=10, **options), 0.45, end))
    assert "the file is damaged" in message
    assert 3 <= len(frames) <= 14
    assert time_shown(frames[-2].pixels) == pytest.approx(frames[-2].t, abs=0.3)


@pytest.mark.parametrize(("name", "codec"), [("v.mp4", "h264"), ("v.mkv", "h264"), ("v.avi", "mjpeg")])
def test_a_cut_is_found_wherever_it_falls(tmp_path, name, codec):
    video = make_video(tmp_path / name, codec=codec, seconds=0.3)
    assert find_flaw(video) is None
    for size in range(video.stat().st_size - 1, 40, -1):
        os.truncate(video, size)
        assert find_flaw(video), size


def test_truncated_file_whose_index_came_last(tmp_path, read_until_error):
    video = truncate(make_video(tmp_path / "v.mov"), 0.5)
    assert read_until_error(video) == ([], f"{video}: the file is truncated")


def test_truncated_file_inside_a_description(tmp_path, read_until_error):
    video = truncate(make_video(tmp_path / "v.mkv"))
    assert "truncated" in read_until_error(f'filesrc location="{video}" ! decodebin')[1]


@pytest.mark.parametrize(
    ("prepare", "cause"),
    [
        (lambda path: None, "no such file"),
        (lambda path: path.touch(), "the file is empty"),
        (lambda path: path.mkdir(), "it is a folder"),
        (os.mkfifo, "it is not a regular file"),
        (lambda path: path.write_bytes(b"\x07\x00\xf9" * 999), "it is not a video in any format that GStreamer knows"),
        (lambda path: path.write_text("Not found. " * 99), "it is not a video in any format that GStreamer knows"),
        (make_audio, "it has no video track"),
    ],
)
def test_not_a_video(tmp_path, read_until_error, prepare, cause):
    path = tmp_path / "take 1!.mp4"
    prepare(path)
    assert read_until_error(path) == ([], f"{path}: {cause}")


def test_a_photograph(tmp_path, read_until_error):
    Image.new("RGB", (64, 48)).save(tmp_path / "photo.jpg")
    assert "single picture" in read_until_error(tmp_path / "photo.jpg")[1]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("gst:", "the description is empty"),
        ("gst:vidotestsrc ! videoconvert", "no element 'vidotestsrc'"),
        ("videotestsrc patern=1 ! videoconvert", 'no property "patern"'),
        ("videotestsrc ! fakesink", "must end in decoded video"),
        ("gst:audiotestsrc", "must end in decoded video"),
        ("gst:videotestsrc num-buffers=0", "it gave no picture"),
        ("/dev/video987", "Cannot identify device"),
        ("csi://left", "as in csi://0"),
        ("rtsp://", "not a valid address"),
        ("ftp://127.0.0.1/v.mp4", "only rtsp://"),
    ],
)
def test_bad_source(read_until_error, source, cause):
    assert cause in read_until_error(source)[1]


def test_an_error_midway_comes_after_the_good_frames(read_until_error):
    frames, message = read_until_error("videotestsrc ! identity error-after=40")
    assert len(frames) == 3
    assert "Failed after iterations" in message


def message_without(elements, source):
    """The error of a process whose GStreamer lacks these elements."""
    program = f"""
from stepwatch.pipelines.capture import Capture
from stepwatch.pipelines.capture.gstreamer import gst
registry = gst().Registry.get()
for feature in filter(None, map(registry.lookup_feature, {elements!r})):
    registry.remove_feature(feature)
Capture({str(source)!r}, fps=2).__enter__()
"""
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr.splitlines()[-1]


def test_missing_decoder_names_its_package(tmp_path):
    Gst = gst()
    decoders = Gst.ElementFactory.list_get_elements(Gst.ELEMENT_FACTORY_TYPE_DECODER, Gst.Rank.NONE)
    video = make_video(tmp_path / "v.mp4", audio_seconds=3)
    message = message_without([name for item in decoders if "264" in (name := item.get_name())], video)
    assert "video/x-h264: install gstreamer1.0-libav" in message


def test_missing_demuxer_names_its_package(tmp_path):
    message = message_without(["qtdemux"], make_video(tmp_path / "v.mp4"))
    assert "video/quicktime: install gstreamer1.0-plugins-good" in message


@pytest.mark.parametrize(
    ("element", "source", "package"),
    [
        ("v4l2src", "/dev/video987", "gstreamer1.0-plugins-good"),
        ("nvarguscamerasrc", "csi://0", "nvidia-l4t-gstreamer"),
    ],
)
def test_missing_element_names_its_package(element, source, package):
    assert message_without([element], source).endswith(f"no element '{element}': install {package}")


def test_writing_where_there_is_no_folder(tmp_path):
    with pytest.raises(SourceError, match="cannot be written"):
        write_video(tmp_path / "absent" / "v.mp4", [np.zeros((48, 64, 3), np.uint8)], size=(64, 48), fps=10)
