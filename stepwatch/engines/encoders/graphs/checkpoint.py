"""Reads a publisher's weights."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Linear:
    """`x @ weight + bias`, with weight [inputs, outputs]."""

    weight: Floats
    bias: Floats

    def scaled(self, factors: Floats | float) -> Linear:
        """The same layer with its outputs multiplied by `factors`."""
        return Linear(self.weight * factors, self.bias * factors)


@dataclass(frozen=True)
class Norm:
    gain: Floats
    bias: Floats


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    prefix: str = ""

    def under(self, prefix: str) -> Checkpoint:
        return Checkpoint(self.path, f"{self.prefix}{prefix}.")

    def tensor(self, name: str) -> Floats:
        # Opened anew each time, so that pages already read do not stay in this process's memory.
        with safe_open(self.path, framework="np") as file:
            return file.get_tensor(self.prefix + name)

    def linear(self, name: str) -> Linear:
        return Linear(self.tensor(f"{name}.weight").T, self.tensor(f"{name}.bias"))

    def patch_projection(self, name: str) -> Linear:
        """A patch convolution as a layer over patches flattened by row, column and colour."""
        kernel = self.tensor(f"{name}.weight")
        return Linear(kernel.transpose(2, 3, 1, 0).reshape(-1, len(kernel)), self.tensor(f"{name}.bias"))

    def norm(self, name: str) -> Norm:
        return Norm(self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias"))
