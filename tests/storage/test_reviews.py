import os
from itertools import count, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepwatch.pipelines.reviewing import decide, mend, reviewed_segments
from stepwatch.protocols.errors import NotFoundError, StorageError
from stepwatch.protocols.procedure import Procedure, Step
from stepwatch.protocols.report import Segment
from stepwatch.storage import Store
from stepwatch.storage.footage import add_source_file, identify, opened_footage
from stepwatch.storage.retention import forget
from stepwatch.storage.reviews import decisions_on_record, review_of
from tests.web.debriefs import SEGMENTS, add_run, begin, finding, report

FILLED = [SEGMENTS[0], Segment("fill", 11.0, 19.0), SEGMENTS[1]]
IDS = "deletion:fill", "insertion:@3", "transposition:shut"
NUMBERS = count()


@pytest.fixture(scope="module")
def shared_store(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("reviews") / "runs.db") as store:
        yield store


@given(st.lists(st.tuples(st.sampled_from(IDS), st.sampled_from(["accepted", "dismissed", "withdrawn"])), max_size=8))
def test_the_last_word_stands_and_the_report_never_changes(shared_store, said):
    store, run = shared_store, f"r{next(NUMBERS)}"
    original = add_run(store, run, findings=[finding(IDS[0]), finding(IDS[1])], unsure=[finding(IDS[2])])
    standing, changes = dict.fromkeys(IDS, "withdrawn"), []
    for id, decision in said:
        decide(store, run, id, decision)
        changes += [(id, decision)] * (standing[id] != decision)
        standing[id] = decision
    review = review_of(store, run)
    assert {id: review.of(finding(id)) or "withdrawn" for id in IDS} == standing
    assert [(made.finding, made.decision) for made in decisions_on_record(store, run)] == changes
    cleared = standing[IDS[0]] == standing[IDS[1]] == "dismissed"
    assert review.outcome(original) == ("upheld" if "accepted" in standing.values() else "cleared" if cleared else None)
    assert store.report(run) == original


def test_a_decision_follows_its_id_into_a_new_revision(store):
    add_run(store)
    decide(store, "r1", "deletion:fill", "dismissed", by="Lead")
    assert review_of(store, "r1").outcome(store.save_report(report())) == "cleared"
    third = store.save_report(report(findings=[finding(), finding("insertion:@3")]))
    assert review_of(store, "r1").outcome(third) is None
    with pytest.raises(NotFoundError, match="revision 2 of run 'r1' has no finding 'insertion:@3'"):
        decide(store, "r1", "insertion:@3", "accepted", revision=2)


def test_nothing_is_reviewed_before_its_debrief(store):
    begin(store)
    with pytest.raises(StorageError, match="still under way"):
        mend(store, "r1", SEGMENTS)


@given(
    st.lists(
        st.builds(Segment, st.sampled_from(["open", "fill", "lost", None]), *[st.floats(-1, 31) | st.floats()] * 2),
        max_size=3,
    )
)
def test_mended_segments_are_sound_or_refused_whole(shared_store, segments):
    add_run(shared_store, run := f"r{next(NUMBERS)}")
    steps = sorted((each for each in segments if each.step), key=lambda each: each.start)
    sound = all(each.step != "lost" and 0 <= each.start < each.end <= 30.1 and each.start <= 30 for each in segments)
    if sound and all(first.end <= second.start for first, second in pairwise(steps)):
        mend(shared_store, run, segments)
        assert review_of(shared_store, run).mending.segments == sorted(
            segments, key=lambda each: (each.start, each.end)
        )
    else:
        with pytest.raises(StorageError):
            mend(shared_store, run, segments)
        assert review_of(shared_store, run).mending is None


def test_the_overlaps_of_a_text_trace_can_be_saved_as_they_are(store):
    lines = [Segment("open", 0.0, 5.0), Segment("fill", 0.0, 5.0), Segment("shut", 6.0, 6.0)]
    add_run(store, segments=lines)
    mend(store, "r1", lines)
    assert review_of(store, "r1").mending.segments == lines
    mend(store, "r1", None)
    assert review_of(store, "r1").mending is None


@pytest.mark.parametrize(
    ("changes", "decision", "mended", "expected"),
    [
        ({}, None, None, "accept or dismiss the finding first"),
        ({}, "accepted", None, SEGMENTS),
        ({}, "accepted", FILLED, "was not done, but it has a time"),
        ({}, "dismissed", None, "was done, but it has no time"),
        ({}, "dismissed", FILLED, FILLED),
        ({"findings": [], "unsure": [finding()]}, None, None, "was not seen"),
        ({"findings": [], "verdict": "inconclusive"}, None, None, "inconclusive"),
        ({"findings": [], "verdict": "inconclusive"}, None, SEGMENTS, SEGMENTS),
        ({"findings": []}, None, [], "no step has a time"),
        ({"findings": [finding("transposition:shut")]}, "dismissed", None, "check the step times"),
        ({"findings": [finding("transposition:shut")]}, "dismissed", SEGMENTS, SEGMENTS),
        ({"findings": [finding("wrong_execution:shut:check")]}, "accepted", None, "would learn that as right"),
        ({"findings": [finding("wrong_execution:shut:long")]}, "accepted", None, SEGMENTS),
        ({"findings": [finding("insertion:@12")]}, "accepted", [*SEGMENTS, Segment(None, 12, 14)], SEGMENTS),
    ],
)
def test_step_times_are_taught_only_where_the_review_bears_them_out(store, changes, decision, mended, expected):
    stored = add_run(store, **changes)
    if decision:
        decide(store, "r1", stored.findings[0].id, decision)
    if mended is not None:
        mend(store, "r1", mended)
    if isinstance(expected, str):
        with pytest.raises(StorageError, match=expected):
            reviewed_segments(store, "r1")
    else:
        assert reviewed_segments(store, "r1") == expected


def test_an_alternative_stands_in_for_a_dismissed_skip(store):
    steps = (Step(id="fill", text="Fill", one_of="way"), Step(id="pour", text="Pour", one_of="way"))
    add_run(store, procedure=Procedure("Pack", steps), segments=[])
    decide(store, "r1", "deletion:fill", "dismissed")
    mend(store, "r1", poured := [Segment("pour", 1, 2)])
    assert reviewed_segments(store, "r1") == poured


@pytest.fixture
def followed(store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (file := tmp_path / os.fsdecode(b"take \xff.mp4")).write_bytes(b"first" * 9999)
    add_run(store)
    add_source_file(store, "r1", identify(file.name), 12.5)
    monkeypatch.chdir("/")
    return file


def test_forget_takes_the_review_and_leaves_the_followed_file(store, sql, followed):
    decide(store, "r1", "deletion:fill", "dismissed")
    mend(store, "r1", FILLED)
    forget(store, "r1")
    assert [sql(f"SELECT * FROM {table}") for table in ("reviews", "mendings", "source_files")] == [[], [], []]
    assert followed.exists()


def test_a_followed_file_is_found_from_anywhere_and_held_while_it_is_read(store, followed):
    with opened_footage(store, "r1") as footage:
        followed.unlink()
        followed.write_bytes(b"other")
        assert (footage.opened.read_bytes()[:5], footage.start) == (b"first", 12.5)


@pytest.mark.parametrize("usurper", ["of the same size and date", "pipe", "folder", "none"])
def test_what_has_taken_its_name_is_never_opened_as_the_video(store, followed, usurper):
    was = followed.stat()
    followed.unlink()
    if usurper == "pipe":
        os.mkfifo(followed)
    elif usurper == "folder":
        followed.mkdir()
    elif usurper != "none":
        followed.write_bytes(b"other" * 9999)
        os.utime(followed, ns=(was.st_atime_ns, was.st_mtime_ns))
    why = "cannot be read now" if usurper == "none" else "changed or replaced"
    with pytest.raises(NotFoundError, match=why), opened_footage(store, "r1"):
        pass
