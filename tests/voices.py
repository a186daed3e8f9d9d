"""Synthesized speech, from espeak-ng, and videos with it as their sound track."""

import io
import subprocess
from pathlib import Path

import numpy as np
from scipy.io import wavfile
from scipy.signal import resample_poly

from stepwatch.pipelines.capture import SAMPLE_RATE, Capture
from stepwatch.pipelines.capture.gstreamer import gst, parse
from tests.videos import MUXERS, write_with

ROOMY_QUEUE = "queue max-size-time=0 max-size-buffers=0 max-size-bytes=0"


def say(sentence, voice="en-us", words_a_minute=150):
    """16 kHz float32 samples, from the first sound to the last."""
    command = ["espeak-ng", "-v", voice, "-s", str(words_a_minute), "--stdin", "--stdout"]
    wave = bytearray(subprocess.run(command, input=sentence.encode(), capture_output=True, check=True).stdout)
    wave[4:8], wave[40:44] = (len(wave) - 8).to_bytes(4, "little"), (len(wave) - 44).to_bytes(4, "little")  # unset
    rate, samples = wavfile.read(io.BytesIO(wave))
    return resample_poly(np.trim_zeros(samples) / 32768 * 0.8, SAMPLE_RATE, rate).astype(np.float32)


def sound_track(script, seconds=0, **voice):
    """Each (start, sentence) spoken at its time, over silence that lasts at least `seconds`."""
    spoken = [(round(start * SAMPLE_RATE), say(sentence, **voice)) for start, sentence in script]
    track = np.zeros(max([round(seconds * SAMPLE_RATE), *(at + len(said) for at, said in spoken)]), np.float32)
    for at, said in spoken:
        track[at : at + len(said)] += said
    return track


def add_speech(video, script, path, **voice):
    """Copies an H.264 video to `path`, with [(start, sentence)] as its sound. A word takes about 0.35 s."""
    with Capture(str(video), fps=1) as capture:  # GStreamer ignores an MP4's track that is far shorter than the rest
        seconds = capture.duration or 0
    return add_sound(video, sound_track(script, seconds, **voice), path)


def add_sound(video, samples, path, *, start=0, encoder="voaacenc", form="rate=48000,channels=2"):
    """Copies a video's pictures unchanged, with these 16 kHz samples as its sound, `start` seconds after the first."""
    Gst, path = gst(), Path(path)
    pipeline = parse(
        f"filesrc name=video ! parsebin ! capsfilter caps=video/x-h264 ! h264parse name=pictures ! {ROOMY_QUEUE} "
        f"! {MUXERS[path.suffix]} name=mux ! filesink name=file "
        f"appsrc name=sound format=time caps=audio/x-raw,format=F32LE,layout=interleaved,channels=1,rate={SAMPLE_RATE} "
        f"! audioconvert dithering=none ! audioresample ! audio/x-raw,{form} ! {encoder} ! {ROOMY_QUEUE} ! mux."
    )
    pipeline.get_by_name("pictures").get_static_pad("src").set_offset(round(max(0, -start) * Gst.SECOND))
    pipeline.get_by_name("video").set_uri(Path(video).absolute().as_uri())

    def feed():
        source, block = pipeline.get_by_name("sound"), SAMPLE_RATE // 10
        for at in range(0, len(samples), block):
            buffer = Gst.Buffer.new_wrapped(samples[at : at + block].astype("<f4").tobytes())
            buffer.pts = round((max(0, start) + at / SAMPLE_RATE) * Gst.SECOND)
            buffer.duration = buffer.get_size() // 4 * Gst.SECOND // SAMPLE_RATE
            source.emit("push-buffer", buffer)
        source.emit("end-of-stream")

    return write_with(pipeline, path, feed)
