"""Frames and sound from files and cameras, through GStreamer. Importing this package does not load GStreamer."""

from .frames import Frame
from .reader import Capture
from .sound import SAMPLE_RATE, OnAudio
from .sources import is_video_file, source_name
from .writer import write_video

__all__ = ["SAMPLE_RATE", "Capture", "Frame", "OnAudio", "is_video_file", "source_name", "write_video"]
