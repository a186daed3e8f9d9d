from itertools import product
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepwatch.tools.evaluation.measures.confidence import calibration, calibration_error, tradeoffs
from stepwatch.tools.evaluation.measures.detection import ALL_KINDS, auc, detection_figures
from stepwatch.tools.evaluation.measures.timeliness import timeliness_figures
from stepwatch.tools.evaluation.outcome import LiveChange
from stepwatch.tools.evaluation.summary import figures_of, summarise

SKIP_B = [("b", "deletion")]
confidences = st.integers(0, 20).map(lambda n: n / 20)
flags = st.tuples(st.sampled_from("abcd"), st.sampled_from(ALL_KINDS))


def test_steps_and_kinds_are_pooled_over_runs(outcome, finding):
    faulty = outcome(
        mistakes=[("a", "deletion"), ("b", "insertion"), ("c", "wrong_execution"), ("d", "deletion")],
        findings=[finding("deletion", "a"), finding("deletion", "b")],
    )
    accused = outcome(findings=[finding("transposition", "c", related="ab")])
    expected = {"recall": 2 / 3, "precision": 2 / 5, "skip_f1": 2 / 4, "any_f1": 4 / 9, "typed_f1": 2 / 9}
    expected |= {"false": 3 / 2, "false_findings": 1 / 2, "clean": 1 / 2, "exact": 1 / 3, "wrong": 1}
    figures = figures_of([faulty, accused, outcome()])
    assert {name: figures[name] for name in expected} == pytest.approx(expected)


def test_only_conforms_passes_a_skip(outcome):
    figures = figures_of([outcome(mistakes=SKIP_B), outcome(mistakes=SKIP_B, verdict="inconclusive"), outcome()])
    assert (figures["passed"], figures["inconclusive"]) == (1 / 2, 1 / 3)


def test_a_figure_with_nothing_to_count_is_left_out(outcome):
    assert not {"recall", "precision", "step_auc", "passed", "warned", "delay_median"} & figures_of([outcome()]).keys()


def test_a_finding_with_no_step_belongs_to_the_segment_where_it_begins(outcome, finding):
    def exact(start):
        findings = [finding("insertion", None, start=start)]
        return figures_of([outcome("aa??bb", mistakes=[("@1", "insertion")], findings=findings)])["exact"]

    assert [exact(start) for start in (1.5, 1.995, 3.0, 4.0)] == [0, 1, 1, 0]


@given(st.lists(confidences, min_size=1), st.lists(confidences, min_size=1))
def test_auc_is_the_share_of_pairs_in_the_right_order(faulty, sound):
    assert auc(faulty, sound) == pytest.approx(fmean((a > b) + (a == b) / 2 for a, b in product(faulty, sound)))


def test_a_step_scores_its_highest_confidence(outcome, finding):
    run = outcome(
        mistakes=[("a", "deletion"), ("b", "deletion")],
        findings=[finding("deletion", "a", 0.8)],
        unsure=[finding("insertion", "a", 0.1), finding("deletion", "b", 0.35), finding("deletion", "c", 0.4)],
    )
    assert detection_figures([run])["step_auc"] == 0.75


def test_eda_judges_each_segment_by_most_of_its_frames(outcome, finding):
    run = outcome(
        "aaabbb???cccddd",
        final="aabbbb???cccddd",
        mistakes=[("b", "wrong_execution"), ("@2", "insertion"), ("c", "wrong_execution")],
        findings=[
            finding("wrong_execution", "b"),
            finding("insertion", None, start=6, end=8),
            finding("deletion", "d"),
        ],
    )
    assert detection_figures([run])["eda"] == 4 / 5


def test_the_control_flags_every_step(outcome):
    control = summarise([outcome(mistakes=[("a", "insertion"), ("b", "wrong_execution")]), outcome()]).control
    expected = {"recall": 1, "precision": 1 / 8, "any_f1": 0.4, "false": 4, "clean": 0, "step_auc": 0.5, "eda": 1 / 4}
    assert {name: control[name] for name in expected} == pytest.approx(expected)
    assert "final" not in control


def test_delay_runs_from_the_first_step_that_needs_the_skipped_one(outcome, finding):
    def warned_at(*times):
        changes = [LiveChange(t, "raised", finding("deletion", "b")) for t in times]
        return outcome("aaa-dddd-cccccccc", mistakes=SKIP_B, changes=changes)

    figures = timeliness_figures([warned_at(5), warned_at(6), warned_at(16), warned_at()])
    assert figures == {"warned": 0.75, "delay_median": 2, "delay_p90": 10, "false_warnings": None}


@pytest.mark.parametrize(
    ("states", "delay"),
    [
        ({1: "raised", 2: "withdrawn"}, None),
        ({1: "raised", 2: "withdrawn", 7: "raised"}, 3),
        ({3: "raised"}, -1),
        ({5: "raised", 6: "withdrawn", 7: "raised"}, 1),
    ],
)
def test_a_warning_counts_unless_taken_back_before_the_skip_shows(outcome, finding, states, delay):
    changes = [LiveChange(t, state, finding("deletion", "b")) for t, state in states.items()]
    figures = timeliness_figures([outcome("aaaaccccdd", mistakes=SKIP_B, changes=changes)])
    assert (figures["warned"], figures["delay_median"]) == (delay is not None, delay)


def test_other_warnings_do_not_count_for_a_skip(outcome, finding):
    changes = [LiveChange(1, "raised", finding("deletion", "c")), LiveChange(2, "raised", finding("insertion", "b"))]
    assert timeliness_figures([outcome("acd", mistakes=SKIP_B, changes=changes)])["warned"] == 0


def test_a_withdrawn_warning_was_still_a_false_one(outcome, finding):
    changes = [LiveChange(t, state, finding("deletion", "b")) for t, state in enumerate(["raised", "withdrawn"])]
    assert timeliness_figures([outcome(changes=changes), outcome()])["false_warnings"] == 0.5


def test_calibration_counts_suspicions_but_not_blind_spots(outcome, finding):
    blind_spot = finding("deletion", "d", 0.45, explanation='"Do d" was not verified: no demonstration showed it.')
    run = outcome(
        mistakes=[("a", "deletion"), ("b", "deletion")],
        findings=[finding("deletion", "a", 1.0), finding("insertion", "b", 0.9)],
        unsure=[finding("deletion", "c", 0.3), blind_spot],
    )
    bins = calibration([run])
    assert bins == [(0.3, 0.4, 1, 0.3, 0), (0.9, 1, 2, 0.95, 0.5)]
    assert calibration_error(bins) == pytest.approx((0.3 + 2 * 0.45) / 3)


def test_a_lower_threshold_buys_recall_with_false_findings(outcome, finding):
    faulty = outcome(
        mistakes=[("a", "deletion"), ("b", "deletion")],
        findings=[finding("deletion", "a", 0.9)],
        unsure=[finding("deletion", "b", 0.3)],
    )
    correct = outcome(unsure=[finding("deletion", "c", 0.5)])
    assert tradeoffs([faulty, correct]) == [(0.9, 0.5, 0), (0.5, 0.5, 1), (0.3, 1, 1)]


@given(st.sets(flags, min_size=1))
def test_findings_that_repeat_the_labels_are_perfect(outcome, finding, mistakes):
    figures = figures_of([outcome(mistakes=mistakes, findings=[finding(kind, step) for step, kind in mistakes])])
    assert [figures[name] for name in ("any_f1", "typed_f1", "exact", "eda", "wrong")] == [1, 1, 1, 1, 0]


@given(st.dictionaries(flags, confidences, min_size=1))
def test_the_curve_rises_to_the_reported_figures(outcome, finding, entries):
    findings = [finding(kind, step, confidence) for (step, kind), confidence in entries.items()]
    summary = summarise([outcome(mistakes=SKIP_B, findings=findings), outcome(findings=findings)])
    _, recalls, falses = map(list, zip(*summary.thresholds, strict=True))
    assert (recalls, falses) == (sorted(recalls), sorted(falses))
    assert (recalls[-1], falses[-1]) == (summary.figures["recall"], summary.figures["false"])
    assert sum(row.entries for row in summary.calibration) == 2 * len(findings)
