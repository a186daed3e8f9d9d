"""What a document holds, whatever its format."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from stepwatch.protocols.procedure.nodes import Node
from stepwatch.protocols.procedure.problems import quoted
from stepwatch.protocols.tables import Row

LABEL = 7  # the level of a heading that is only a line of text, such as "Tools:"


@dataclass
class Block:
    """A piece of a text document. A list's items are flat, and `level` tells how deeply they are nested."""

    kind: Literal["heading", "numbered", "bullet", "paragraph", "table", "quote", "picture", "code", "link"]
    line: int
    text: str = ""
    level: int = 0  # a heading's, from 1; otherwise the number of lists around it
    mark: str = ""  # "3" or "Step 3", as written
    rows: list[Row] = field(default_factory=list)
    apart: bool = False  # below an empty line, in plain text

    @property
    def is_item(self) -> bool:
        return self.kind in ("numbered", "bullet")


@dataclass
class Entry:
    """One step as its document gives it."""

    line: int
    text: str
    fields: dict[str, Node] = field(default_factory=dict)  # its other keys, as a YAML file would give them
    number: str = ""
    title: str = ""  # like `number`, a name by which other steps may refer to it
    usual_seconds: tuple[float, float] | None = None
    branch: str = ""  # why a right run may not do it, by its place in the document
    choice: int | None = None  # shared by alternatives, of which exactly one is done
    any_time: bool = False  # it has no place in the order


class Remark(NamedTuple):
    line: int
    kind: Literal["left out", "proposed", "note"]
    text: str


@dataclass
class Outline:
    name: str = ""
    entries: list[Entry] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)

    def leave_out(self, line: int, what: str, text: str = "") -> None:
        self.remarks.append(Remark(line, "left out", f"{what} {quoted(text)}" if text else what))
