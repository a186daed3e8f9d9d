from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stepwatch.protocols.errors import StorageError
from stepwatch.protocols.report import Finding, Segment
from stepwatch.storage import Store, reports

words = st.text(max_size=8) | st.sampled_from(["010", "1e3", '["a"]', "'); DROP TABLE runs; --"])
seconds = st.floats(0, 1e6)
segments = st.lists(st.builds(Segment, st.none() | words, seconds, seconds), max_size=3)
finding = st.builds(
    Finding,
    **dict.fromkeys(["id", "explanation"], words),
    **dict.fromkeys(["start", "end", "confidence"], seconds),
    related=st.lists(words, max_size=2),
    corrected=st.booleans(),
)
findings = st.lists(finding, max_size=3)


@settings(max_examples=25)
@given(segments=segments, findings=findings, unsure=findings, notes=st.lists(words), reason=st.none() | words)
def test_a_report_comes_back_the_same(tmp_path_factory, sample, segments, findings, unsure, notes, reason):
    report = sample.report(segments=segments, findings=findings, unsure=unsure, notes=notes, reason=reason)
    with Store(tmp_path_factory.mktemp("reports") / "runs.db") as store:
        sample.begin(store)
        assert store.save_report(report) == store.report("r1") == replace(report, revision=1)


def test_revisions(store, sample, sql):
    sample.begin(store)
    store.end_run("r1", status="finished", duration=5, dropped_frames=1)
    bare = store.report("r1")
    assert (bare.revision, bare.status, bare.verdict, bare.notes) == (0, "finished", "inconclusive", ["first"])
    assert "stepwatch debrief r1" in bare.reason
    first = store.save_report(sample.report())
    second = store.save_report(sample.report(verdict="conforms", findings=[]))
    assert (store.report("r1", 1), store.report("r1"), second.revision) == (first, second, 2)
    assert sql("SELECT * FROM latest_findings") == []
    assert sql("SELECT revision FROM latest_segments") == [(2,), (2,)]
    with pytest.raises(StorageError, match="no revision 3; its latest is 2"):
        store.report("r1", 3)


def test_a_report_is_stored_whole_or_not_at_all(store, sample, sql):
    sample.begin(store)
    with pytest.raises(StorageError):
        store.save_report(sample.report(unsure=[sample.finding(keyframe=404)]))
    assert sql("SELECT run FROM reports UNION ALL SELECT run FROM segments") == []


def test_simultaneous_debriefs_get_their_own_revisions(store, sample, path):
    sample.begin(store)

    def debrief(_):
        with Store(path, create=False) as own:
            return own.save_report(sample.report()).revision

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(debrief, range(12))) == list(range(1, 13))


def test_every_run_is_listed_once_across_pages(store, sample, monkeypatch):
    monkeypatch.setattr(reports, "PAGE_RUNS", 2)
    for revisions, run in enumerate("edcba"):
        sample.begin(store, run)
        for _ in range(revisions):
            store.save_report(sample.report(run))
    assert [(report.revision, report.run) for report in store.reports()] == list(enumerate("edcba"))
