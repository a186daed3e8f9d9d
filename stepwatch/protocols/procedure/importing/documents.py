"""From a document of any kind to its procedure."""

from __future__ import annotations

import re
from dataclasses import replace

from stepwatch.protocols.procedure import values
from stepwatch.protocols.procedure.drafts import Draft, read_draft
from stepwatch.protocols.procedure.importing.columns import NUMBER, find_header
from stepwatch.protocols.procedure.importing.markdown import read_markdown
from stepwatch.protocols.procedure.importing.outline import Entry, Outline, Remark
from stepwatch.protocols.procedure.importing.plain_text import read_plain_text
from stepwatch.protocols.procedure.importing.proposals import with_proposals
from stepwatch.protocols.procedure.importing.selection import select_steps
from stepwatch.protocols.procedure.importing.spreadsheets import read_separated, read_workbook
from stepwatch.protocols.procedure.linking import link, with_ids
from stepwatch.protocols.procedure.model import MAX_STEPS, Procedure
from stepwatch.protocols.procedure.nodes import Node
from stepwatch.protocols.procedure.problems import Problem, quoted
from stepwatch.protocols.tables import decoded, separated_rows

MAX_LINES = 20_000
CONTROL = re.compile("[\x00-\x08\x0e-\x1b]")


def read_outline(data: bytes, kind: str) -> Outline:
    if kind == "workbook":
        return read_workbook(data)
    text = decoded(data)
    if (lines := text.count("\n")) > MAX_LINES:
        raise Problem(MAX_LINES + 1, f"{lines:,} lines, and the most is {MAX_LINES:,}")
    if kind != "table" and (found := CONTROL.search(text)):  # it would hide a list's mark
        raise Problem(text.count("\n", 0, found.start()) + 1, f"text holds the control character {quoted(found[0])}")
    if kind == "markdown":
        return select_steps(read_markdown(text))
    if kind == "table" or _is_tabbed_table(text):
        return read_separated(text)
    return select_steps(read_plain_text(text))


def procedure_from(outline: Outline, default_name: str) -> Procedure:
    """Adds what it proposes to the outline's remarks."""
    entries = outline.entries
    if all(entry.any_time for entry in entries):
        raise Problem(
            1, "no steps were found; write them as a list, or in a table under a header such as 'Instruction'"
        )
    if len(entries) > MAX_STEPS:
        raise Problem(entries[MAX_STEPS].line, f"{len(entries)} steps, and the most is {MAX_STEPS}")
    drafts = with_ids([_draft(entry) for entry in entries])
    steps = with_proposals([draft.step for draft in drafts], outline)
    ids = _ids_by_name(entries, [step.id for step in steps])
    drafts = [
        replace(draft, step=step, after={} if entry.any_time else _after(entry, ids))
        for draft, step, entry in zip(drafts, steps, entries, strict=True)
    ]
    _note_numbering(outline)
    return link(values.as_text(Node("text", 1, outline.name.strip() or default_name), "name"), drafts)


def _is_tabbed_table(text: str) -> bool:
    """As a spreadsheet saves text."""
    rows = separated_rows("\n".join(line[:1000] for line in text.split("\n", 10)[:10]), "\t")
    return (header := find_header(rows)) is not None and sum(map(bool, rows[header].cells)) > 1


def _draft(entry: Entry) -> Draft:
    fields = {"text": Node("text", entry.line, entry.text), **entry.fields}
    fields.pop("after", None)
    children = [node for key, value in fields.items() for node in (Node("text", entry.line, key), value)]
    return read_draft(Node("mapping", entry.line, children=children))


def _ids_by_name(entries: list[Entry], ids: list[str]) -> dict[str, list[str]]:
    """Each way of naming a step. An id means its own step, whatever else has that name."""
    numbered = any(entry.number for entry in entries) or any(step_id.isdecimal() for step_id in ids)
    named: dict[str, list[str]] = {}
    for position, (entry, step_id) in enumerate(zip(entries, ids, strict=True), 1):
        for name in {
            _key(entry.number if numbered else str(position)),
            _key(entry.title),
            _key(entry.text),
            _key(step_id),
        }:
            named.setdefault(name, []).append(step_id)
    return named | {step_id: [step_id] for step_id in ids}


def _key(name: str) -> str:
    number = NUMBER.fullmatch(name)
    return number[1].removesuffix(".0").lstrip("0") or "0" if number else name.casefold().rstrip(".")


def _after(entry: Entry, ids: dict[str, list[str]]) -> dict[str, int] | None:
    if "after" not in entry.fields:
        return None
    cell = entry.fields["after"].text
    names = [cell] if _key(cell) in ids else re.split(r"[,;&+/]| and |(?<=\d) (?=\d)", cell.strip("[]"))
    after = {}
    for name in filter(None, map(str.strip, names)):
        span = None if _key(name) in ids else re.fullmatch(r"(\d{1,3}) ?[-\u2013] ?(\d{1,3})", name)
        for one in map(str, range(int(span[1]), int(span[2]) + 1)) if span and int(span[1]) < int(span[2]) else [name]:
            found = ids.get(one) or ids.get(_key(one)) or [one]  # linking knows the one_of names, and names a stranger
            if len(found) > 1:
                raise Problem(entry.line, f"{quoted(one)} in after could be any of {', '.join(found)}; give them ids")
            after[found[0]] = entry.line
    return after


def _note_numbering(outline: Outline) -> None:
    """Step-time files count steps from the top, so a person who goes by the document's numbers would be misread."""
    if len({entry.number for entry in outline.entries}) == 1 or "id" in outline.entries[0].fields:
        return
    for position, entry in enumerate(outline.entries, 1):
        if entry.number and _key(entry.number) != str(position):
            advice = f"the step numbered {entry.number} is step {position}; in step times, name steps by id or text"
            outline.remarks.append(Remark(entry.line, "note", advice))
            return
