"""A source's sound, decoded in a pipeline of its own, so that no fault or delay in it can reach the pictures."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stepwatch.protocols.errors import SourceError

from .frames import FrameQueue
from .gstreamer import add_chain, caps_filter, explain, file_source, gst, make, media_type, missing_decoder, seconds

SAMPLE_RATE = 16_000
NO_TRACK = "it has no audio track"
POLL_SECONDS = 0.05
STALL_SECONDS = 30.0
WAITING_BLOCKS = 64
RELAYED_BYTES = 1 << 20
_TRY, _EXPOSE = 0, 1  # decodebin's answers to `autoplug-select`, which Python cannot import

OnAudio = Callable[[float, NDArray[np.float32]], None]


class Sound:
    """Calls `on_audio` from a thread of its own. The last block is always an empty one, even if there was no other."""

    def __init__(self, on_audio: OnAudio | None, frames: FrameQueue) -> None:
        self.wanted = on_audio is not None
        self.problem: str | None = None
        self._on_audio = (lambda _t, _samples: None) if on_audio is None else on_audio
        self._frames = frames
        self._pipeline: Any = None
        self._inlet: Any = None
        self._sink: Any = None
        self._relay: Any = None
        self._thread: threading.Thread | None = None
        self._unreadable: str | None = None
        self._error: str | None = None
        self._closed = False
        self._reached = 0.0

    def read_file(self, path: Path) -> None:
        self._build(lambda: file_source(path))

    def tap(self, pipeline: Any) -> Any:
        """A sink in a live `pipeline` that passes sound on to ours. It never makes its source wait, and never fails."""
        sink = make("appsink", sync=False, emit_signals=True, enable_last_sample=False, **{"async": False})
        sink.connect("new-sample", self._pass_on)
        pipeline.add(sink)
        return sink

    def expect_tap(self) -> None:
        self._relay = self._build(_relay)

    def lacks(self, cause: str) -> None:
        if self.wanted:
            self.problem = self.problem or cause

    def start(self, origin: float) -> None:
        """Starts to deliver. `origin` is the running time of the first picture."""
        if self.wanted:
            self._thread = threading.Thread(target=self._deliver, args=[origin], name="stepwatch-sound", daemon=True)
            self._thread.start()

    def has_ended(self, timeout: float) -> bool:
        if self._thread:
            self._thread.join(timeout)
        return not (self._thread and self._thread.is_alive())

    def close(self) -> None:
        self._closed = True
        if self._thread:
            self._thread.join()
        elif self.wanted:
            self._on_audio(0.0, np.empty(0, np.float32))
        self.wanted = False
        if self._pipeline is not None:
            self._pipeline.set_state(gst().State.NULL)
        self._pipeline = self._inlet = self._sink = self._relay = self._thread = None

    def _build(self, make_head: Callable[[], Any]) -> Any:
        if not self.wanted:
            return None
        try:
            head, decodebin, self._inlet = make_head(), make("decodebin"), make("audioconvert")
            wanted = caps_filter(f"audio/x-raw,format=F32LE,layout=interleaved,channels=1,rate={SAMPLE_RATE}")
            self._sink = make("appsink", sync=False, max_buffers=WAITING_BLOCKS, enable_last_sample=False)
            tail = self._inlet, make("audioresample"), wanted, self._sink
        except SourceError as error:
            self.lacks(str(error))
            return None
        decodebin.connect("autoplug-select", _only_sound_decoders)
        decodebin.connect("unknown-type", self._on_other_stream)
        decodebin.connect("pad-added", self._on_pad)
        decodebin.connect("no-more-pads", self._on_all_pads)
        self._pipeline = gst().Pipeline.new(None)
        add_chain(self._pipeline, head, decodebin)
        add_chain(self._pipeline, *tail)
        self._pipeline.set_state(gst().State.PLAYING)
        return head

    def _pass_on(self, tap: Any) -> Any:
        sample, relay = tap.emit("pull-sample"), self._relay
        if sample is not None and relay is not None:
            relay.emit("push-sample", sample)
        return gst().FlowReturn.OK

    def _on_pad(self, decodebin: Any, pad: Any) -> None:
        caps = pad.query_caps(None)
        if media_type(caps) == "audio/x-raw":
            decodebin.link_pads(pad.get_name(), self._inlet, "sink")  # a second track finds the inlet taken
        else:
            self._on_other_stream(decodebin, pad, caps)

    def _on_other_stream(self, _decodebin: Any, _pad: Any, caps: Any) -> None:
        if media_type(caps).startswith(("audio/", "application/x-rtp")):
            self._unreadable = missing_decoder(media_type(caps))

    def _on_all_pads(self, _decodebin: Any) -> None:
        if not self._inlet.get_static_pad("sink").is_linked():
            self.lacks(self._unreadable or NO_TRACK)

    def _deliver(self, origin: float) -> None:
        try:
            while (sample := self._next_sample()) is not None:
                self._hand_over(sample, origin)
        except Exception as error:  # the callback's; nobody could catch it in this thread
            self.lacks(f"its sound could not be used: {error}")
        finally:
            self._on_audio(self._reached, np.empty(0, np.float32))

    def _next_sample(self) -> Any:
        Gst = gst()
        waiting_since = time.monotonic()
        while not (self._closed or self.problem):
            # Read at every turn, which also keeps the bus empty; acted on only after the last good sound.
            if (message := self._pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR)) and not self._error:
                self._error = explain(message)
            if (sample := self._sink.emit("try-pull-sample", round(POLL_SECONDS * Gst.SECOND))) is not None:
                return sample
            if self._error:
                self.lacks(self._unreadable or f"its sound cannot be decoded: {self._error}")
            elif self._sink.get_property("eos"):
                break
            elif self._relay is None and time.monotonic() - waiting_since > STALL_SECONDS:  # a camera may be muted
                self.lacks(f"its audio track gave nothing for {STALL_SECONDS:g} s")
        return None

    def _hand_over(self, sample: Any, origin: float) -> None:
        buffer = sample.get_buffer()
        running = seconds(sample.get_segment().to_running_time(gst().Format.TIME, buffer.pts))
        if running is None:  # edited out
            return
        samples = np.frombuffer(buffer.extract_dup(0, buffer.get_size()), "<f4")
        early = max(0, round((origin - running) * SAMPLE_RATE))  # from before the first picture
        if early < len(samples):
            self._reached = running - origin + len(samples) / SAMPLE_RATE
            self._frames.wait_until_due(self._reached)
            self._on_audio(max(0.0, running - origin), samples[early:])


def _relay() -> Any:
    relay = make("appsrc", format=gst().Format.TIME, handle_segment_change=True, max_bytes=RELAYED_BYTES)
    gst().util_set_object_arg(relay, "leaky-type", "downstream")
    return relay


def _only_sound_decoders(_decodebin: Any, _pad: Any, _caps: Any, factory: Any) -> int:
    role = factory.get_metadata("klass")
    return _TRY if any(word in role for word in ("Audio", "Demux", "Depayloader")) else _EXPOSE
