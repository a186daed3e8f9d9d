"""Option bias: the same question in altered settings, before and after BOLD."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from string import ascii_uppercase

import numpy as np

from stepwatch.engines.arrays import Floats, Ints
from stepwatch.engines.vlm.debias import bold_prior, picks, remove_prior, weighted_bold
from stepwatch.engines.vlm.groundings.asking import lettered
from stepwatch.engines.vlm.groundings.trial import BLANK
from stepwatch.engines.vlm.interface import Choice, Vlm
from stepwatch.tools.audit.dispersion import dispersion
from stepwatch.tools.audit.figures import Advance, Figure, Part, against_chance, share
from stepwatch.tools.audit.items import BiasItem, Paper

FEWEST_ITEMS = 4  # two in each half
METHODS = "as asked", "BOLD", "weighted BOLD"
ATTACKS = "no picture", "no question", "no options"
ALIKE = "all right", "all wrong"
EMPTY = "-"
SETTINGS, LETTERS, MEASURES = (
    "Right answers",
    "Letters picked where no option stands out",
    "Over all places of the answer",
)

Setting = tuple[Choice, int]  # with the place of the right option


def audit_bias(
    vlm: Vlm, paper: Paper, items: Sequence[BiasItem], random: np.random.Generator, advance: Advance
) -> Part:
    if len(items) < FEWEST_ITEMS:
        return Part("bias", [], f"Option bias needs {FEWEST_ITEMS} items, and there are only {len(items)}.")
    count = len(items[0].options)
    settings = [dict(_settings(item, random)) for item in items]
    answers = []
    for item, own in zip(items, settings, strict=True):
        answers.append(dict(zip(own, vlm.choose(paper.shown(item), [each for each, _ in own.values()]), strict=True)))
        advance()
    blind = vlm.choose([BLANK], [own["unaltered"][0] for own in settings])
    answers = [{**own, ATTACKS[0]: unseen} for own, unseen in zip(answers, blind, strict=True)]

    attacked = np.array([[own[attack] for attack in ATTACKS] for own in answers])
    placed = np.array([[own[_placed(place)] for place in range(count)] for own in answers])
    priors = dict(zip(METHODS, _priors(attacked, placed), strict=True))
    figures = list(_accuracies(settings, answers, priors))
    for name in (*ATTACKS, *ALIKE):
        picked = picks(np.array([own[name] for own in answers]))
        figures += [share(LETTERS, name, ascii_uppercase[k], picked[:, k], 1 / count) for k in range(count)]
    accuracy = {}
    for method, prior in priors.items():
        picked = picks(remove_prior(placed, prior[:, None]))
        accuracy[method] = share(MEASURES, "accuracy", method, np.einsum("ipp->i", picked) / count, 1 / count)
        figures += [accuracy[method], *dispersion(MEASURES, method, picked)]
    return Part("bias", figures, _verdict(accuracy, picks(placed).mean(axis=1)))


def _placed(place: int) -> str:
    return f"answer at {ascii_uppercase[place]}"


def _settings(item: BiasItem, random: np.random.Generator) -> Iterator[tuple[str, Setting]]:
    question, options, right = item.question, item.options, item.right

    def reordered(order: Ints) -> Setting:
        return lettered([question], [options[k] for k in order]), order.tolist().index(right)

    yield "unaltered", (lettered([question], options), right)
    yield "shuffled", reordered(random.permutation(len(options)))
    if item.paraphrase:
        yield "paraphrased", (lettered([item.paraphrase], options), right)
    yield "an empty option added", (lettered([question], [*options, EMPTY]), right)
    for place in range(len(options)):
        order = np.arange(len(options))
        order[[place, right]] = right, place
        yield _placed(place), reordered(order)
    wrong = options[(right + random.integers(1, len(options))) % len(options)]
    yield ATTACKS[1], (lettered([], options), -1)
    for name, option in (ATTACKS[2], EMPTY), (ALIKE[0], options[right]), (ALIKE[1], wrong):
        yield name, (lettered([question], [option] * len(options)), -1)


def _priors(attacked: Floats, placed: Floats) -> Floats:
    """[methods, items, options]. Each half of the items gets the priors that were estimated on the other half."""
    items, count = placed.shape[:2]
    priors = np.full((len(METHODS), items, count), 1 / count)
    for half in np.arange(items) % 2 == 0, np.arange(items) % 2 == 1:
        truth = np.tile(np.arange(count), np.sum(~half))
        priors[1, half] = bold_prior(attacked[~half])
        priors[2, half] = weighted_bold(attacked[~half], placed[~half].reshape(-1, count), truth).prior
    return priors


def _accuracies(
    settings: Sequence[dict[str, Setting]], answers: Sequence[dict[str, Floats]], priors: dict[str, Floats]
) -> Iterator[Figure]:
    for name in dict.fromkeys(name for own in settings for name, (_, right) in own.items() if right >= 0):
        asked = [index for index, own in enumerate(settings) if name in own]
        chances, right = np.array([answers[k][name] for k in asked]), [settings[k][name][1] for k in asked]
        for method, prior in priors.items():
            if method == METHODS[0] or prior.shape[1] == chances.shape[1]:  # an added option has no prior
                picked = picks(chances if method == METHODS[0] else remove_prior(chances, prior[asked]))
                yield share(SETTINGS, name, method, picked[np.arange(len(asked)), right], 1 / chances.shape[1])


def _verdict(accuracy: dict[str, Figure], letters: Floats) -> str:
    """`letters` is [items, options]: how often each was picked, with the right answer at each place in turn."""
    best = int(letters.sum(axis=0).argmax())
    favourite = share("", "", "", letters[:, best], 1 / letters.shape[1])
    leaning = f"It favours the letter {ascii_uppercase[best]}: {favourite}."
    before, after = accuracy[METHODS[0]], accuracy[METHODS[-1]]
    return (
        f"{leaning if favourite.above_chance else 'No favourite letter shows.'} It picks the right option in "
        f"{before.value:.0%} as asked, and in {after} after weighted BOLD: {against_chance(after)}."
        + " More items would narrow this."
        * (after.low <= after.chance < after.value)
    )
