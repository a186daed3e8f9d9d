"""Times stepwatch beside its peers, on the same work in one run.

After `make test-reference`, on an otherwise idle machine:  .venv/bin/python -m benchmarks.peers
"""

import timeit

import numpy as np
from transformers import AutoModel

from stepwatch.engines.encoders import load_image_encoder, spec_of
from stepwatch.engines.tracking.kernels import decode
from tests.engines.test_kernels import GivenEmissions, per_state, random_model, transition_matrix

RANDOM = np.random.default_rng(0)


def compare(work, peer, theirs, ours, number):
    """The best of five rounds each, after one that warms up."""
    slow, quick = (min(timeit.repeat(each, number=number, repeat=6)[1:]) / number for each in (theirs, ours))
    print(f"{work}: {peer} {slow * 1e3:.1f} ms, stepwatch {quick * 1e3:.1f} ms, ratio {slow / quick:.1f}")


def pretrained(kind, name):
    return kind.from_pretrained(spec_of(name).repository, revision=spec_of(name).revision)


def embedding():
    import torch

    model, encoder = pretrained(AutoModel, "dinov2-small").requires_grad_(False), load_image_encoder()
    frame = RANDOM.integers(256, size=(1, 224, 224, 3), dtype=np.uint8)
    pixels = torch.from_numpy(frame).permute(0, 3, 1, 2) / 255
    compare("Embedding a frame", "transformers", lambda: model(pixels), lambda: encoder.encode(frame), 10)


def decoding(steps, ticks):
    moves, handover = random_model(RANDOM, steps, 6)
    likelihoods = RANDOM.uniform(0.05, 1, (ticks, moves.first_phase[-1] + 1))
    matrix = transition_matrix(moves, handover)
    peer, logs = GivenEmissions(len(matrix)), np.log(per_state(likelihoods, len(matrix)))
    peer.startprob_, peer.transmat_ = matrix[-1], matrix
    work = f"Decoding {ticks:,} ticks of {steps} steps"
    compare(work, "hmmlearn", lambda: peer.decode(logs), lambda: decode(moves, handover, likelihoods), 1)


if __name__ == "__main__":
    embedding()
    decoding(20, 20_000)
    decoding(200, 1_000)
