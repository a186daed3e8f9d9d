"""An audit's items as JSON lines, with their pictures in files beside them."""

from __future__ import annotations

import json
from collections.abc import Collection
from pathlib import Path
from typing import Annotated

import numpy as np
from PIL import Image, ImageOps
from pydantic import Field, TypeAdapter, ValidationError

from stepwatch.pipelines.files import write_whole
from stepwatch.pipelines.keyframes import SIDE, to_jpeg
from stepwatch.protocols.errors import SourceError
from stepwatch.protocols.procedure.problems import quoted
from stepwatch.tools.audit import MOST_COUNT, PARTS
from stepwatch.tools.audit.items import BiasItem, Item, Paper, TelicityItem

LARGEST_BYTES = 2 * 10**7
MOST_ITEMS = 10 * MOST_COUNT
EXAMPLE = '{"part": "telicity", "text": "Open the case"}'
NOT_AN_OBJECT = f"it is not one JSON object; each line should be like {EXAMPLE}"
LABELS = "part", "language", "relation"  # keys whose values may be typed in any case
FORMATS = "JPEG", "PNG", "WEBP", "BMP"
ITEM: TypeAdapter[Item] = TypeAdapter(Annotated[Item, Field(discriminator="part")])


def read_items(path: Path, parts: Collection[str] = PARTS) -> Paper:
    """Every line is checked, and those of other parts are then left out."""
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_BYTES + 1)
    except OSError as error:
        raise SourceError(f"{path}: cannot read the items: {error.strerror}") from error
    rows = [(number, row) for number, row in enumerate(content.splitlines(), 1) if row.strip()]
    if len(content) > LARGEST_BYTES or len(rows) > MOST_ITEMS:
        raise SourceError(f"{path}: an audit may have {MOST_ITEMS:,} items, in {LARGEST_BYTES // 10**6} MB")
    paper, sizes = Paper([], {}), set()
    for number, row in rows:
        try:
            if (item := _item(row)) is None or item.part not in parts:
                continue
            sizes |= {len(item.options)} if isinstance(item, BiasItem) else set()
            if len(sizes) > 1:
                raise ValueError("every `bias` item needs the same number of options, since they share one prior")
            for name in set() if isinstance(item, TelicityItem) else set(item.pictures) - paper.pictures.keys():
                paper.pictures[name] = _picture(path.parent / name)
            paper.items.append(item)
        except ValueError as error:
            raise SourceError(f"{path}:{number}: {error}") from error
    if not paper.items:
        raise SourceError(f"{path}: it has no items of {', '.join(parts)}; each line should be like {EXAMPLE}")
    return paper


def write_items(paper: Paper, path: Path) -> None:
    folder = path.with_name(f"{path.stem}.pictures")
    lines = [item.model_dump(exclude_none=True) for item in paper.items]
    for line in lines:
        line |= {"pictures": [f"{folder.name}/{name}" for name in line["pictures"]]} if "pictures" in line else {}
    try:
        for name, jpeg in paper.pictures.items():
            folder.mkdir(exist_ok=True)
            write_whole(folder / name, jpeg)
        write_whole(path, "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines).encode())
    except OSError as error:
        raise SourceError(f"cannot write {path} with its folder {folder.name}: {error.strerror}") from error


def _item(row: bytes) -> Item | None:
    try:
        text = row.decode("utf-8-sig").strip()
        if not text:
            return None
        if isinstance(fields := json.loads(text), dict):
            fields |= {key: fields[key].strip().lower() for key in LABELS if isinstance(fields.get(key), str)}
        return ITEM.validate_python(fields)
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text; save it as UTF-8") from None
    except (json.JSONDecodeError, RecursionError):
        raise ValueError(NOT_AN_OBJECT) from None
    except ValidationError as error:
        raise ValueError(_cause(error)) from None


def _cause(error: ValidationError) -> str:
    first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")  # a misspelt key is also missing
    kind, key = first["type"], quoted(str(first["loc"][1])) if len(first["loc"]) > 1 else ""
    if kind.startswith("union_tag"):
        return f'"part" must be one of {", ".join(PARTS)}'
    if kind == "value_error":
        return str(first["ctx"]["error"])
    if not key:
        return NOT_AN_OBJECT
    causes = {"missing": f"it has no {key}", "extra_forbidden": f"a `{first['loc'][0]}` item has no key {key}"}
    return causes.get(kind, f"{key}: {first['msg']}")


def _picture(path: Path) -> bytes:
    """At the size of a keyframe, which is all that the VLM sees in a run."""
    try:
        with Image.open(path, formats=FORMATS) as picture:
            upright = ImageOps.exif_transpose(picture).convert("RGB")
            as_written = picture.format == "JPEG" and max(picture.size) <= SIDE and not picture.getexif()
        return path.read_bytes() if as_written else to_jpeg(np.asarray(upright))
    except (OSError, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or f"it is damaged, too large, or not one of {', '.join(FORMATS)}"
        raise ValueError(f"cannot read the picture {quoted(path.name)} in {path.parent}: {cause}") from error
