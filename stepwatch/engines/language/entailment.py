"""The two entailment models, each loaded when it is first asked and never asked the same thing twice."""

from __future__ import annotations

from functools import lru_cache

from stepwatch.engines.encoders.sentences import Entailment, load_entailment_model, load_large_entailment_model


@lru_cache(maxsize=4096)
def doubt(premise: str, hypothesis: str) -> float:
    """The quick model's log-odds that the hypothesis does not follow."""
    return load_entailment_model().weigh(premise, hypothesis).doubt


@lru_cache(maxsize=4096)
def second_opinion(premise: str, hypothesis: str) -> Entailment:
    return load_large_entailment_model().weigh(premise, hypothesis)
