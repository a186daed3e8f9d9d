"""The findings for runs whose steps are plain to see."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepwatch.engines.chronofix.alignment import align, edit_distance
from stepwatch.engines.chronofix.settings import Settings
from tests.worlds import chain

ALIGNERS = ["difflib", "needleman-wunsch"]
sequences = st.lists(st.integers(0, 4), max_size=8).map(lambda steps: np.array(steps, np.int64))


@given(sequences, sequences, st.sampled_from(ALIGNERS))
def test_an_alignment_holds_both_sequences_whole_and_in_order(reference, run, aligner):
    columns = align(reference, run, Settings(aligner=aligner))
    assert [i for i, _ in columns if i is not None] == list(range(len(reference)))
    assert [j for _, j in columns if j is not None] == list(range(len(run)))


@given(sequences, sequences, st.sampled_from([0.7, 2, 3]), st.sampled_from([0.3, 1]))
def test_needleman_wunsch_finds_the_cheapest_alignment(reference, run, substitution, gap):
    @cache
    def cheapest(a, b):
        if not a or not b:
            return gap * len(a + b)
        paired = cheapest(a[1:], b[1:]) + substitution * (a[0] != b[0])
        return min(paired, gap + cheapest(a[1:], b), gap + cheapest(a, b[1:]))

    settings = Settings(aligner="needleman-wunsch", substitution_cost=substitution, gap_cost=gap)
    columns = align(reference, run, settings)
    cost = sum(gap if None in (i, j) else substitution * (reference[i] != run[j]) for i, j in columns)
    assert cost == pytest.approx(cheapest(tuple(reference), tuple(run)))
    assert cost == pytest.approx(edit_distance(reference, run, settings))


@pytest.mark.parametrize("aligner", ALIGNERS)
@pytest.mark.parametrize(
    ("run", "expected"),
    [
        ("abcde", {}),
        ("abde", {"deletion:c": []}),
        ("bcd", {"deletion:a": [], "deletion:e": []}),
        ("abcbde", {"insertion:b": []}),
        ("abbbcde", {"insertion:b": []}),
        ("abcae", {"substitution:d": ["a"]}),
        ("acbde", {"transposition:c": ["b"]}),
        ("adbce", {"transposition:d": ["b", "c"]}),
        ("acdbe", {"transposition:c": ["b"], "transposition:d": ["b"]}),
        ("bade", {"transposition:b": ["a"], "deletion:c": []}),
    ],
)
def test_the_four_edits(bench, aligner, run, expected):
    assert bench(chain(*"abcde")).teach(aligner=aligner, band=None).found(run) == expected


def test_a_conclusion_tells_when_and_what(bench):
    conclusion = bench(chain(*"abcd")).teach().judge("abd")
    [finding] = conclusion.findings
    assert conclusion.verdict == "deviated"
    assert [(s.step, s.start, s.end) for s in conclusion.segments] == [("a", 0, 8), ("b", 10, 18), ("d", 20, 28)]
    assert (finding.start, finding.end, finding.explanation) == (18, 20, '"Do c" was skipped.')
    assert conclusion.unsure == []  # the jump from b to d is that same mistake


@pytest.mark.parametrize(
    ("run", "expected"),
    [
        ("acee", {}),
        ("abdeee", {}),
        ("aee", {"deletion:c": ["d"]}),
        ("adcee", {"insertion:c": ["d"]}),
        ("ace", {"deletion:e:repeats": []}),
        ("aceeee", {"insertion:e": []}),
        ("acbee", {"transposition:c": ["b"]}),
    ],
)
def test_optional_steps_alternatives_and_repeats(bench, run, expected):
    steps = chain(*"abcde", b={"optional": True}, c={"one_of": "x"}, d={"one_of": "x"}, e={"repeat": [2, 3]})
    assert bench(steps).teach().found(run) == expected


@pytest.mark.parametrize("run", ["ace", "ade", "abde"])
def test_the_band_lets_a_run_pass_optional_steps_and_alternatives(bench, run):
    steps = chain(*"abcde", b={"optional": True}, c={"one_of": "x"}, d={"one_of": "x"})
    assert "".join(s.step for s in bench(steps).teach(emissions="cosine").judge(run).segments) == run


def test_the_band_outweighs_cosine_emissions_unless_it_is_off(bench):
    steps = bench(chain(*"abcde"))
    assert steps.teach(emissions="cosine", band=None).found("adbce") == {"transposition:d": ["b", "c"]}
    path = [steps.ids.index(s.step) for s in steps.teach(emissions="cosine").judge("adbce").segments]
    assert np.abs(np.diff(path)).max() == 1


def test_listed_orders_are_the_written_one_and_those_shown_put_right(bench):
    steps = bench(chain(*"abcd", c={"after": ["a"]}, d={"after": ["b", "c"]}))
    assert steps.teach().found("acbd") == {}
    assert steps.teach(orders="listed").found("acbd") == {"transposition:c": ["b"]}
    for shown in ("acbd", "acdb", "cbxd"):
        assert steps.teach(shown, orders="listed").found("acbd") == {}


def test_repeats_can_be_collapsed_to_the_last(bench):
    steps = bench(chain(*"abc")).teach(collapse_repeats=True)
    assert steps.found("ababc") == {}
    assert steps.found("abac") == {"transposition:b": ["a"]}


def test_steps_not_yet_reached_are_not_missing(bench):
    steps = bench(chain(*"abcde")).teach()
    conclusion = steps.judge("ab", finished=False)
    assert (conclusion.verdict, conclusion.findings) == ("inconclusive", [])
    assert '"Do c"' in conclusion.reason
    assert steps.found("ac", finished=False) == {"deletion:b": []}
    assert steps.found("aba", finished=False) == {"insertion:a": []}
    assert steps.judge("abcde", finished=False).verdict == "conforms"


@given(st.integers(0, 2**32 - 1), st.integers(2, 9), st.sampled_from(ALIGNERS))
def test_in_any_graph_the_findings_are_the_steps_left_out_and_the_prerequisites_overtaken(bench, seed, count, aligner):
    random = np.random.default_rng(seed)
    ids = [f"s{k}" for k in range(count)]
    steps = [{"id": s, "text": s, "after": [a for a in ids[:k] if random.random() < 0.3]} for k, s in enumerate(ids)]
    subject = bench([steps[k] for k in random.permutation(count)]).teach(aligner=aligner, band=None)
    run = random.permutation(ids)[: random.integers(1, count + 1)].tolist()

    expected = {f"deletion:{step}": set() for step in ids if step not in run}
    for place, step in enumerate(run):
        if overtaken := subject.procedure.prerequisites[step] & set(run[place:]):
            expected[f"transposition:{step}"] = overtaken
    assert {name: set(related) for name, related in subject.found(run).items()} == expected
