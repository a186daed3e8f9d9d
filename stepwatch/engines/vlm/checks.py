"""Yes-or-no questions about how a step was left, and how far their answers can be believed."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from stepwatch.engines.arrays import Floats
from stepwatch.engines.vlm.consistency import consistency
from stepwatch.engines.vlm.debias import centred_logs
from stepwatch.engines.vlm.disturbing import covered, dimmed
from stepwatch.engines.vlm.interface import Choice, Vlm, quote
from stepwatch.protocols.procedure import Step

WORDINGS = "Question: {}\nGive a very brief answer.", "{} Answer yes or no."
# A small model's yes rises and falls with the picture, whatever it is asked. These show by how much.
CONTROLS = "Is the giraffe in the boat?", "Is the tent folded?", "Is the wug on the florp?"
_OPPOSITES = {"open": "closed", "in": "outside", "on": "off", "empty": "full", "up": "down", "lit": "unlit"}
OPPOSITES = {**_OPPOSITES, **{b: a for a, b in _OPPOSITES.items()}, "shut": "open", "inside": "outside"}

FEWEST_PICTURES = 2  # on each side
LEAST_MARGIN = 0.8  # nats between the two sides, with four pictures on each; with fewer, more
OVER_CONTROLS = 2.0  # times the largest swing of a control
LEAST_CONSISTENCY = 0.8
LEAST_SPREAD = 0.2  # as a share of the swing: a few pictures, some moments apart, understate how runs differ
TAILS = 5  # degrees of freedom of Student's t
UNTRIED, UNCONFIRMED, MOST = 0.75, 0.85, 0.97  # ceilings on the chance of no


@dataclass(frozen=True)
class CheckTrial:
    question: str
    usable: bool
    reason: str
    done: float = 0.0  # the mean log-odds of yes after the step
    not_done: float = 0.0
    spread: float = 0.0
    disturbed: float = 0.0  # the lowest log-odds after the step, with the light dimmed or the work covered
    consistency: float = 0.0


def question_for(step: Step) -> str | None:
    """A question to which yes means that the step was done right. None where the step leaves nothing to see."""
    if step.check or not step.visible:
        return step.check or None
    from stepwatch.engines.vlm.questions import end_state_question

    return end_state_question(step.text)


def ask_check(vlm: Vlm, picture: np.ndarray, question: str) -> float:
    """The log-odds of yes, over the wordings. A trial measures the model's bias, and `chance_of_no` removes it."""
    return float(_ask(vlm, [picture], [question]).mean())


def try_check(vlm: Vlm, question: str, done: Sequence[np.ndarray], not_done: Sequence[np.ndarray]) -> CheckTrial:
    """Passes a question only if it, and not just any question, tells the pictures after a step from those before."""
    fewest, pictures = min(len(done), len(not_done)), [*done, *not_done]
    if fewest < FEWEST_PICTURES:
        return CheckTrial(question, False, "there are too few pictures to try it on")
    asked = _ask(vlm, pictures, [question])[:, 0]
    yes, no = np.split(asked.mean(axis=1), [len(done)])
    swing = float(yes.mean() - no.mean())
    spread = max(float(np.std([*(yes - yes.mean()), *(no - no.mean())], ddof=2)), LEAST_SPREAD * swing)
    trial = CheckTrial(question, False, "", float(yes.mean()), float(no.mean()), spread, 0.0, consistency(*asked.T))
    if yes.min() - no.max() < LEAST_MARGIN * 2 / np.sqrt(fewest):
        backwards = no.min() - yes.max() > LEAST_MARGIN
        how = "yes before the step and no after it" if backwards else "much the same before and after the step"
        return replace(trial, reason=f"the model answers {how}")
    if trial.consistency < LEAST_CONSISTENCY:
        return replace(trial, reason="the model changes its answer when the question is worded another way")

    others = _ask(vlm, pictures, [*CONTROLS, *filter(None, [opposite_of(question)])]).mean(axis=2)
    swings = others[: len(done)].mean(axis=0) - others[len(done) :].mean(axis=0)
    controls, opposite = np.split(swings, [len(CONTROLS)])
    if swing < OVER_CONTROLS * controls.max():
        return replace(trial, reason="the model's answers to unrelated questions change nearly as much")
    agreement = trial.consistency * float(np.clip(1 - opposite / swing, 0, 1).prod())
    if agreement < 0.5:
        return replace(trial, consistency=agreement, reason="the model answers its opposite in the same way")

    spoiled = _ask(vlm, [dimmed(done[-1]), covered(done[-1], not_done[-1])], [question]).mean(axis=(1, 2))
    trial = replace(trial, usable=True, disturbed=float(min(*spoiled, *yes)), consistency=agreement)
    reason = f"the model told all {len(pictures)} pictures apart"
    if chance_of_no(trial, [trial.not_done] * 2) <= UNCONFIRMED:
        reason += ", but a no can only raise a doubt, since a hand or dim light could cause one"
    return replace(trial, reason=reason)


def chance_of_no(trial: CheckTrial | None, log_odds: Sequence[float]) -> float:
    """That the step was not done right, from pictures of its end. One picture that shows it done is enough.

    It passes UNCONFIRMED only where two pictures both read lower than a hand or dim light made them in the trial.
    """
    if not len(log_odds) or not np.isfinite(log_odds).all() or (trial and not trial.usable):
        return 0.0
    best = max(log_odds)
    if trial is None:
        return UNTRIED * float(1 - np.tanh(best / 2)) / 2
    reading = np.clip(best, trial.not_done, trial.done)
    misfit_done, misfit_not_done = np.log1p(((reading - [trial.done, trial.not_done]) / trial.spread) ** 2 / TAILS)
    chance = 1 / (1 + np.exp(trial.consistency * (TAILS + 1) / 2 * (misfit_not_done - misfit_done)))
    # Far below anything in the trial is another scene, or a blocked view.
    strange = best < trial.not_done - (trial.done - trial.not_done)
    confirmed = len(log_odds) > 1 and best < trial.disturbed - trial.spread and not strange
    return float(min(chance, MOST if confirmed else UNCONFIRMED))


def only_doubting(trial: CheckTrial) -> CheckTrial:
    """No answer is then low enough to be confirmed, so a no raises a doubt and makes no finding."""
    return replace(trial, disturbed=-np.inf)


def opposite_of(question: str) -> str | None:
    """The question with its one word of state or place turned round. None where it has none, or several."""
    words = re.split(r"(\w+)", question)
    turning = [index for index, word in enumerate(words) if word in OPPOSITES]
    if len(turning) != 1:
        return None
    words[turning[0]] = OPPOSITES[words[turning[0]]]
    return "".join(words)


def _ask(vlm: Vlm, pictures: Sequence[np.ndarray], questions: Sequence[str]) -> Floats:
    """[pictures, questions, wordings] log-odds of yes."""
    choices = [Choice(wording.format(quote(question))) for question in questions for wording in WORDINGS]
    answers = np.array([vlm.choose([picture], choices) for picture in pictures])
    return 2 * centred_logs(answers)[..., 0].reshape(len(pictures), len(questions), len(WORDINGS))
