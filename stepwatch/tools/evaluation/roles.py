"""Scores the role extractor on brat annotations of the Wet Lab Protocols corpus.

Run it as `python -m stepwatch.tools.evaluation.roles FILE.ann...`, with each .txt file beside its .ann file.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import click

from stepwatch.engines.language.roles import find_roles

ROLE_BY_ARGUMENT = {"Acts-on": "object", "Site": "place", "Using": "tool"}
ROLE_BY_ENTITY = {
    "Action": "action",
    "Time": "time",
    "Temperature": "temperature",
    **dict.fromkeys(("Amount", "Concentration", "Size", "Speed", "Numerical"), "amount"),
}
ROLES = ("action", *ROLE_BY_ARGUMENT.values(), "amount", "time", "temperature")

Mention = tuple[str, int, int]  # A role, and where its words start and stop.


def annotated(annotations: str) -> set[Mention]:
    rows = [line.split("\t") for line in annotations.splitlines()]
    entities = {row[0]: re.split("[ ;]", row[1]) for row in rows if row[0].startswith("T")}
    roles = [(ROLE_BY_ENTITY.get(fields[0]), name) for name, fields in entities.items()]
    for row in rows:
        if row[0].startswith("E"):
            arguments = (argument.split(":") for argument in row[1].split())
            roles += [(ROLE_BY_ARGUMENT.get(kind.rstrip("0123456789")), name) for kind, name in arguments]
    return {
        (role, int(entities[name][1]), int(entities[name][-1])) for role, name in roles if role and name in entities
    }


def extracted(text: str) -> set[Mention]:
    """The first line is the protocol's title, which is not annotated."""
    return {
        (phrase.role, line.start() + phrase.span[0], line.start() + phrase.span[1])
        for line in list(re.finditer(".+", text))[1:]
        for phrase in find_roles(line.group())
        if phrase.role in ROLES
    }


def tally(found: set[Mention], true: set[Mention]) -> Counter[tuple[str, str]]:
    """Counts by (role, what). For overlaps, each true mention is given to one found mention at most."""
    counts: Counter[tuple[str, str]] = Counter()
    for what, mentions in (("found", found), ("true", true), ("exact", found & true)):
        counts.update((role, what) for role, _, _ in mentions)
    free = sorted(true)
    for role, start, stop in sorted(found):
        if hit := next((one for one in free if one[0] == role and one[1] < stop and start < one[2]), None):
            free.remove(hit)
            counts[role, "overlap"] += 1
    return counts


def f1(counts: Counter[tuple[str, str]], hit: str, roles: Iterable[str] = ROLES) -> float:
    hits, found, true = (sum(counts[role, what] for role in roles) for what in (hit, "found", "true"))
    return 2 * hits / (found + true) if found + true else 0.0


def score(files: Iterable[Path]) -> Counter[tuple[str, str]]:
    counts: Counter[tuple[str, str]] = Counter()
    for file in files:
        text, annotations = (path.read_bytes().decode() for path in (file.with_suffix(".txt"), file))
        counts += tally(extracted(text), annotated(annotations))
    return counts


@click.command(help=__doc__)
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(files: tuple[Path, ...]) -> None:
    counts = score(files)
    click.echo(f"{'role':12}{'mentions':>9}{'F1, overlap':>13}{'F1, exact':>11}")
    for name, roles in [*((role, (role,)) for role in ROLES), ("all", ROLES)]:
        mentions = sum(counts[role, "true"] for role in roles)
        click.echo(f"{name:12}{mentions:9}{f1(counts, 'overlap', roles):13.2f}{f1(counts, 'exact', roles):11.2f}")


if __name__ == "__main__":
    main()
