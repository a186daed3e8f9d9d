from itertools import pairwise

import numpy as np
import pytest

from stepwatch.engines.rehearsal import cuts as cut
from stepwatch.engines.rehearsal.splicing import span_of, splice
from stepwatch.protocols.procedure import Step
from stepwatch.protocols.report import Segment


def random_take(random):
    starts = np.sort(random.uniform(0, 50, 6))
    segments = [Segment(f"s{n}", start, start + random.uniform(1, 15)) for n, start in enumerate(starts)]
    return segments, cut.pieces_of(0, segments, 0, 60)


@pytest.mark.parametrize("seed", range(20))
def test_the_pieces_cover_the_recording_and_the_later_step_has_an_overlap(seed):
    segments, pieces = random_take(np.random.default_rng(seed))
    assert (pieces[0].start, pieces[-1].end) == (0, 60)
    assert all(one.end == other.start for one, other in pairwise(pieces))
    for piece in pieces:
        middle = (piece.start + piece.end) / 2
        assert piece.step == next((s.step for s in reversed(segments) if s.start <= middle < s.end), None)


@pytest.mark.parametrize("seed", range(20))
def test_a_moved_step_keeps_its_frames_and_time_still_rises(seed):
    random = np.random.default_rng(seed)
    _, pieces = random_take(random)
    times = np.sort(random.uniform(0, 60, 300))
    first, *_, last = cut.steps_of(pieces)
    moved = cut.put_before(cut.without(pieces, last), first, cut.footage_of(pieces, last))
    joined = splice(moved, times, times[:, None])
    assert cut.steps_of(moved)[0] == last
    assert (np.diff(joined.times) > 0).all()
    assert len(set(joined.frames)) == len(joined.frames)
    assert sorted(p for p in moved if p.step) == sorted(p for p in pieces if p.step)


def test_a_repeat_shares_no_frame_with_the_first_doing_but_looks_like_it():
    random = np.random.default_rng(0)
    times, vectors = np.arange(40) / 4, 5 + random.normal(size=(40, 16))
    footage = cut.pieces_of(0, [Segment("a", 0, 10)], *span_of(times))[1:]
    second = splice(cut.again(footage, Step(id="a", text="A"), random), times, vectors).vectors
    assert len(second) != len(vectors)
    assert np.linalg.norm(second[:, None] - vectors, axis=-1).min() > 1
    assert second.mean() == pytest.approx(vectors.mean(), abs=0.1)
    assert second.std() == pytest.approx(vectors.std(), rel=0.2)


@pytest.mark.parametrize("seed", range(10))
def test_a_repeat_keeps_the_time_limits(seed):
    step = Step(id="a", text="A", min_seconds=4.9, max_seconds=7)
    (piece,) = cut.again([cut.Piece(0, 0, 5, "a")], step, np.random.default_rng(seed))
    assert 5 < piece.seconds <= 7


def test_getting_ready_for_a_step_goes_with_it():
    pieces = cut.pieces_of(0, [Segment("a", 1, 2), Segment("b", 5, 6), Segment("c", 7, 8)], 0, 9)
    assert [(piece.start, piece.end) for piece in cut.without(pieces, "b")] == [(0, 1), (1, 2), (6, 7), (7, 8), (8, 9)]
