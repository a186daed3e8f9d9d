"""Makes test videos with GStreamer.

A picture's left half is a grey that tells its time, so a test can see which frame it was given. The top right quarter
is red and the bottom right blue, so it can see which way is up.
"""

import struct
from pathlib import Path

import numpy as np

from stepwatch.pipelines.capture.gstreamer import gst, parse

GREY_PER_SECOND = 20
ENCODERS = {
    "h264": "video/x-raw,format=I420 ! x264enc speed-preset=veryfast pass=quant quantizer=12 threads=1 "
    "key-int-max=10 bframes=2 ! h264parse",
    "hevc": 'video/x-raw,format=I420 ! x265enc speed-preset=ultrafast option-string="log-level=none" ! h265parse',
    "hevc10": 'video/x-raw,format=I420_10LE ! x265enc speed-preset=ultrafast option-string="log-level=none" '
    "! h265parse",
    "vp9": "video/x-raw,format=I420 ! vp9enc deadline=1 cpu-used=8 lag-in-frames=0 keyframe-max-dist=10",
    "mjpeg": "video/x-raw,format=I420,colorimetry=1:4:0:0 ! jpegenc",
}
MUXERS = {
    ".mp4": "mp4mux faststart=true",
    ".mov": "qtmux",  # the index comes last
    ".mkv": "matroskamux",
    ".webm": "webmmux",
    ".avi": "avimux",
    ".ts": "mpegtsmux",
    ".h264": "capsfilter caps=video/x-h264,stream-format=byte-stream",
}


def picture(t, size):
    width, height = size
    pixels = np.empty((height, width, 3), np.uint8)
    pixels[:, : width // 2] = round(20 + GREY_PER_SECOND * t) % 256
    pixels[: height // 2, width // 2 :] = (255, 0, 0)
    pixels[height // 2 :, width // 2 :] = (0, 0, 255)
    return pixels


def time_shown(pixels):
    """The time at which an unturned picture was taken, to about 0.15 s and up to 11 s."""
    height, width, _ = pixels.shape
    return (pixels[height // 2, width // 4].mean() - 20) / GREY_PER_SECOND


def make_video(
    path,
    *,
    seconds=3,
    fps=10,
    size=(128, 96),
    codec="h264",
    times=None,
    last_frame_seconds=None,
    audio_seconds=0,
    pixel_aspect="1/1",
    muxer=None,
):
    """Writes a video in the container that the suffix names. `times` gives each frame's time, for a variable rate."""
    Gst, path = gst(), Path(path)
    width, height = size
    rate = f"{fps}/1" if times is None else "0/1"
    times = [index / fps for index in range(round(seconds * fps))] if times is None else list(times)
    audio = f"{_tone(audio_seconds)} ! voaacenc ! queue max-size-time=0 max-size-buffers=0 ! mux."
    pipeline = parse(
        f"appsrc name=source format=time caps=video/x-raw,format=RGBx,width={width},height={height},"
        f"framerate={rate},pixel-aspect-ratio={pixel_aspect} ! videoconvert ! {ENCODERS[codec]} ! queue "
        f"! {muxer or MUXERS[path.suffix]} name=mux ! filesink name=file {audio if audio_seconds else ''}"
    )
    ends = [*times[1:], times[-1] + (last_frame_seconds or 1 / fps)]

    def feed():
        source = pipeline.get_by_name("source")
        for t, end in zip(times, ends, strict=True):
            buffer = Gst.Buffer.new_wrapped(np.pad(picture(t, size), ((0, 0), (0, 0), (0, 1))).tobytes())
            buffer.pts, buffer.duration = round(t * Gst.SECOND), round((end - t) * Gst.SECOND)
            source.emit("push-buffer", buffer)
        source.emit("end-of-stream")

    return write_with(pipeline, path, feed)


def make_audio(path, *, seconds=1):
    """Writes a video container that holds only sound."""
    path = Path(path)
    return write_with(parse(f"{_tone(seconds)} ! voaacenc ! {MUXERS[path.suffix]} ! filesink name=file"), path)


def tag_rotation(path, degrees):
    """Marks an MP4 or MOV to be shown turned clockwise, as a phone does. GStreamer's muxer cannot."""
    cos, sin = {90: (0, 1), 180: (-1, 0), 270: (0, -1)}[degrees]
    data = bytearray(path.read_bytes())
    matrix = data.index(b"tkhd") + 44
    struct.pack_into(">5i", data, matrix, cos << 16, sin << 16, 0, -sin << 16, cos << 16)
    path.write_bytes(data)
    return path


def truncate(path, share=0.6):
    """Keeps only this share of the file's bytes."""
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * share)])
    return path


def blank_out(path, start, end):
    """Zeroes the bytes between two shares of the file, as a failed copy does."""
    data = bytearray(path.read_bytes())
    first, last = int(len(data) * start), int(len(data) * end)
    data[first:last] = bytes(last - first)
    path.write_bytes(data)
    return path


def _tone(seconds):
    return f"audiotestsrc samplesperbuffer=1600 num-buffers={round(seconds * 10)} ! audio/x-raw,rate=16000,channels=1"


def write_with(pipeline, path, feed=lambda: None):
    Gst = gst()
    pipeline.get_by_name("file").set_uri(path.absolute().as_uri())
    try:
        pipeline.set_state(Gst.State.PLAYING)
        feed()
        message = pipeline.get_bus().timed_pop_filtered(60 * Gst.SECOND, Gst.MessageType.EOS | Gst.MessageType.ERROR)
        assert message, "the encoder never finished"
        assert message.type == Gst.MessageType.EOS, message.parse_error()
    finally:
        pipeline.set_state(Gst.State.NULL)
    return path
