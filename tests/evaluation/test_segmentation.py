from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepwatch.protocols.report import Segment
from stepwatch.tools.evaluation.measures.segmentation import confusion, edit_score, segmentation_figures
from stepwatch.tools.evaluation.outcome import steps_at

timelines = st.text("abcd-", min_size=12, max_size=12).filter(lambda letters: letters.strip("-"))
words = st.text("abc", max_size=8)


@pytest.mark.parametrize(
    ("found", "true", "score"),
    [("kitten", "sitting", 4 / 7), ("flaw", "lawn", 0.5), ("ab", "ba", 0), ("", "abc", 0), ("", "", 1)],
)
def test_edit_score(found, true, score):
    assert edit_score(found, true) == pytest.approx(score)


@given(words, words, words)
def test_edit_score_rests_on_a_distance(a, b, c):
    def distance(one, other):
        return round((1 - edit_score(one, other)) * max(len(one), len(other)))

    assert distance(a, b) == distance(b, a) >= abs(len(a) - len(b))
    assert (distance(a, b) == 0) == (a == b)
    assert distance(a, c) <= distance(a, b) + distance(b, c)


def test_of_overlapping_steps_the_later_counts():
    segments = [Segment("a", 0, 5), Segment("b", 1, 3)]
    assert steps_at(segments, np.arange(6.0)) == ["a", "b", "b", "a", "a", None]


def test_seconds_end_with_the_labels_and_frames_with_the_recording(outcome):
    figures = segmentation_figures([outcome("aabb----", final="aaab--bb", live="-aab----")])
    assert (figures["live"], figures["final"], figures["frame_accuracy"]) == (2 / 4, 3 / 4, 5 / 8)


def test_a_belief_does_not_count_before_it_is_published(outcome):
    late = replace(outcome("aaaa"), times=np.arange(2.0, 6.0))
    assert segmentation_figures([late])["live"] == 0.5


def test_f1_needs_the_overlap(outcome):
    figures = segmentation_figures([outcome("aaaaabbbbbcccc", final="a----bb---cc--")])  # 20%, 40% and 50%
    assert [figures[f"f1@{k}"] for k in (10, 25, 50)] == pytest.approx([1, 2 / 3, 1 / 3])


def test_a_step_cut_in_two_is_matched_once(outcome):
    figures = segmentation_figures([outcome("aaaaaaa", final="aaa-aaa")])
    assert (figures["f1@10"], figures["edit"], figures["sequence_accuracy"]) == (2 / 3, 0.5, 1)


def test_a_segment_goes_to_the_step_with_most_of_its_frames(outcome):
    assert segmentation_figures([outcome("aaabbbcccdd", final="a--bcc---cd")])["sequence_accuracy"] == 1 / 4


def test_a_run_with_no_step_times_has_no_such_figures(outcome):
    assert set(segmentation_figures([outcome("----", final="aabb")]).values()) == {None}


def test_confusion_has_the_labels_as_rows(outcome):
    assert confusion([outcome("aaab-", final="abbb-")], ["a", "b", None]).tolist() == [[1, 2, 0], [0, 1, 0], [0, 0, 1]]


@given(timelines, timelines)
def test_figures_are_shares_and_perfect_for_the_truth(outcome, truth, final):
    assert set(segmentation_figures([outcome(truth)]).values()) == {1}
    figures = segmentation_figures([outcome(truth, final)])
    assert all(0 <= value <= 1 for value in figures.values())
    assert figures["f1@10"] >= figures["f1@25"] >= figures["f1@50"]
