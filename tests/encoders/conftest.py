import shutil
import socket
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from stepwatch.engines.encoders import cache_folder, prepare, spec_of
from stepwatch.engines.encoders.cache import checkpoint_folder


@pytest.fixture(scope="session")
def frames():
    """A red disc, a blue square and a fractal: [3, 224, 224, 3]."""
    rows, columns = np.mgrid[-112:112, -112:112]
    images = np.full((3, 224, 224, 3), 235, np.uint8)
    images[0, np.hypot(rows, columns) < 70] = (220, 20, 20)
    images[1, np.maximum(abs(rows), abs(columns)) < 60] = (20, 20, 220)
    fractal = np.asarray(Image.effect_mandelbrot((224, 224), (-0.8, 0.05, -0.7, 0.15), 100))
    images[2] = np.dstack([fractal, 255 - fractal, rows + 112])
    return images


@pytest.fixture
def prepared_cache(tmp_path, monkeypatch):
    """A scratch cache that holds a copy of the prepared DINOv2."""
    prepare("dinov2-small")
    cache = tmp_path / "prepared caché"
    shutil.copytree(cache_folder() / "encoders/dinov2-small", cache / "encoders/dinov2-small")
    monkeypatch.setenv("STEPWATCH_CACHE", str(cache))
    yield cache
    shutil.rmtree(cache)


@pytest.fixture
def downloaded_cache(tmp_path, monkeypatch):
    """A scratch cache that holds DINOv2's download and no graph."""
    download = checkpoint_folder(spec_of("dinov2-small"))
    cache = tmp_path / "downloaded"
    shutil.copytree(download, cache / download.relative_to(cache_folder()))
    monkeypatch.setenv("STEPWATCH_CACHE", str(cache))
    yield cache
    shutil.rmtree(cache)


@pytest.fixture
def unreachable_hub(monkeypatch):
    """Points child processes at a port that we hold and do not listen on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{held.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield


@pytest.fixture
def python():
    """Runs code in a fresh interpreter, which must succeed."""

    def run(code):
        result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=600)
        assert result.returncode == 0, result.stderr
        return result

    return run
