"""YAML as a tree that keeps each value's line and spelling, so that `010`, `No` and `12:30` stay text."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import yaml

from stepwatch.protocols.procedure.problems import Problem, quoted

MAX_DEPTH = 20
MAX_EXPANDED_SIZE = 2_000_000  # characters and values, with every alias written out


@dataclass
class Node:
    kind: Literal["text", "list", "mapping"]
    line: int
    text: str = ""
    children: list[Node] = field(default_factory=list)  # a mapping's keys and values alternate
    bare: bool = False  # text without quotes
    inline: bool = False  # written in braces or brackets
    expanded_size: int = 1

    @property
    def is_null(self) -> bool:
        return self.bare and self.text in ("", "~", "null", "Null", "NULL")

    @property
    def description(self) -> str:
        if self.kind != "text":
            return f"a {self.kind}"
        return quoted(self.text) if self.text else "nothing"


def parse(data: bytes) -> Node | None:
    """The one document in `data`, or None if it is empty."""
    try:
        # libyaml, because PyYAML's own scanner stumbles over the question mark in `{check: Is it shut?}`.
        documents = [node for node in _documents(yaml.parse(data, Loader=yaml.CSafeLoader)) if not node.is_null]
    except yaml.reader.ReaderError as error:
        line = data.count(b"\n", 0, error.position) + 1
        raise Problem(line, f"not readable as text ({error.reason}); save the file as UTF-8") from error
    except yaml.MarkedYAMLError as error:
        raise _syntax_problem(error) from error
    if len(documents) > 1:
        raise Problem(documents[1].line, "a second YAML document begins here; a file holds one procedure")
    return documents[0] if documents else None


def _syntax_problem(error: yaml.MarkedYAMLError) -> Problem:
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    cause = f"not valid YAML: {error.problem}"
    if error.context_mark and error.context_mark.line + 1 != line:
        cause += f" {error.context} that begins on line {error.context_mark.line + 1}"
    advice = "Use plain spaces (no tabs or no-break spaces), close every bracket, and quote text that holds : [ ] { }"
    return Problem(line, f"{cause}. {advice}")


def _documents(events: Iterator[Any]) -> Iterator[Node]:
    for event in events:
        if isinstance(event, yaml.DocumentStartEvent):
            yield _build(next(events), events, anchors={}, depth=0)


def _build(event: Any, events: Iterator[Any], anchors: dict[str, Node], depth: int) -> Node:
    line = event.start_mark.line + 1
    if isinstance(event, yaml.AliasEvent):
        if event.anchor not in anchors:
            raise Problem(line, f"the alias *{event.anchor} names no finished anchor; quote text that begins with *")
        return anchors[event.anchor]
    if event.tag and not event.tag.startswith("tag:yaml.org,2002:"):
        raise Problem(line, f"YAML takes {quoted(event.tag)} for a tag; quote text that begins with !")
    if depth > MAX_DEPTH:
        raise Problem(line, f"nested more than {MAX_DEPTH} levels deep")

    if isinstance(event, yaml.ScalarEvent):
        node = Node("text", line, text=event.value, bare=not event.style, expanded_size=1 + len(event.value))
    else:
        node = Node("list" if isinstance(event, yaml.SequenceStartEvent) else "mapping", line, inline=event.flow_style)
        while not isinstance(inner := next(events), yaml.CollectionEndEvent):
            node.children.append(_build(inner, events, anchors, depth + 1))
            node.expanded_size += node.children[-1].expanded_size
            if node.expanded_size > MAX_EXPANDED_SIZE:
                raise Problem(inner.start_mark.line + 1, f"aliases expand to over {MAX_EXPANDED_SIZE:,} characters")
    if event.anchor:
        anchors[event.anchor] = node
    return node
