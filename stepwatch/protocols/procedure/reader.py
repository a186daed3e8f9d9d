"""Reads a procedure from a YAML file, or from a document that its suffix names."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from stepwatch.protocols.errors import ProcedureError
from stepwatch.protocols.procedure import nodes, values
from stepwatch.protocols.procedure.drafts import read_draft
from stepwatch.protocols.procedure.linking import link
from stepwatch.protocols.procedure.model import MAX_STEPS, Procedure
from stepwatch.protocols.procedure.problems import Problem

if TYPE_CHECKING:
    from stepwatch.protocols.procedure.importing.outline import Remark

MAX_FILE_BYTES = 1_000_000
MAX_WORKBOOK_BYTES = 20_000_000  # it may hold pictures
FENCE = re.compile(rb"^```\w*(?=\r?$)", re.MULTILINE)  # copied along with the text
KINDS = {  # any other suffix is YAML
    **dict.fromkeys((".md", ".markdown", ".mdown", ".mkd"), "markdown"),
    **dict.fromkeys((".txt", ".text"), "text"),
    **dict.fromkeys((".csv", ".tsv"), "table"),
    **dict.fromkeys((".xlsx", ".xlsm"), "workbook"),
    **dict.fromkeys((".json", ".jsonld"), "json"),
}
SIGNS = (  # of each format in pasted text; the first that is found decides
    ("json", re.compile(r'\A\s*(```\w*\s+)?(\{\s*"|\[\s*["{])')),
    (None, re.compile(r"^steps:[ \t]*(\[|(#.*)?\r?\n(?:[ \t]*(#.*)?\r?\n){0,20} *- )", re.MULTILINE)),
    ("markdown", re.compile(r"^(#{1,6} |\|)|\*\*\w", re.MULTILINE)),
    ("table", re.compile(r"^(?! *(?:\w{1,3}[.)]|\W) *\t)[^\t\n]+\t+\S", re.MULTILINE)),  # not a list mark's tab
)
SAVE_AS = {
    **dict.fromkeys((".xls", ".ods", ".numbers"), ".xlsx or .csv"),
    **dict.fromkeys((".doc", ".docx", ".odt", ".rtf", ".pdf", ".pages", ".html", ".htm"), ".txt or .md"),
}


def read_procedure(path: str | os.PathLike[str]) -> Procedure:
    """Raises ProcedureError with the file, the line and the cause."""
    return import_procedure(path)[0]


def import_procedure(path: str | os.PathLike[str]) -> tuple[Procedure, list[Remark]]:
    """The procedure, and what was left out of its document or proposed for it, by line."""
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix in SAVE_AS:
        raise ProcedureError(f"{path}: a {suffix} file cannot be read as a procedure; save it as {SAVE_AS[suffix]}")
    kind = KINDS.get(suffix)
    most = MAX_WORKBOOK_BYTES if kind == "workbook" else MAX_FILE_BYTES
    try:
        with path.open("rb") as file:
            data = file.read(most + 1)
    except OSError as error:
        raise ProcedureError(f"{path}: cannot read the procedure: {error.strerror}") from error
    if len(data) > most:
        raise ProcedureError(f"{path}: too large for a procedure, which holds at most {most:,} bytes")
    try:
        return _read(data, kind, path.stem)
    except Problem as problem:
        raise ProcedureError(f"{path}:{problem.line}: {problem}") from problem


def import_text(text: str, default_name: str) -> tuple[Procedure, list[Remark]]:
    """As `import_procedure`, for pasted text, which has no suffix to name its format."""
    text = text.removeprefix("\ufeff")
    data = text.encode(errors="replace")
    if len(data) > MAX_FILE_BYTES:
        raise ProcedureError(f"too large for a procedure, which holds at most {MAX_FILE_BYTES:,} bytes")
    try:
        return _read(data, next((kind for kind, sign in SIGNS if sign.search(text)), "text"), default_name)
    except Problem as problem:
        raise ProcedureError(f"line {problem.line}: {problem}") from problem


def _read(data: bytes, kind: str | None, default_name: str) -> tuple[Procedure, list[Remark]]:
    if kind in (None, "json"):
        data = FENCE.sub(b"", data)
    return _imported(data, kind, default_name) if kind else (_read_document(nodes.parse(data), default_name), [])


def _imported(data: bytes, kind: str, default_name: str) -> tuple[Procedure, list[Remark]]:
    from stepwatch.protocols.procedure.importing import documents, json_steps
    from stepwatch.protocols.tables import decoded

    if kind == "json":
        root = json_steps.parse_json(decoded(data))
        if root is None or json_steps.is_own_form(root):
            return _read_document(root, default_name), []
        outline = json_steps.read_json(root)
    else:
        outline = documents.read_outline(data, kind)
    return documents.procedure_from(outline, default_name), sorted(outline.remarks, key=lambda remark: remark.line)


def _read_document(root: nodes.Node | None, default_name: str) -> Procedure:
    if root is None:
        raise Problem(1, "no steps: the file is empty")
    if root.kind != "mapping":
        raise Problem(root.line, f"a procedure is a mapping with `name` and `steps`, not {root.description}")
    given = {key: node for key, node in values.as_mapping(root, ("name", "steps")).items() if not node.is_null}
    name = values.as_text(given["name"], "name") if "name" in given else default_name
    steps = given.get("steps", nodes.Node("list", root.line))
    if steps.kind != "list":
        raise Problem(steps.line, f"steps must be a list, with `- ` before each step, not {steps.description}")
    if not steps.children:
        raise Problem(steps.line, "no steps: list at least one under `steps`")
    if len(steps.children) > MAX_STEPS:
        raise Problem(steps.children[MAX_STEPS].line, f"{len(steps.children)} steps, and the most is {MAX_STEPS}")
    return link(name, [read_draft(node) for node in steps.children])
