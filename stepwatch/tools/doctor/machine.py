"""The system, the processor and the folders."""

from __future__ import annotations

import os
import platform
import re
import shlex
import shutil
from importlib.metadata import version
from pathlib import Path

from stepwatch.engines.encoders import ENCODERS, cache_folder, is_prepared
from stepwatch.engines.encoders.gpu.presence import jetson_release, read_system_file
from stepwatch.pipelines.capture.cores import usable_cores
from stepwatch.tools.doctor.check import NOTE, OK, PROBLEM, Check

FAST_FEATURES = "avx2", "avx512f", "avx512_vnni", "avx_vnni", "amx_int8", "asimddp", "i8mm"  # for int8 products
JETPACK_BY_RELEASE = {"32": "4", "35": "5", "36": "6", "38": "7", "39": "7"}
LOW_SPACE_BYTES = 1e9


def system() -> Check:
    detail = f"stepwatch {version('stepwatch')}, Python {platform.python_version()}, {platform.machine()}"
    if release := jetson_release():
        jetpack = JETPACK_BY_RELEASE.get(release.partition(".")[0])
        detail += f", {read_system_file('proc/device-tree/model') or 'Jetson'}, Jetson Linux {release}"
        detail += f" (JetPack {jetpack})" if jetpack else ""
    return Check("system", OK, detail)


def processor() -> Check:
    words = set(re.findall(r"\w+", read_system_file("proc/cpuinfo")))
    features = [feature for feature in FAST_FEATURES if feature in words]
    if not features:
        detail = f"{usable_cores()} cores, with neither AVX2 nor Arm's dot product, so encoding is slow"
        return Check("processor", NOTE, detail, "teach with a lower `--fps`")
    return Check("processor", OK, f"{usable_cores()} cores, with {', '.join(features)}")


def models() -> Check:
    prepared = [name for name in ENCODERS if is_prepared(name)]
    missing = [name for name, spec in ENCODERS.items() if not spec.alternative and name not in prepared]
    detail = f"prepared in {cache_folder()}: {', '.join(prepared) or 'none'}"
    if not missing:
        return Check("models", OK, detail)
    if obstacle := _obstacle(cache_folder()):
        return Check("models", PROBLEM, f"{detail}; {obstacle}", "set STEPWATCH_CACHE to a folder of your own")
    return Check(
        "models", NOTE, f"{detail}; downloaded on first use: {', '.join(missing)}", "run `stepwatch models prepare`"
    )


def database(path: Path) -> Check:
    path = path.absolute()
    if obstacle := _obstacle(path.parent):
        return Check("database", PROBLEM, f"{path}: {obstacle}", "choose another with `--db` or STEPWATCH_DB")
    if path.is_dir():
        return Check("database", PROBLEM, f"{path} is a folder", "name a file with `--db` or STEPWATCH_DB")
    if path.exists() and not os.access(path, os.R_OK | os.W_OK):
        return Check(
            "database", PROBLEM, f"{path} cannot be written", f"run `sudo chown $USER {shlex.quote(str(path))}`"
        )
    free = shutil.disk_usage(_nearest(path)).free
    detail = f"{path}{'' if path.exists() else ' (made by the first run)'}, {free / 1e9:.1f} GB free"
    return (
        Check("database", OK, detail) if free > LOW_SPACE_BYTES else Check("database", NOTE, detail, "free some space")
    )


def _obstacle(folder: Path) -> str | None:
    nearest = _nearest(folder)
    if not nearest.is_dir():
        return f"{nearest} is not a folder"
    return None if os.access(nearest, os.W_OK | os.X_OK) else f"{nearest} cannot be written"


def _nearest(path: Path) -> Path:
    """The path, or the last of its parents that exists."""
    return next(filter(os.path.exists, (path, *path.absolute().parents)))
