"""Reads a procedure from a YAML or JSON file."""

from __future__ import annotations

import os
from pathlib import Path

from stepwatch.protocols.errors import ProcedureError
from stepwatch.protocols.procedure import nodes, values
from stepwatch.protocols.procedure.drafts import read_draft
from stepwatch.protocols.procedure.linking import link
from stepwatch.protocols.procedure.model import MAX_STEPS, Procedure
from stepwatch.protocols.procedure.problems import Problem

MAX_FILE_BYTES = 1_000_000


def read_procedure(path: str | os.PathLike[str]) -> Procedure:
    """Raises ProcedureError with the file, the line and the cause."""
    path = Path(path)
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise ProcedureError(f"{path}: cannot read the procedure: {error.strerror}") from error
    if len(data) > MAX_FILE_BYTES:
        raise ProcedureError(f"{path}: too large for a procedure, which is YAML of at most {MAX_FILE_BYTES:,} bytes")
    try:
        return _read_document(nodes.parse(data), default_name=path.stem)
    except Problem as problem:
        raise ProcedureError(f"{path}:{problem.line}: {problem}") from problem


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
