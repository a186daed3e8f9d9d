import subprocess
import sys
from pathlib import Path

import pytest

from stepwatch.pipelines.capture import Capture
from stepwatch.protocols.errors import SourceError


@pytest.fixture
def read():
    """All the frames of a source that ends cleanly."""

    def read(source, fps=2, **options):
        with Capture(str(source), fps=fps, **options) as capture:
            return list(capture)

    return read


@pytest.fixture
def read_until_error():
    """The frames and the message of a source that fails."""

    def read(source, fps=2, **options):
        frames = []
        with pytest.raises(SourceError) as error, Capture(str(source), fps=fps, **options) as capture:
            frames.extend(capture)
        return frames, str(error.value)

    return read


@pytest.fixture
def camera():
    """A process that serves RTSP on loopback, with its address in `host`."""
    script = Path(__file__).with_name("rtsp_camera.py")
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE, text=True) as process:
        try:
            process.host = f"127.0.0.1:{int(process.stdout.readline())}"
            yield process
        finally:
            process.kill()
