"""Times every page and the main routes of the API over HTTP, with 10,000 runs stored. Every run is made up.

    .venv/bin/python -m benchmarks.pages [--runs N] [--db FILE] [--rounds N]

The pages are those of a real station, whose one camera shows a test pattern. FILE is filled unless it exists.
"""

import argparse
import time
from contextlib import contextmanager, suppress
from datetime import date, timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import httpx2

from benchmarks.pages_data import PROCEDURES, fill
from stepwatch.engines.comparing import MOST_RUNS
from stepwatch.storage import Store
from tests.commands.harness import wait_until
from tests.station.harness import TEST_CARD, Site, camera_on, sighted_world

TARGET_MS = 200


def filters():
    month = {"since": date.today() - timedelta(30), "until": date.today(), "zone": "Asia/Kolkata"}
    single = [
        {"station": "line-1"},
        {"camera": "left"},
        {"procedure": next(iter(PROCEDURES))},
        {"verdict": "deviated"},
        {"label": "shift", "value": "A"},
        month,
    ]
    others = [{"label": "serial"}, {"label": "serial", "value": "S-000042"}, {"value": "S-000042"}, {"page": 300}]
    return [{}, *single, *others, {name: value for each in single for name, value in each.items()}]


def addresses(database):
    """Each with what to call it."""
    with Store(database, create=False) as store:
        rows = store.database.rows
        followed = [row["run"] for row in rows("SELECT DISTINCT run FROM keyframes")]
        (reviewed,) = rows("SELECT run FROM latest_reviews LIMIT 1")
    plain = [
        "/live",
        "/api/status",
        "/api/live",
        "/api/picture",
        "/compare",
        "/teach",
        "/api/lessons",
        "/api/lessons/1",
    ]
    plain += [f"/teach/1?stage={stage}" for stage in ("steps", "aim", "demonstrations", "teach", "use")]
    plain += ["/reference", "/api/openapi.json", "/api/keyframes/1", "/api/history/choices?label=serial"]
    plain += [f"{path}?{urlencode(query)}" for path in ("/history", "/api/history", "/api/runs") for query in filters()]
    yield from ((address, address) for address in plain)
    for prefix in "", "/api":
        yield f"{prefix}/runs/RUN, with evidence", f"{prefix}/runs/{followed[0]}"
        yield f"{prefix}/runs/RUN, reviewed", f"{prefix}/runs/{reviewed['run']}"
        for count in 4, MOST_RUNS:
            yield f"{prefix}/compare, {count} runs", f"{prefix}/compare?{urlencode({'run': followed[:count]}, True)}"
    yield "/api/runs/RUN/report.html", f"/api/runs/{followed[0]}/report.html"


def has_pictures(client):
    with suppress(httpx2.ConnectError):
        return client.get("/api/picture").is_success


@contextmanager
def station(database, folder):
    camera = camera_on(sighted_world(folder), TEST_CARD, automatic=False)
    site = Site(folder, {"main": camera}, database=str(database))
    with site.process() as process, site.client() as client:
        site.wait_for_start(process)
        wait_until(lambda: has_pictures(client))
        yield client


def milliseconds(client, address):
    began = time.perf_counter()
    client.get(address).raise_for_status()
    return 1000 * (time.perf_counter() - began)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10_000)
    parser.add_argument("--db", type=Path)
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        database = (options.db or Path(folder, "runs.db")).resolve()
        if not database.exists():
            with Store(database) as store:
                fill(store, options.runs - MOST_RUNS, MOST_RUNS)
        asked, slowest = list(addresses(database)), (0.0, "")
        with station(database, Path(folder)) as client:
            print(" first  median  worst  (ms; the first also compiles templates and imports)")
            for name, address in asked:
                first, *later = (milliseconds(client, address) for _ in range(1 + options.rounds))
                print(f"{first:6.0f}  {median(later):6.0f} {max(later):6.0f}  {name}", flush=True)
                slowest = max(slowest, (max(later), name))
    print(f"Slowest after the first: {slowest[0]:.0f} ms, for {slowest[1]}. The target is {TARGET_MS} ms.")
    raise SystemExit(slowest[0] > TARGET_MS)


if __name__ == "__main__":
    main()
