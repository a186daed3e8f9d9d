"""Measures the live page in Chromium, on a real station that follows the demo's video at a camera's pace.

.venv/bin/python -m benchmarks.live_page [--demo FOLDER] [--seconds S] [--pages N]...

For each number of open pages it prints a line of JSON. A delay runs from the making of a `step_started` event to the
end of the first frame that a page draws with that step. Each page has its own connections, as a tablet would, but
Chromium shares this machine's processors with the station.
"""

import argparse
import json
import shutil
import statistics
import tempfile
import time
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path

from playwright.sync_api import sync_playwright

import stepwatch
from stepwatch.tools.demo import write_demo
from tests.commands.harness import wait_until
from tests.station.harness import Site
from tests.web.conftest import QUIET

COUNTS = "frames", "dropped_frames"
LAST_SECONDS = 2  # in which the pages may still show the last step that counts
NOTE_HEADLINES = """() => {
  const headline = document.getElementById("headline");
  window.drawn = [];
  new MutationObserver(() => {
    const text = headline.textContent;
    requestAnimationFrame(() => setTimeout(() => drawn.push([Date.now() / 1000, text])));
  }).observe(headline, { childList: true });
  return Date.now() / 1000;
}"""


def demo_camera(folder, video):
    """A camera's table. The demo is rendered and taught, unless `stepwatch demo` has filled the folder."""
    procedure, model = folder / "procedure.yaml", folder / "workbench.model"
    if not model.exists():
        write_demo(folder)
        stepwatch.teach(procedure, sorted(folder.glob("demo?.mp4")), model)
    return {"source": str(folder / video), "procedure": str(procedure), "model": str(model)}


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


def measure(browser, folder, camera, count, seconds):
    site = Site(folder, {"main": camera | {"loop": True}})
    with site.process() as process, ExitStack() as stack:
        site.wait_for_start(process)
        wait_until(lambda: site.camera()["frames"])
        pages = [stack.enter_context(browser.new_page(viewport={"width": 1280, "height": 800})) for _ in range(count)]
        for page in pages:
            page.goto(f"{site.address}/live")
            page.locator("#picture").wait_for()
        since = max((page.evaluate(NOTE_HEADLINES) for page in pages), default=0)
        before = site.control.status()
        time.sleep(seconds + LAST_SECONDS)
        after, drawn = site.control.status(), [page.evaluate("drawn") for page in pages]
    texts = {step.id: step.text for step in stepwatch.read_procedure(camera["procedure"]).steps}
    changes = [(_time_of(event), texts[event["step"]]) for event in site.logged("step_started")]
    changes = [(made, text) for made, text in changes if since < made < since + seconds]
    delays = [_delay(made, text, headlines) for made, text in changes for headlines in drawn]
    seen = sorted(delay for delay in delays if delay is not None)
    frames, dropped = (after["cameras"]["main"][key] - before["cameras"]["main"][key] for key in COUNTS)
    return {
        "pages": count,
        "frames_a_second": round(frames / (after["uptime"] - before["uptime"]), 2),
        "dropped_frames": dropped,
        "tick_milliseconds": round(1000 * after["cameras"]["main"]["tick_seconds"], 1),
        "step_changes_shown": len(seen),
        "step_changes_missed": len(delays) - len(seen),
        "median_milliseconds": round(1000 * statistics.median(seen)) if seen else None,
        "longest_milliseconds": round(1000 * seen[-1]) if seen else None,
    }


def _time_of(event):
    return datetime.fromisoformat(event["utc"].replace("Z", "+00:00")).timestamp()


def _delay(made, text, headlines):
    return next((at - made for at, shown in headlines if shown == text and 0 <= at - made < LAST_SECONDS), None)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--demo", type=Path, help="a folder from `stepwatch demo`; without it, one is made")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--pages", type=int, action="append", help="without it: 0, 1 and 5")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        camera = demo_camera((options.demo or Path(scratch, "demo")).absolute(), "demo1.mp4")
        for count in options.pages or (0, 1, 5):
            folder = Path(tempfile.mkdtemp(dir=scratch))
            print(json.dumps(measure(browser, folder, camera, count, options.seconds)), flush=True)


if __name__ == "__main__":
    main()
