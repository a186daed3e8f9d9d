"""Files that are easily given as a source by mistake, with what to do instead."""

from __future__ import annotations

from pathlib import Path

from stepwatch.pipelines.capture import is_video_file, source_name
from stepwatch.protocols.errors import SourceError

ADVICE_BY_SUFFIX = {
    **dict.fromkeys((".srt", ".vtt"), "captions are not a source; --speech reads them from beside their video"),
    **dict.fromkeys((".txt", ".json"), 'a text trace is a .jsonl file, with "start", "end" and "text" on each line'),
    ".csv": "step times are not a source; they are read from beside the demonstration of the same name",
    ".npy": "features go in an .npz file, as numpy.savez(path, features=..., times=...) writes it",
    ".model": "a model is not a source; `teach` writes it with --out, and `run` reads it with --model",
    **dict.fromkeys((".yaml", ".yml"), "a procedure is not a source; give one procedure, before the sources"),
}


def refuse_if_mistaken(source: str) -> None:
    if not source:
        raise SourceError("the name of a source is empty")
    if is_video_file(source) and (advice := ADVICE_BY_SUFFIX.get(Path(source).suffix.lower())):
        raise SourceError(f"{source_name(source)}: {advice}")
