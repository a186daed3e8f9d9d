"""A record's other cells, as the keys of a step."""

from __future__ import annotations

import math
import re
import unicodedata

from stepwatch.protocols.procedure.importing.outline import Entry, Outline
from stepwatch.protocols.procedure.nodes import Node
from stepwatch.protocols.procedure.problems import Problem, quoted
from stepwatch.protocols.procedure.values import FLAGS

TICKS = FLAGS | dict.fromkeys(("y", "x", "1", "1.0", "✓", "✔", "☑", "ja", "wahr", "oui", "vrai"), True)
TICKS |= dict.fromkeys(("n", "0", "0.0", "☐", "nein", "falsch", "non", "faux", "required", "mandatory"), False)
FLAG_KEYS = "optional", "wait", "critical", "finally"
NOTHING = "-", "\u2013", "\u2014", "none", "n/a", "[]"
UNITS = {"s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60, "h": 3600, "hr": 3600, "hour": 3600}
ISO_DURATION = re.compile(r"P(?:(\d+)D)?T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?")


def read_fields(entry: Entry, cells: dict[str, str], labels: dict[str, str], outline: Outline) -> None:
    """`cells` and their columns' `labels` are keyed by meaning."""
    for key, cell in cells.items():
        word = cell.casefold()
        if key == "after":
            entry.fields[key] = Node("text", entry.line, "" if word in NOTHING else cell)
        elif word in NOTHING:
            continue
        elif key == "duration":
            try:
                entry.usual_seconds = _seconds(cell, labels[key])
            except ValueError as doubt:
                outline.leave_out(entry.line, f"the duration {quoted(cell)}, because {doubt}")
        elif key in ("min_seconds", "max_seconds"):
            try:
                seconds = _seconds(cell, labels[key])[key == "max_seconds"]
            except ValueError as doubt:
                raise Problem(entry.line, f"{labels[key]} {quoted(cell)} is not understood: {doubt}") from doubt
            entry.fields[key] = Node("text", entry.line, str(seconds))
        elif key == "required":
            if (TICKS.get(word) is False and word not in ("required", "mandatory")) or word == "optional":
                entry.fields["optional"] = Node("text", entry.line, "true")
        elif key in FLAG_KEYS:
            entry.fields[key] = Node("text", entry.line, str(TICKS.get(word, word == key or cell)))
        elif key == "repeat" and (bounds := re.fullmatch(r"\[?(\d+) ?(?:[-\u2013,]|to) ?(\d+)\]?", word)):
            entry.fields[key] = Node(
                "list", entry.line, children=[Node("text", entry.line, n) for n in bounds.groups()]
            )
        elif key == "repeat":
            entry.fields[key] = Node("text", entry.line, re.sub(r" ?(x|times)$|^x", "", word))
        elif key != "check" or word not in (*TICKS, "ok", "[ ]", "[x]"):  # a box to tick is no question
            entry.fields[key] = Node("text", entry.line, cell)


def _seconds(cell: str, label: str) -> tuple[float, float]:
    """The least and the most that it says. Raises ValueError with what is in doubt."""
    from stepwatch.protocols.quantities import find_quantities

    cell = unicodedata.normalize("NFKC", cell) if len(cell) < 60 else ""
    label = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label).lower()
    if iso := ISO_DURATION.fullmatch(cell):
        total = sum(int(n or 0) * size for n, size in zip(iso.groups(), (86400, 3600, 60, 1), strict=True))
        return total, total
    if re.fullmatch(r"\d+(:[0-5]\d){1,2}", cell):
        parts = [int(part) for part in cell.split(":")]
        said = re.search(r"m+:ss|h+:mm", label)
        if (len(parts) == 2 and not said) or (len(parts) == 3 and parts[2] == 0 and not (said and "h" in said[0])):
            raise ValueError("it may be hours and minutes, or minutes and seconds; write it as '5 min'")
        total = sum(part * 60**power for power, part in enumerate(reversed(parts)))
        total *= 60 if len(parts) == 2 and "ss" not in label else 1
        return total, total
    if bare := re.fullmatch(r"(\d+(?:\.\d+|,\d\d?)?(?:e[+-]?\d\d?)?)(?: ?[-\u2013] ?(\d+(?:\.\d+)?))?", cell.lower()):
        # A leading "min" is short for minimum.
        words = [word.removesuffix("s") or word for word in re.findall(r"[a-z]+", re.sub(r"^min(?![a-z])", "", label))]
        if not (unit := next((UNITS[word] for word in words if word in UNITS), None)):
            raise ValueError("it has no unit; write it as '5 min', or add '(s)' or '(min)' to the column's name")
        return float(bare[1].replace(",", ".")) * unit, float((bare[2] or bare[1]).replace(",", ".")) * unit
    times = [quantity for quantity in find_quantities(cell) if quantity.dimension == "time"]
    if len(times) != 1 or not (times[0].low or math.isfinite(times[0].high)):
        raise ValueError("it is not one length of time")
    return times[0].low, times[0].high
