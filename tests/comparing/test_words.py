import numpy as np
import pytest

from stepwatch.engines.comparing.changes import change_in
from stepwatch.engines.comparing.words import ALIKE, NO_PICTURES, QUESTIONS, told_apart
from stepwatch.pipelines.comparing import compare_stored, words_from
from tests.comparing.records import SKIPPING, bench, pictured, record


class Teller:
    """It says whether a picture holds red. Unless it `sees`, it cannot afterwards tell which it said that of."""

    def __init__(self, *, sees=True):
        self.sees, self.prompts = sees, []

    def words(self, picture):
        return (
            "There is a red part." if (picture[..., 0] > 2.0 * picture[..., 1] + 40).mean() > 0.01 else "There is wood."
        )

    def write(self, pictures, prompt, **options):
        self.prompts.append(prompt)
        return self.words(*pictures)

    def choose(self, pictures, choices):
        chosen = [
            answers.index(self.words(*pictures)) if self.sees and "Yes" not in answers else 1 for _, answers in choices
        ]
        return [np.eye(2)[place] for place in chosen]


def words(store, vlm, *, part=True, findings=("deletion:right",), third=False):
    odd = pictured(store, record(store, SKIPPING, findings), part=part, light=0.9, seed=1)
    runs = [odd, pictured(store, record(store)), pictured(store, record(store), part=third, seed=2)]
    return runs, words_from(store, compare_stored(store, runs), vlm)


def test_a_difference_is_worded_at_the_first_picture_after_a_skipped_step(store):
    runs, told = words(store, vlm := Teller())
    (remark,) = told.remarks
    assert (remark.category, remark.step, remark.run, remark.other_run) == ("object", "close", *runs[:2])
    assert (remark.words, remark.other_words) == ("There is a red part.", "There is wood.")
    assert vlm.prompts == [QUESTIONS["object"].prompt] * 2


def test_words_that_the_model_cannot_match_to_their_pictures_are_dropped(store):
    _, told = words(store, Teller(sees=False))
    assert told.remarks == []
    assert "no words" in told.sentence


@pytest.mark.parametrize("case", [{"part": False}, {"findings": ()}, {"third": True}], ids=str)
def test_the_model_is_not_asked_unless_both_the_run_and_its_picture_stand_apart(store, case):
    _, told = words(store, vlm := Teller(), **case)
    assert (told.sentence, vlm.prompts) == (ALIKE, [])


def test_runs_without_keyframes_say_so(store):
    assert words_from(store, compare_stored(store, [record(store), record(store)]), Teller()).sentence == NO_PICTURES


def test_light_noise_and_a_nudge_are_no_change():
    assert change_in([bench(light=0.8, shift=3, seed=1), bench()]) is None
    assert change_in([np.zeros((1, 1, 3), np.uint8)] * 2) is None


def test_the_scene_is_asked_about_only_where_much_differs():
    narrow, wide = change_in([bench(part=True), bench()]), change_in([bench(part=True), 255 - bench()])
    assert (narrow.wide, wide.wide) == (False, True)
    assert narrow.pictures[0].size < bench().size / 4
    assert [name for name, *_ in told_apart(Teller(), narrow)] == ["object"]
    assert [name for name, *_ in told_apart(Teller(), wide)] == ["object", "place", "viewpoint"]
