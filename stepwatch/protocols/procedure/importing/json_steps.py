"""Procedures in JSON: our own form, lists of texts or of objects, and schema.org's HowTo and Recipe."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from stepwatch.protocols.procedure import nodes
from stepwatch.protocols.procedure.drafts import STEP_KEYS
from stepwatch.protocols.procedure.importing.columns import column_name, read_rows
from stepwatch.protocols.procedure.importing.markdown import without_html
from stepwatch.protocols.procedure.importing.outline import Outline
from stepwatch.protocols.procedure.model import MAX_STEPS
from stepwatch.protocols.procedure.nodes import Node
from stepwatch.protocols.procedure.problems import Problem
from stepwatch.protocols.tables import MAX_COLUMNS, Row

LISTS = "steps", "step", "recipe instructions", "instructions", "directions", "method", "procedure", "tasks"
LISTS_WITHIN = *LISTS, "item list element", "sections", "substeps", "checklist", "items"
ESCAPE = re.compile(r"\\ud[89ab]..\\ud[c-f]..|\\.", re.IGNORECASE)


def parse_json(text: str) -> Node | None:
    """`json` judges it, and the YAML reader, which keeps lines and spellings, builds the tree."""
    if not text.strip():
        return None
    try:
        json.loads(text, parse_int=str, strict=False)
    except json.JSONDecodeError as error:
        raise Problem(
            error.lineno, f"not valid JSON: {error.msg}; it has no comments, and no comma before ] or }}"
        ) from error
    except RecursionError as error:
        raise Problem(1, f"nested more than {nodes.MAX_DEPTH} levels deep") from error
    # YAML knows no surrogate pairs, and no tabs as indents.
    text = ESCAPE.sub(lambda found: json.loads(f'"{found[0]}"') if len(found[0]) > 2 else found[0], text)
    return nodes.parse(text.replace("\t", " ").encode())


def is_own_form(root: Node) -> bool:
    """Whether it is what a YAML procedure would be, and more than a list of texts."""
    members = _members(root)
    steps = [_members(step) for step in members.get("steps", root).children]
    own = all("text" in step and step.keys() <= set(STEP_KEYS) for step in steps if step)
    return "steps" in members and members.keys() <= {"name", "steps"} and any(steps) and own


def read_json(root: Node) -> Outline:
    outline = Outline()
    holder = next(_holders(root), None)
    if holder is None and root.kind != "list":
        raise Problem(root.line, "no steps: give a list of them, or an object with `steps` or `instructions`")
    steps = _list_in(holder) if holder else root
    for key, value in _members(holder or Node("list", 1)).items():
        if key.lower() in ("name", "title") and value.kind == "text" and not value.is_null:
            outline.name = outline.name or without_html(value.text)
        elif value is not steps and not key.startswith("@"):
            outline.leave_out(value.line, "the key", key)
    records = list(_records(steps, outline))
    if len(records) > 2 * MAX_STEPS:  # some may be notes
        raise Problem(records[MAX_STEPS][0], f"{len(records)} steps, and the most is {MAX_STEPS}")
    names = list(dict.fromkeys(["text", *(key for _, record in records for key in record)]))[:MAX_COLUMNS]
    if not any(record.get("text") for _, record in records):
        names.remove("text")
    if records:
        rows = [Row(line, [record.get(name, "") for name in names]) for line, record in records]
        outline.entries = read_rows([Row(records[0][0], names), *rows], outline)
    return outline


def _members(node: Node) -> dict[str, Node]:
    pairs = zip(node.children[::2], node.children[1::2], strict=True) if node.kind == "mapping" else ()
    return {key.text: value for key, value in pairs}


def _list_in(node: Node) -> Node | None:
    """An object's steps. A text counts only in a schema.org object, because `step` may also be a step's own."""
    members = {re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", key).lower(): value for key, value in _members(node).items()}
    kind = members["@type"].text if "@type" in members else ""
    for name in LISTS_WITHIN:
        if (value := members.get(name)) and not value.is_null and (value.kind == "list" or kind in ("HowTo", "Recipe")):
            return value if value.children or value.text else None
    return None


def _holders(node: Node) -> Iterator[Node]:
    """Objects with steps, from the outside in. In a bare list only a HowTo or Recipe is one, not a section."""
    members = _members(node)
    kind = members.get("@type")
    kinds = {child.text for child in [kind, *kind.children]} if kind else set()
    if _list_in(node) and (not kinds or kinds & {"HowTo", "Recipe", "ItemList"}):
        yield node
    for child in members.values() if members else node.children:
        if members or "@type" in _members(child):
            yield from _holders(child)


def _records(node: Node | None, outline: Outline) -> Iterator[tuple[int, dict[str, str]]]:
    if node is None or node.is_null:
        return
    if node.kind == "list":
        for child in node.children:
            if child.kind == "text" and not child.is_null:
                yield child.line, {"text": _cell(child)}
            else:
                yield from _records(child, outline)
    elif node.kind == "text":  # all the steps in one
        lines = re.split(r"\n|<br ?/?>|</(?:p|li)>", node.text)
        yield from ((node.line, {"text": text}) for line in lines if (text := _cell(Node("text", 0, line))))
    elif "HowToTip" in _members(node).get("@type", node).text:
        outline.leave_out(node.line, "a tip")
    elif (inner := _list_in(node)) and "text" not in _members(node):
        yield from _records(inner, outline)
    else:
        members = _members(node).items()
        record = {key: _cell(value) for key, value in members if not key.startswith("@")}
        empty = [key for key, value in members if value.kind == "list" and not value.children]
        yield node.line, record | {key: "-" for key in empty if column_name(key) != "text"}


def _cell(node: Node) -> str:
    if node.kind == "list":
        return ", ".join(filter(None, map(_cell, node.children)))
    return "" if node.is_null else " ".join(without_html(node.text).split())
