"""Debriefs as one HTML file that needs nothing else: no script, no network and no web framework."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Callable, Iterator
from importlib.resources import files
from typing import Any

from markupsafe import Markup

from stepwatch.pipelines.account import account_of
from stepwatch.pipelines.usual import usual_of
from stepwatch.protocols.events import utc_now
from stepwatch.protocols.report import Report
from stepwatch.runtime.web.rendering import TEMPLATES, render
from stepwatch.runtime.web.timeline import Timeline
from stepwatch.storage import Store
from stepwatch.storage.reports import listing

STYLES = "style.css", "debrief/debrief.css", "debrief/timeline.css"
MOST_DEBRIEFS, MOST_CHARACTERS = 100, 30 * 10**6  # past either, older runs get only their line in the list


def run_html(store: Store, report: Report) -> Iterator[str]:
    return _file(title=f"{report.procedure}, run {report.run}", debriefs=[_debrief(store, report, "")], runs=None)


def runs_html(store: Store, report_of: Callable[[str], Report]) -> Iterator[str]:
    """A list of every run, and then the debriefs of the newest."""
    debriefs, anchors, size = [], {}, 0
    for row in store.database.rows("SELECT id, number FROM runs ORDER BY number DESC LIMIT ?", MOST_DEBRIEFS):
        if size < MOST_CHARACTERS:
            anchors[row["id"]] = f"run{row['number']}-"
            debriefs.append(_debrief(store, report_of(row["id"]), anchors[row["id"]]))
            size += len(debriefs[-1])
    (total,) = store.database.rows("SELECT count(*) AS runs FROM runs")
    return _file(title="Runs", debriefs=debriefs, runs=listing(store.database), anchors=anchors, total=total["runs"])


def _file(**values: Any) -> Iterator[str]:
    static = files("stepwatch.runtime.web") / "static"
    styles = Markup("".join(static.joinpath(name).read_text(encoding="utf-8") for name in STYLES))
    template = TEMPLATES.get_template("debrief/file.html")
    return template.generate(styles=styles, made_at=utc_now(), **values)


def _debrief(store: Store, report: Report, prefix: str) -> Markup:
    account, pictures = account_of(store, report), usual_of(store, report.run).pictures
    return Markup(
        render(
            "debrief/body.html",
            account=account,
            timeline=Timeline(account),
            offers=None,
            prefix=prefix,
            keyframe_address=lambda keyframe: _inline(store.keyframe(keyframe)),
            demonstration_address=lambda step: _inline(pictures[step]),
        )
    )


def _inline(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{b64encode(jpeg).decode()}"
