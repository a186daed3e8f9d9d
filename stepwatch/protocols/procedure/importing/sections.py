"""Groups a document's blocks under their headings, and tells what each section is about."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace

from stepwatch.protocols.procedure.importing.outline import LABEL, Block
from stepwatch.protocols.procedure.importing.plain_text import NAMED_STEP, is_label, split_mark
from stepwatch.protocols.procedure.importing.wording import (
    ARTICLES,
    THING_NOUNS,
    is_instruction,
    opening_verb,
    topic,
    words_of,
)


@dataclass
class Section:
    heading: Block | None
    topic: str | None  # its heading's, or else that of the nearest heading around it
    blocks: list[Block] = field(default_factory=list)
    within: tuple[str, ...] = ()  # the headings around its own


def sections_of(blocks: list[Block]) -> list[Section]:
    sections = [Section(None, None)]
    around: list[tuple[int, str | None, str]] = []
    for block in _headings_as_steps(_items_as_headings(blocks)):
        if block.kind == "heading":
            around = [outer for outer in around if outer[0] < block.level]
            about = (topic(block.text) or (around[-1][1] if around else None)) if block.text else "steps"
            sections.append(Section(block if block.text else None, about, within=tuple(text for *_, text in around)))
            around.append((block.level, about, block.text))
            continue
        if _ends_aside(sections[-1], block):
            around = [outer for outer in around if outer[1] != "aside"]
            sections.append(Section(None, around[-1][1] if around else None, within=tuple(text for *_, text in around)))
        sections[-1].blocks.append(block)
    return [replace(section, topic=None) if _is_work_on_things(section) else section for section in sections]


def _is_work_on_things(section: Section) -> bool:
    """Under a heading such as "Mounting hardware" may stand the screws, or how to fit them."""
    if not section.heading or not THING_NOUNS.intersection(words_of(section.heading.text)[-1:]):
        return False
    items = [block.text for block in section.blocks if block.is_item and block.level == 1]
    sentences = [text for text in items if opening_verb(text) and ARTICLES.intersection(words_of(text))]
    return section.topic == "aside" and 2 * len(sentences) > len(items)


def _ends_aside(section: Section, block: Block) -> bool:
    """Steps often follow a list of supplies with no heading of their own."""
    if section.topic != "aside" or not section.blocks or not section.heading or block.level > 1:
        return False
    if NAMED_STEP.match(block.mark) and re.search(r"\D0?1$", block.mark):
        return True
    if section.heading.level == LABEL:
        changes = block.is_item and block.kind != next((b.kind for b in reversed(section.blocks) if b.level < 2), None)
        if (block.apart or changes) and ((" " in block.text and is_instruction(block.text)) or block.mark == "1"):
            return True
    return (
        block.mark == "1" and not section.blocks[-1].mark and section.blocks[-1].is_item and is_instruction(block.text)
    )


def _items_as_headings(blocks: list[Block]) -> list[Block]:
    """An SOP numbers its headings as it does its steps: "1. Purpose", "2. Equipment", "3. Procedure", "3.1 Open"."""
    tops = [block for block in blocks if block.mark and block.level == 1]
    known = [block for block in tops if is_label(block.text) and topic(block.text)]
    if len(known) < 2 or 2 * len(known) < len(tops):
        return blocks
    return [
        replace(block, kind="heading", level=LABEL - 1)
        if block.mark and block.level == 1 and len(block.text.split()) < 8
        else replace(block, level=max(block.level - 1, block.is_item))
        if block.kind != "heading"
        else block
        for block in blocks
    ]


def _headings_as_steps(blocks: list[Block]) -> list[Block]:
    """A heading such as "Step 3: Lift the lid" becomes an item, with what stands under it inside it."""
    headings = [block for block in blocks if block.kind == "heading"]
    outline_levels = {h.level for h in headings if split_mark(h.text)[0] and topic(split_mark(h.text)[1])}
    numbered: dict[int, int] = defaultdict(int)
    for heading in headings:
        numbered[heading.level] += bool(split_mark(heading.text)[0])
    commanding = _commanding_lines(blocks)
    changed: list[Block] = []
    open_level = 0  # of the heading that is now an item
    aside = False  # under a lesser heading within it, such as "Tools"
    for block in blocks:
        mark, text = split_mark(block.text)
        if block.kind != "heading" and NAMED_STEP.match(block.mark) and open_level in (0, LABEL):
            # As a line of text, it is a heading only if it is not a whole sentence.
            open_level, aside = LABEL * (block.level == 1 and not block.text.endswith((".", "!"))), False
            changed.append(block)
        elif block.kind != "heading":
            kind = "quote" if aside else block.kind
            changed.append(replace(block, kind=kind, level=block.level + 1) if open_level else block)
        elif (
            NAMED_STEP.match(mark)
            or (mark and block.level not in outline_levels and numbered[block.level] > 1)
            or block.line in commanding
        ):
            changed.append(replace(block, text=""))  # it still ends the section above
            open_level, aside = block.level, False
            changed.append(Block("numbered", block.line, text, 1, mark))
        elif open_level and block.level > open_level:
            aside = topic(block.text) == "aside"
            changed.append(replace(block, kind="quote" if aside else "paragraph", level=1))
        else:
            open_level, aside = 0, False
            changed.append(replace(block, text=text))
    return changed


def _commanding_lines(blocks: list[Block]) -> set[int]:
    """The headings that are steps with no number: most are instructions, and there is no list under any."""
    lines, commands, heading = set(), 0, None
    for block in blocks:
        if block.kind == "heading":
            heading = block if block.level < LABEL and not topic(block.text) else None
            if heading:
                lines.add(block.line)
                commands += is_instruction(block.text)
        elif block.kind in ("numbered", "table") or (heading and block.is_item):
            return set()
    return lines if commands > 1 and 2 * commands > len(lines) else set()
