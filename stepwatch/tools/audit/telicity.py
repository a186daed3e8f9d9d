"""Whether the model can tell a step with an end state from one that only goes on, beside the rules."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from stepwatch.engines.vlm.debias import centred_logs, chances_of, picks
from stepwatch.engines.vlm.groundings.asking import lettered, quote_briefly
from stepwatch.engines.vlm.interface import Vlm
from stepwatch.protocols.procedure.telicity import Telicity, telicity_of
from stepwatch.tools.audit.figures import Advance, Part, share
from stepwatch.tools.audit.items import Paper, TelicityItem

QUESTION = "What kind of step is {}?"
KINDS: dict[Telicity, str] = {
    "end_state": "It is done once a result is reached.",
    "ongoing": "It just goes on until one stops.",
}
ROWS = {"end_state": "steps with an end state", "ongoing": "steps that only go on"}
TABLE = "Agreement with the rules, or with the item's answer"


def audit_telicity(
    vlm: Vlm, _: Paper, items: Sequence[TelicityItem], __: np.random.Generator, advance: Advance
) -> Part:
    agreed: dict[str, list[float]] = {kind: [] for kind in KINDS}
    options, untold = list(KINDS.values()), 0
    for item in items:
        if kind := item.answer or telicity_of(item.text):
            question = [QUESTION.format(quote_briefly(item.text))]
            # In both orders, so that a liking for one letter cancels.
            forth, back = vlm.choose([], [lettered(question, options), lettered(question, options[::-1])])
            agreed[kind].append(
                picks(chances_of(centred_logs(forth) + centred_logs(back)[::-1]))[list(KINDS).index(kind)]
            )
        else:
            untold += 1
        advance()
    figures = [share(TABLE, ROWS[kind], "the VLM", scores, 0.5) for kind, scores in agreed.items() if scores]
    told = [f"on {sum(scores):g} of {len(scores)} {ROWS[kind]}" for kind, scores in agreed.items() if scores]
    if len(figures) < len(KINDS):
        judged = "It takes steps of both kinds to tell knowledge from a habit of answering."
    elif all(figure.above_chance for figure in figures):
        judged = "It tells the two kinds apart."
    else:
        judged = "It is not shown to beat chance on both kinds."
    sentences = [f"It agrees {' and '.join(told)}."] * bool(told) + [judged]
    sentences += [f"The rules cannot tell for {untold} of the {len(items)} steps."] * bool(untold)
    return Part("telicity", figures, " ".join(sentences))
