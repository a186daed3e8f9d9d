import socket
import subprocess
import sys
import threading
from contextlib import ExitStack

import pytest

from stepwatch.protocols import events

OWN_FIELDS = {
    events.RunStarted: {"procedure": "Pack", "steps": [{"id": "open", "text": "Öffnen"}], "source": "a.mp4"},
    events.Belief: {
        "step": "open",
        "probabilities": {"open": 0.75},
        "next": ["shut"],
        "done": [],
        "seconds_left": None,
    },
    events.StepStarted: {"step": "open", "start": 1.0},
    events.StepCompleted: {"step": "open", "start": 1.0, "end": 3.5},
    events.Deviation: {"state": "raised", "finding": {"id": "deletion:shut", "explanation": "It was left open."}},
    events.Reminder: {"step": "shut", "reason": "finally", "message": "Shut it."},
    events.View: {"state": "dark", "message": "Too dark.\x1b[2J"},
    events.RunEnded: {"status": "finished", "dropped_frames": 2},
    events.ReportReady: {"report": {"verdict": "conforms", "findings": []}},
}


@pytest.fixture
def samples():
    """One event of each type, by type."""
    common = {"run": "r1", "t": 4.0, "station": "bench", "camera": "top", "utc": "2025-03-01T08:00:00Z"}
    return {kind.type: kind(seq=seq, **common, **own) for seq, (kind, own) in enumerate(OWN_FIELDS.items())}


@pytest.fixture
def endpoint():
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{holder.getsockname()[1]}"


@pytest.fixture
def python():
    """Starts Python with these arguments. It is killed after the test, or if it hangs."""
    with ExitStack() as stack:

        def start(*arguments):
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            process = stack.enter_context(subprocess.Popen([sys.executable, *arguments], text=True, **pipes))
            watchdog = threading.Timer(60, process.kill)
            watchdog.start()
            stack.callback(watchdog.cancel)
            stack.callback(process.kill)
            return process

        yield start
