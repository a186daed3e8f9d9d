"""The waiting between a phone's videos and a followed run, through the pages' own API.

Three demonstrations and one run of the demo's bench, at 1080p and 30 frames a second. Only the encoder is cached.
"""

import os
import tempfile
import time
from pathlib import Path

import httpx2

from stepwatch.engines.encoders import cache_folder
from stepwatch.runtime.web.app import serving
from stepwatch.storage import Store
from stepwatch.tools.demo.footage import SKIPPED_STEP, STEPS, render_run

SIZE, FPS = (1920, 1080), 30


def waited(site, what, address, video=None):
    began = time.monotonic()
    task = site.post(f"/api/lessons/1{address}", content=video and video.read_bytes()).raise_for_status().json()
    while task["state"] in ("waiting", "running"):
        time.sleep(0.1)
        task = site.get(f"/api/tasks/{task['id']}").json()
    assert task["state"] == "done", task
    print(f"{what:<40}{time.monotonic() - began:6.1f} s", flush=True)
    return task["result"]


def main(folder):
    plans = [STEPS] * 3 + [[step for step in STEPS if step != SKIPPED_STEP]]
    *shown, tried = videos = [folder / f"{seed}.mp4" for seed in range(len(plans))]
    for seed, (video, plan) in enumerate(zip(videos, plans, strict=True)):
        print(f"{video.name}: {render_run(video, plan, seed=seed, size=SIZE, fps=FPS)[-1].end:.0f} s of work")
    (folder / "encoders").symlink_to(cache_folder() / "encoders")
    os.environ["STEPWATCH_CACHE"] = str(folder)
    with (
        serving(folder / "runs.db", "0", None) as server,
        httpx2.Client(base_url=server.address, timeout=60, trust_env=False) as site,
    ):
        began = time.monotonic()
        site.post("/api/lessons", json={"text": "\n".join(STEPS)})
        for video in shown:
            waited(site, f"Upload {video.name}, and propose", "/demonstrations/upload", video)
        waited(site, "Teach", "/versions")
        run = waited(site, "Upload a run, follow and debrief it", "/versions/1/runs/upload", tried)["run"]
        print(f"{'In all':<40}{time.monotonic() - began:6.1f} s")
    with Store(folder / "runs.db") as store:
        print("Findings:", [finding.id for finding in store.report(run).findings])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
