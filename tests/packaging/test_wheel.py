"""The built wheel, outside the checkout. Only its dependencies come from the environment at hand."""

import os
import subprocess
import sys
from pathlib import Path

from tests.commands.harness import scratch_environment

CHECKOUT = Path(__file__).parents[2]


def test_the_installed_wheel_runs_the_demo(tmp_path):
    site = tmp_path / "site"
    environment = {**os.environ, **scratch_environment(tmp_path), "PYTHONPATH": str(site), "COLUMNS": "200"}

    def python(*arguments):
        command = [sys.executable, *arguments]
        result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=900)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    python("-m", "build", "--wheel", "--no-isolation", "--outdir", "dist", CHECKOUT)
    python("-m", "pip", "install", "--no-deps", "--no-index", "--target", site, *tmp_path.glob("dist/*.whl"))
    assert Path(python("-c", "import stepwatch; print(stepwatch.__file__)").strip()).is_relative_to(site)
    assert '"Fit the orange battery beside the board" was skipped.' in python(site / "bin" / "stepwatch", "demo")
