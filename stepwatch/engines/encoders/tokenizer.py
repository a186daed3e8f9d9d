"""Turns text into the token ids that SigLIP was trained on."""

from __future__ import annotations

import string
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor

WITHOUT_PUNCTUATION = str.maketrans("", "", string.punctuation)


class SiglipTokenizer:
    def __init__(self, vocabulary: Path, length: int) -> None:
        self._pieces = SentencePieceProcessor(model_proto=vocabulary.read_bytes())
        self._length = length

    def token_ids(self, texts: Sequence[str]) -> NDArray[np.int32]:
        """[N, length]. Each row ends with the end token, which is also the padding; longer text is cut."""
        rows = np.full((len(texts), self._length), self._pieces.eos_id(), np.int32)
        for row, text in zip(rows, texts, strict=True):
            words = text.lower().translate(WITHOUT_PUNCTUATION).split()
            ids = self._pieces.encode(" ".join(words))[: self._length - 1]
            row[: len(ids)] = ids
        return rows
