"""Steps that not every run does: choices, and work under a condition. In doubt a step is optional."""

from __future__ import annotations

import re
from dataclasses import replace

from stepwatch.protocols.procedure.importing.outline import Block, Entry
from stepwatch.protocols.procedure.problems import quoted

CHOICE = re.compile(
    r"\b(?:(?:choose|pick|select|do|use|perform|follow) (?:(?:only|just|exactly) )?(?:one|either)"
    r"(?: (?:option|method|way))?|(?:one|either) of (?:the following|these)(?: \w+){0,2}"
    r"|one of (?:two|three) (?:ways|methods|options)|either)(?: below)?\W*$",
    re.IGNORECASE,
)
CONDITION = re.compile(
    r"\b(?:if|unless|otherwise|else|in case|in the event|should (?:you|the|it)|depending|optional(?:ly)?|options?"
    r"|alternat\w+|variant|choose|choice|either|one of|one or more|any of|only|troubleshooting"
    r"|(?:as|where) (?:needed|necessary|required|applicable|desired|appropriate))\b|\?\W*$"
    r"|^\W*(?:or\b|when(?:ever)? (?!(?:you(?: are|'re| have) )?(?:done|finished|ready))|for (?!the |each |all |every ))"
    r"|\b(?:for|on|with) .{0,40}\b(?:models?|versions?)\b",
    re.IGNORECASE,
)
METHOD = re.compile(r"\W*(?:method|option|alternative|variant|approach|way) #?(?:[a-z]|\d{1,2}|one|two|three)\b", re.I)
LONE_OR = re.compile(r"\W*or\W*", re.IGNORECASE)
LAST_OR = re.compile(
    r"(?<!\bthe)(?<!\bin)(?<!\bto)[,;:]? [-(\u2013\u2014 ]{0,4}or\W{0,4}$", re.IGNORECASE
)  # not a room
FIRST_OR = re.compile(r"\W*(?:or|alternatively|otherwise)[,:]? ", re.IGNORECASE)
LONGEST = 300  # characters of a line that are searched


def is_choice(text: str) -> bool:
    return bool(CHOICE.search(text[-LONGEST:]))


def is_condition(line: str) -> bool:
    return any(CONDITION.search(CHOICE.sub("", end)) for end in (line[:LONGEST], line[-LONGEST:]))


def mark_under(line: str, items: list[list[Entry]]) -> None:
    """`items` holds the steps of each item under a heading or a parent line."""
    why = f"it is under {quoted(line)}"
    if METHOD.match(line):
        return  # `mark_alternatives` weighs it against the others like it
    if is_condition(line):
        make_optional(items, why)
    elif is_choice(line):
        make_alternatives(items, why)


def make_optional(items: list[list[Entry]], why: str) -> None:
    for entry in (entry for item in items for entry in item):
        entry.branch, entry.choice = why, None


def make_alternatives(items: list[list[Entry]], why: str) -> None:
    """`one_of` joins single steps only, so alternatives of several steps are optional."""
    entries = [entry for item in items for entry in item]
    choices = {entry.choice for entry in entries}
    plain = len(choices) == 1 and (None not in choices or not any(entry.branch for entry in entries))
    make_optional(items, why)
    if plain and len(items) > 1 and all(len(item) == 1 for item in items):
        for entry in entries:
            entry.choice = entries[0].line


def mark_alternatives(items: list[list[Entry]], captions: list[str]) -> None:
    """Among items or sections side by side: those that "or" joins, and those captioned like "Method A"."""
    runs: list[list[list[Entry]]] = []
    above = ""
    methods = [item for item, caption in zip(items, captions, strict=True) if METHOD.match(caption)]
    for item, caption in zip(items, captions, strict=True):
        if not item:
            continue
        joined = bool(runs) and _take_or(runs[-1][-1][-1])
        if joined or (runs and (FIRST_OR.match(caption) or (METHOD.match(caption) and METHOD.match(above)))):
            runs[-1].append(item)
        else:
            runs.append([item])
        above = caption
    why = "the text gives it an alternative"
    choices = [run for run in runs if len(run) > 1]
    for run in choices:
        make_alternatives(run, why)
    if len(methods) > 1:  # also those with something else between them
        make_optional([item for item in methods if item and not item[0].branch], why)
    # Where the numbers start again, the "or" stands between whole lists.
    if any(len(run[0]) == len(run[1]) == 1 and run[0][0].number != run[1][0].number == "1" for run in choices):
        make_optional(items, why)


def mark_rows(entries: list[Entry]) -> list[Entry]:
    """The same for a table, where an "or" may have a row of its own."""
    kept: list[Entry] = []
    for entry in entries:
        if kept and LONE_OR.fullmatch(entry.text[:LONGEST]):
            kept[-1].text += " or"
        else:
            kept.append(entry)
    mark_alternatives([[entry] for entry in kept], [entry.text for entry in kept])
    return kept


def with_or_attached(blocks: list[Block]) -> list[Block]:
    """An "or" on a line of its own goes to the end of the text above, where a wrapped one already is."""
    kept: list[Block] = []
    above = None
    for block in blocks:
        if above is not None and LONE_OR.fullmatch(block.text[:LONGEST]):
            kept[above] = replace(kept[above], text=f"{kept[above].text} or")
            continue
        if block.is_item or (block.kind == "paragraph" and not block.level):
            above = len(kept)
        kept.append(block)
    return kept


def _take_or(entry: Entry) -> bool:
    found = LAST_OR.search(entry.text, max(len(entry.text) - 20, 0))
    if found:
        entry.text = entry.text[: found.start()]
    return bool(found)
