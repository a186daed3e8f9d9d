"""Makes the README's screenshots, from a real station that follows the demo's run with a skipped step.

.venv/bin/python -m benchmarks.screenshots [--demo FOLDER] [--out FOLDER]
"""

import argparse
import io
import tempfile
from pathlib import Path

from PIL import Image

from benchmarks.live_page import chromium, demo_camera
from tests.commands.harness import PATIENCE
from tests.station.harness import Site

LARGEST_BYTES = 200_000
SCREEN = {"width": 1280, "height": 800}
DEBRIEF_HEIGHT = 1016  # down to the finding's pictures


def save(page, path):
    """With a palette, as the footage's grain would make it several times the size."""
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    picture.quantize(256, Image.Quantize.MEDIANCUT, kmeans=2, dither=Image.Dither.NONE).save(path, optimize=True)
    size = path.stat().st_size
    assert size < LARGEST_BYTES, f"{path} has {size:,} bytes"
    print(f"{path}: {size:,} bytes")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--demo", type=Path, help="a folder from `stepwatch demo`; without it, one is made")
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[1] / "docs" / "images")
    options = parser.parse_args()
    options.out.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        camera = demo_camera((options.demo or Path(scratch, "demo")).absolute(), "skipped.mp4")
        site = Site(Path(scratch), {"main": camera}, keep={"video": True})
        page = browser.new_page(viewport=SCREEN, locale="en-GB")
        page.set_default_timeout(PATIENCE * 1000)
        with site.station():
            page.goto(f"{site.address}/live")
            page.locator(".board:has(.alarm.raised):has(#steps .now) #picture").wait_for()
            save(page, options.out / "live.png")
            page.locator("#last.bad #debrief").click()
            page.set_viewport_size(SCREEN | {"height": DEBRIEF_HEIGHT})
            page.wait_for_load_state("networkidle")
            save(page, options.out / "debrief.png")


if __name__ == "__main__":
    main()
