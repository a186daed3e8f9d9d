"""Runs the models that read sentences. Each text is run alone, so that its result depends on nothing else."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from stepwatch.engines.encoders.cache import prepared_graph
from stepwatch.engines.encoders.catalog.language import (
    DEBERTA_NLI,
    DEBERTA_NLI_LARGE,
    MINILM,
    MOST_TOKENS,
    TOKENIZER_FILE,
)
from stepwatch.engines.encoders.interface import EncoderIdentity
from stepwatch.engines.encoders.onnx_runtime import open_session

MOST_CHARACTERS = 1000


class TokenModel:
    def __init__(self, graph: Path, same_tokens_as: TokenModel | None = None) -> None:
        self._session = open_session(graph)
        if same_tokens_as:  # A large vocabulary takes as long to load as the weights.
            self._tokenizer: Tokenizer = same_tokens_as._tokenizer
            return
        self._tokenizer = Tokenizer.from_file(str(graph.with_name(TOKENIZER_FILE)))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MOST_TOKENS)
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text stays text.

    def _run(self, *texts: str) -> NDArray[np.float32]:
        # Lone surrogates, which JSON can hold, are not text to the tokenizer.
        first, *second = (text[:MOST_CHARACTERS].encode(errors="replace").decode() for text in texts)
        encoding = self._tokenizer.encode(first, second[0] if second else None)
        return self._session.run(None, {"token_ids": np.array([encoding.ids], np.int32)})[0][0]


class SentenceEncoder(TokenModel):
    def __init__(self, graph: Path, identity: EncoderIdentity) -> None:
        super().__init__(graph)
        self.identity = identity
        self.width: int = self._session.get_outputs()[0].shape[-1]

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """N texts to [N, D], of unit length."""
        if isinstance(texts, str):
            raise TypeError("expected a sequence of texts, got one string")
        means = np.array([self._run(text).mean(axis=0) for text in texts], np.float32).reshape(-1, self.width)
        return means / np.linalg.norm(means, axis=1, keepdims=True)


class Entailment(NamedTuple):
    """Log-odds."""

    doubt: float  # That the hypothesis does not follow from the premise.
    conflict: float  # That the two cannot both be true.


class EntailmentModel(TokenModel):
    def weigh(self, premise: str, hypothesis: str) -> Entailment:
        follows, neutral, contradicts = self._run(premise, hypothesis)
        doubt, conflict = np.logaddexp(neutral, contradicts) - follows, contradicts - np.logaddexp(follows, neutral)
        return Entailment(float(doubt), float(conflict))


@cache
def load_sentence_encoder(precision: Literal["fp32", "int8"] = "fp32") -> SentenceEncoder:
    """int8 is three times as fast on single words, where the time goes into reading the weights."""
    identity = EncoderIdentity(MINILM.name, f"{MINILM.repository}@{MINILM.revision}", "mean of tokens, unit length")
    return SentenceEncoder(prepared_graph(MINILM, f"sentences-{precision}"), identity)


@cache
def load_entailment_model() -> EntailmentModel:
    return EntailmentModel(prepared_graph(DEBERTA_NLI, *DEBERTA_NLI.default_graphs))


@cache
def load_large_entailment_model() -> EntailmentModel:
    graph = prepared_graph(DEBERTA_NLI_LARGE, *DEBERTA_NLI_LARGE.default_graphs)
    return EntailmentModel(graph, same_tokens_as=load_entailment_model())
