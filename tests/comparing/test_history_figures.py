"""The summary that triggers keep, and the figures drawn from it, against a plain reckoning from the reports."""

import shutil
from collections import Counter
from dataclasses import replace
from datetime import date, datetime, timedelta, timezone
from unittest import mock
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stepwatch.protocols.rates import rate
from stepwatch.storage import Store, migrations
from stepwatch.storage.history.figures import figures
from stepwatch.storage.history.listing import page_of_runs
from stepwatch.storage.history.selection import Selection, choices, selected_runs
from stepwatch.storage.marks import label_run
from stepwatch.storage.retention import forget
from stepwatch.storage.reviews import review_of
from stepwatch.storage.runs import run_row
from tests.comparing.records import HOSTILE, KIT, ZONES, begin, decide, found, record

FINDINGS = "deletion:left", "deletion:right", "substitution:right", "transposition:close", "insertion:@3"
FIRST = datetime(2026, 3, 7, tzinfo=timezone.utc)  # the clocks in Havana skip the next midnight

one_of = st.sampled_from
some_findings = st.lists(one_of(FINDINGS), unique=True, max_size=3)
labels = st.dictionaries(one_of(["who", HOSTILE]), one_of(["", "Bo", HOSTILE]), max_size=2)
runs = st.fixed_dictionaries(
    {
        "plan": st.lists(st.tuples(st.just("open"), st.integers(1, 500)), max_size=1),
        "findings": some_findings,
        "unsure": one_of([(), ("deletion:open",)]),
        "status": one_of(["finished"] * 4 + ["interrupted"]),
        "verdict": one_of([None] * 4 + ["inconclusive"]),
        "labels": labels,
        "procedure": one_of([KIT, replace(KIT, steps=KIT.steps[:4]), replace(KIT, name=HOSTILE)]),
        "station": one_of(["a", "b"]),
        "camera": one_of(["a", "b"]),
        "started_at": st.integers(0, 4 * 96).map(lambda n: f"{FIRST + timedelta(minutes=15 * n):%FT%T}.000Z"),
    }
)
decisions = st.tuples(one_of([*FINDINGS, "deletion:open"]), one_of(["accepted", "dismissed", "dismissed", "withdrawn"]))
changes = st.lists(st.one_of(decisions, decisions, decisions, labels, some_findings), max_size=8)
days = st.integers(-1, 4).map(lambda n: FIRST.date() + timedelta(n))
narrowing = {
    **dict.fromkeys(("station", "camera"), st.just("a")),
    **dict.fromkeys(("since", "until"), days),
    "procedure": one_of([KIT.name, HOSTILE]),
    "verdict": one_of(["conforms", "deviated", "inconclusive"]),
    "label": one_of(["who", HOSTILE]),
    "value": one_of(["Bo", HOSTILE]),
}
selections = st.sets(one_of(sorted(narrowing)), max_size=3).flatmap(
    lambda names: st.builds(Selection, zone=one_of(ZONES), **{name: narrowing[name] for name in names})
)


def change(store, run, how):
    if isinstance(how, tuple):
        decide(store, run, *how)
    elif isinstance(how, dict):
        label_run(store, run, how)
    else:
        verdict = "deviated" if how else "conforms"
        store.save_report(replace(store.report(run), findings=list(map(found, how)), verdict=verdict))


def is_selected(store, report, chosen):
    row, day = run_row(store.database, report.run), local(report, chosen.zone).date()
    labelled = [
        name for name, value in report.labels.items() if chosen.label in ("", name) and chosen.value in ("", value)
    ]
    return (
        chosen.station in ("", row["station"])
        and chosen.camera in ("", row["camera"])
        and chosen.procedure in ("", report.procedure)
        and chosen.verdict in (None, report.verdict)
        and (chosen.since or day) <= day <= (chosen.until or day)
        and bool(labelled or not (chosen.label or chosen.value))
    )


def local(report, zone):
    return datetime.fromisoformat(report.started_at.replace("Z", "+00:00")).astimezone(ZoneInfo(zone))


def mistakes(store, report):
    review = review_of(store, report.run)
    kept = [each for each in report.findings if review.of(each) != "dismissed"]
    return kept + [each for each in report.unsure if review.of(each) == "accepted"]


def check(store, chosen):
    reports = [report for report in store.reports() if is_selected(store, report, chosen)]
    finished = [report for report in reports if report.status == "finished"]
    judged = [report for report in finished if report.verdict != "inconclusive"]
    right = [report for report in judged if not mistakes(store, report)]
    got = figures(store.database, chosen)

    assert selected_runs(store.database, chosen) == [report.run for report in reports]
    listed = [run for page in (1, 2, 3, 4) for run in page_of_runs(store.database, chosen, page, 3).runs]
    assert [(run.run, run.labels) for run in listed] == [(report.run, report.labels) for report in reports[::-1]]
    assert got.right_first_time == rate(len(right), len(judged))
    assert got.outcomes["interrupted"] == len(reports) - len(finished)
    assert got.outcomes["inconclusive"] == len(finished) - len(judged)

    width = {"hour": 13, "day": 10}[got.unit]
    of, count = (Counter(local(each, chosen.zone).isoformat()[:width] for each in some) for some in (judged, right))
    assert [(each.start[:width], each.right_first_time) for each in got.trend] == [
        (period, rate(count[period], of[period])) for period in sorted(of)
    ]

    durations = {name: [each.duration for each in finished if each.procedure == name] for name in (KIT.name, HOSTILE)}
    assert {each.procedure: (each.runs, each.median) for each in got.cycle_times} == {
        name: (len(times), np.median(times)) for name, times in durations.items() if times
    }

    missed = Counter(
        (report.procedure, step)
        for report in judged
        for step in {each.step for each in mistakes(store, report) if each.kind in ("deletion", "substitution")}
    )
    assert {(each.procedure, each.step): each.missed for each in got.most_missed} == {
        key: rate(times, sum(report.procedure == key[0] for report in judged)) for key, times in missed.items()
    }
    assert [each.missed.count for each in got.most_missed] == sorted(missed.values(), reverse=True)

    reviews = {report.run: review_of(store, report.run) for report in reports}
    said = [
        each.decision for review in reviews.values() for each in review.decisions.values() if each.finding in FINDINGS
    ]
    assert got.false_alarms == rate(said.count("dismissed"), len(said))
    assert got.unreviewed == sum(not reviews[report.run].of(each) for report in reports for each in report.findings)


@pytest.fixture(scope="module")
def empty(tmp_path_factory):
    Store(path := tmp_path_factory.mktemp("empty") / "runs.db").close()
    return path


@settings(max_examples=30)
@given(st.lists(st.tuples(runs, changes), min_size=3, max_size=10), st.lists(selections, min_size=4, max_size=4))
def test_the_figures_are_those_of_a_plain_reckoning(tmp_path_factory, empty, history, chosen):
    with Store(shutil.copy(empty, tmp_path_factory.mktemp("history"))) as store, store.database.transaction():
        for fields, its_changes in history:
            run = record(store, **fields)
            for how in its_changes:
                change(store, run, how)
        for selection in Selection(), *chosen:
            check(store, selection)


def test_a_database_of_an_earlier_release_gets_its_summary(tmp_path):
    with mock.patch.object(migrations, "MIGRATIONS", migrations.MIGRATIONS[:2]), Store(tmp_path / "old.db") as store:
        store.database.execute("CREATE TEMP TABLE whole_models (hash, content)")
        record(store, labels={"who": "Al", "serial": "1"})
        second = record(store, findings=["deletion:left"], labels={"who": "Al", "serial": "2"})
        change(store, second, ["deletion:right"])
        label_run(store, second, {"who": "Bo", "serial": ""})
        record(store, status="interrupted")
    with Store(tmp_path / "old.db") as store:
        assert [each.step for each in figures(store.database, Selection()).most_missed] == ["right"]
        for selection in Selection(), Selection(label="serial"), Selection(value="Al"), Selection(value="Bo"):
            check(store, selection)


def test_a_corrected_mistake_counts_until_it_is_dismissed(store):
    run = record(store, findings=[found("wrong_execution:close", corrected=True)])
    shares = []
    for decision in "accepted", "dismissed", "withdrawn":
        decide(store, run, "wrong_execution:close", decision)
        got = figures(store.database, Selection())
        shares.append((got.right_first_time.share, got.false_alarms.share))
    assert shares == [(0, 0), (1, 1), (0, None)]


def test_a_run_under_way_is_pending_until_its_process_dies(store):
    begin(store)
    assert figures(store.database, Selection()).outcomes["pending"] == 1
    (lock,) = store.path.parent.glob("*-run-*")
    lock.unlink()
    assert [run.outcome for run in page_of_runs(store.database, Selection()).runs] == ["interrupted"]


def test_a_forgotten_run_leaves_nothing(store):
    forget(store, record(store, findings=["deletion:left"], labels={"who": "Bo"}))
    assert figures(store.database, Selection()).runs == 0
    assert not any(vars(choices(store.database, "who")).values())


def test_the_farthest_days_can_be_asked_for(store):
    run = record(store)
    assert selected_runs(store.database, Selection(since=date.min, until=date.max, zone="Asia/Tokyo")) == [run]


def test_history_reads_no_table_that_grows_with_a_runs_contents(store):
    """Its cost must be that of one short row a run."""
    for _ in range(3):
        record(store, findings=["deletion:left"], labels={"who": "Bo"})
    with mock.patch.object(store.database, "rows", wraps=store.database.rows) as rows:
        for selection in Selection(), Selection(label="who", value="Bo", station="bench", since=date.min):
            figures(store.database, selection), page_of_runs(store.database, selection)
    plans = [store.database.rows(f"EXPLAIN QUERY PLAN {call.args[0]}", *call.args[1:]) for call in rows.call_args_list]
    read = {word for plan in plans for row in plan for word in row["detail"].split()}
    assert "summaries" in read
    assert not read & {"reports", "segments", "findings", "labels", "reviews", "evidence"}
