"""Lines of text as blocks: lists with any kind of mark, wrapped lines, and one step a line."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable

from stepwatch.protocols.procedure.importing.outline import LABEL, Block
from stepwatch.protocols.procedure.importing.wording import (
    is_instruction,
    is_metadata,
    opening_verb,
    topic,
    words_of,
)

NAMED_STEP = re.compile(
    r"((?:step|schritt|étape|paso) ?#?\d{1,4}(?:\.\d{1,3})?)(?: of \d+)?(?: ?[-\u2013\u2014:.)] ?| |$)", re.I
)
NUMBER = re.compile(
    r"\(?(\d{1,3}(?:\.\d{1,3}){0,3}|[a-z]|[ivx]{2,4})(?:\.?\)|[.:] | ?[-\u2013] (?!\d)|\.(?=[A-Z][a-z])|\.$) ?"
)
OUTLINE_NUMBER = re.compile(r"(\d{1,3}(?:\.\d{1,3}){0,3}) (?=[A-Z][a-z]+\b)")  # "3.1 Open", but not "1.5 L"
BULLET = re.compile(r"[-*+o\u2013\u2014>] |[•◦▪▫‣·●○■➢→\uf0b7] ?")
BOX = re.compile(r"(?:\[[ xX]?\]|[☐☑☒□✓✔]) ?")
RULE = re.compile(r"[-=_*~]{3,}|```\w*")
TITLE_WORDS = {"protocol", "procedure", "checklist", "recipe", "instructions", "guide", "sop"}


def split_mark(text: str) -> tuple[str, str]:
    """An item's number, or "" if it has none, and its text."""
    found = NAMED_STEP.match(text) or NUMBER.match(text)
    if not found and (bare := OUTLINE_NUMBER.match(text)):
        rest = text[bare.end() :]
        found = bare if "." in bare[1] or is_instruction(rest) or topic(rest) else None
    return (found[1], text[found.end() :]) if found else ("", text)


def read_plain_text(text: str) -> list[Block]:
    blocks = line_blocks(enumerate(text.split("\n"), 1))
    if _has_only_stray_marks(blocks):
        blocks = line_blocks(enumerate(text.split("\n"), 1), lists=False)
    if len(blocks) > 1 and _is_title(blocks[0], blocks[1:]):
        blocks[0].kind, blocks[0].level = "heading", 1
    if not text.isupper():
        for block, below in itertools.pairwise(blocks):
            shouted = block.text.isupper() and block.text[-1].isalpha() and block.text.count(" ") < 4
            if block.kind == "paragraph" and block.apart and shouted and not below.text.isupper():
                block.kind, block.level = "heading", LABEL
    return blocks


def _has_only_stray_marks(blocks: list[Block]) -> bool:
    """In a file with one step a line, a line or two may happen to begin like an item."""
    items = [block for block in blocks if block.is_item]
    marks = [block.mark.split()[-1] for block in items if block.mark]
    if len(items) > 1 and (len(marks) < len(items) or marks[0] in ("0", "1", "1.0", "1.1", "a", "i")):
        return False
    lines = [block for block in blocks if block.kind == "paragraph"]
    return 0 < len(items) <= sum(is_instruction(block.text) for block in lines) and not NAMED_STEP.match(items[0].mark)


def line_blocks(lines: Iterable[tuple[int, str]], *, lists: bool = True) -> list[Block]:
    blocks: list[Block] = []
    nesting: list[tuple[int, str]] = []  # each open list's indent and style of mark
    previous = ""
    for number, line in lines:
        text, indent = " ".join(line.split()), len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())
        if RULE.fullmatch(text):
            if previous and text[0] in "=-" and blocks[-1].text == previous:
                blocks[-1].kind, blocks[-1].level = "heading", 1 + (text[0] == "-")
            text = ""
        if text:
            block, style = _block(number, text)
            if block.is_item and not lists:
                block = Block("paragraph", number, block.text if block.text and not block.mark else text)
            elif block.level == LABEL and previous and _is_one_more_step(text, blocks[-1]):
                block = Block("paragraph", number, text)
            block.apart = not previous
            within = bool(nesting) and indent > nesting[0][0]
            if block.is_item:
                block.level = _nest(nesting, indent, style)
                blocks.append(block)
            elif previous and _continues(blocks[-1], block, within):
                begins = previous[-1].isalnum() and text[0].isupper() and opening_verb(text) and blocks[-1].text
                blocks[-1].text = f"{blocks[-1].text}{'.' * bool(begins)} {text}".lstrip()
            elif within:
                blocks.append(Block("paragraph", number, text, len(nesting)))
            else:
                nesting.clear()
                blocks.append(block)
        previous = text
    return blocks


def is_label(text: str) -> bool:
    """A line that heads what follows it."""
    words = words_of(text)
    if not words or len(words) > 8 or text[-1] in ".!,;" or ":" in text[:-1]:
        return False
    if text[-1] == ":":
        return bool(topic(text)) or not is_instruction(text)
    return len(words) <= 4 and not text[0].islower() and bool(topic(text)) and not opening_verb(text)


def _is_one_more_step(text: str, above: Block) -> bool:
    """Such as "Sanitise tools", straight below another step."""
    return " " in text and text[-1] != ":" and above.kind == "paragraph" and is_instruction(above.text)


def _block(line: int, text: str) -> tuple[Block, str]:
    if heading := re.match(r"(#{1,6}) ", text):
        return Block("heading", line, text[heading.end() :], len(heading[1])), ""
    bullet = BULLET.match(text)
    text = text[bullet.end() :] if bullet else text
    box = BOX.match(text)
    mark, text = split_mark(text[box.end() :] if box else text)
    if mark:
        return Block("numbered", line, text, mark=mark), re.sub(
            "[a-zA-Z]+", "a", re.sub(r"\d+", "1", mark.removesuffix(".0"))
        )
    if box or bullet:
        return Block("numbered" if box else "bullet", line, text), "-"
    return (Block("heading", line, text, LABEL) if is_label(text) else Block("paragraph", line, text)), ""


def _nest(nesting: list[tuple[int, str]], indent: int, style: str) -> int:
    """A list is inside another if it is indented, or if its marks are "a." or "1.1" under "1."."""
    slack = 0 if style == "-" else 1  # numbers may be aligned on the right
    while nesting and nesting[-1][0] > indent + slack:
        nesting.pop()
    beside = [depth for depth, (other, _) in enumerate(nesting) if abs(other - indent) <= slack]
    same = [depth for depth in beside if nesting[depth][1] == style]
    if same:
        del nesting[same[0] :]
    elif beside and (style == "1" or nesting[beside[0]][1] == "-"):
        del nesting[beside[0] :]
    nesting.append((indent, style))
    return len(nesting)


def _continues(above: Block, block: Block, indented: bool) -> bool:
    if above.kind == "heading" or block.kind == "heading" or is_metadata(block.text):
        return False
    if above.is_item:
        return not above.text or not topic(above.text) or (indented and block.text[0].islower())
    if above.text.endswith(("e.g.", "i.e.", ",")) or above.text[-9:].split()[-1] in ("the", "a", "an", "your"):
        return True
    # A sentence that began with a capital and has not ended.
    unfinished = above.text[0].isupper() and above.text[-1] not in ".!?" and len(above.text) > 40
    return unfinished and not block.text[0].isupper()


def _is_title(block: Block, rest: list[Block]) -> bool:
    first = block.text
    if block.kind == "heading":
        return block.level == LABEL and topic(first) == "steps" and " " in first and first[-1] != ":"
    if block.kind != "paragraph" or is_metadata(first):
        return False
    words, lines = words_of(first), [block for block in rest if block.kind == "paragraph" and not block.level]
    if words[:2] == ["how", "to"] or rest[0].kind != "paragraph":
        return len(words) <= 20
    if first[-1] not in ".!":
        stops = sum(block.text[-1] in ".!" for block in lines)
        if 2 * stops > len(lines) or (len(rest) > 1 and rest[0].apart and not rest[1].apart):
            return True
        if any(block.is_item for block in rest):
            return True
    return not is_instruction(first) and (words[1:2] == ["of"] or bool(TITLE_WORDS.intersection(words)))
