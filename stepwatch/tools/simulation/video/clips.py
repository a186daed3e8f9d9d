"""Clips that were filmed or generated anew, each named after the piece that it replaces."""

from __future__ import annotations

from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from stepwatch.pipelines.sources.features import is_features
from stepwatch.tools.simulation.suite import SimulationError
from stepwatch.tools.simulation.video.shots import Script

SYSTEM_FILES = "thumbs.db", "desktop.ini"


def match_clips(folder: Path, scripts: Sequence[Script], *, features: bool) -> dict[str, Path]:
    """By the pieces' names. A file that would go unused is an error."""
    try:
        files = sorted(p for p in folder.iterdir() if not p.name.startswith(".") and p.name.lower() not in SYSTEM_FILES)
    except OSError as error:
        raise SimulationError(f"cannot read the clips in {folder}: {error.strerror}") from error
    if not files:
        raise SimulationError(f"{folder}: it holds no clips")
    names = {shot.name for script in scripts for shot in script.shots}
    clips: dict[str, Path] = {}
    for path in files:
        name = path.stem.lower()
        if name not in names or not path.is_file():
            nearest = get_close_matches(name, names - {name}, 1)
            raise SimulationError(
                f"{path}: it matches no piece{f' (the nearest is {nearest[0]})' if nearest else ''}; name each clip "
                "as in a run's .plan.json, and give the same procedure, demonstrations, --count and --seed as then"
            )
        if name in clips:
            raise SimulationError(f"{path}: {clips[name].name} replaces the same piece; remove one")
        if is_features(path.name) != features:
            raise SimulationError(
                f"{path}: like the demonstrations, it must be {'.npz features' if features else 'video'}"
            )
        clips[name] = path
    return clips
