"""Chooses the blocks of a document that are its steps."""

from __future__ import annotations

import re
from collections import Counter

from stepwatch.protocols.procedure.importing import branches, wording
from stepwatch.protocols.procedure.importing.items import (
    RANKS,
    Tree,
    entries_of,
    leave_out,
    may_be_step,
    mostly_instructions,
    trees_of,
)
from stepwatch.protocols.procedure.importing.outline import Block, Entry, Outline
from stepwatch.protocols.procedure.importing.sections import Section, sections_of
from stepwatch.protocols.procedure.problems import quoted

VARIANT = re.compile(r"(for|optional|if|alternative\w*|other)\b", re.IGNORECASE)
LONGEST_INTRODUCTION = 3  # paragraphs


def select_steps(blocks: list[Block]) -> Outline:
    outline = Outline()
    blocks = branches.with_or_attached(blocks)
    blocks = _without_title([block for block in blocks if block.kind != "heading" or block.text], outline)
    candidates = [(section, _candidates(section, outline)) for section in sections_of(blocks)]
    filled = [(section, _likeliest(trees)) for section, trees in candidates if trees]
    best = max((RANKS[blocks[0].kind] for _, blocks in filled), default=0)
    declared = max((RANKS[blocks[0].kind] for section, blocks in filled if section.topic == "steps"), default=0)
    parts, remedies = [], []
    for section, trees in candidates:
        remedies += _remedies(section, outline)
        likeliest = _likeliest(trees)
        holds_steps = trees and _holds_steps(section, likeliest, best, declared, only=len(filled) == 1)
        chosen = []
        for tree in trees:
            if holds_steps and RANKS[tree.block.kind] == RANKS[likeliest[0].kind]:
                chosen.append(tree)
            else:
                leave_out(tree, outline)
        parts.append(_section_entries(section, chosen, outline))
    branches.mark_alternatives(parts, [section.heading.text if section.heading else "" for section, _ in candidates])
    outline.entries = [entry for part in parts for entry in part] + remedies
    return outline


def _section_entries(section: Section, trees: list[Tree], outline: Outline) -> list[Entry]:
    items = entries_of(trees, outline)
    item_at = {tree.block.line: item for tree, item in zip(trees, items, strict=True)}
    leads: list[tuple[str, list[Block]]] = [(section.heading.text if section.heading else "", [])]
    for block in section.blocks:
        if block.kind == "paragraph" and not block.level and block.text.endswith(":"):
            leads.append((block.text, []))
        elif block.line in item_at and block.kind in RANKS:
            leads[-1][1].append(block)
    for line, blocks in leads:
        # A second list, or a line of prose, may be the next step and not one more alternative.
        styles = {(block.kind, block.mark.isdecimal()) for block in blocks}
        one_list = len(styles) == 1 and not any(block.apart or not block.is_item for block in blocks[1:])
        under = [item_at[block.line] for block in blocks]
        branches.mark_under(line, under if one_list else [[entry for item in under for entry in item]])
    entries = [entry for item in items for entry in item]
    for heading in (*section.within, *([leads[0][0]] if len(leads) > 1 else [])):
        branches.mark_under(heading, [entries])
    if method := next(filter(branches.METHOD.match, section.within), None):
        branches.make_optional([entries], f"it is under {quoted(method)}")
    return entries


def _is_troubleshooting(section: Section) -> bool:
    headings = (*section.within, section.heading.text if section.heading else "")
    return any("troubleshooting" in wording.words_of(heading) for heading in headings)


def _remedies(section: Section, outline: Outline) -> list[Entry]:
    """The instructions listed for when something goes wrong, which may be at any point in the work."""
    if not _is_troubleshooting(section):
        return []
    entries = []
    for block in section.blocks:
        if block.is_item and wording.is_instruction(block.text) and not wording.is_note(block.text):
            entries.append(Entry(block.line, block.text, branch="it is for troubleshooting", any_time=True))
        else:
            leave_out(Tree(block), outline)
    return entries


def _likeliest(trees: list[Tree]) -> list[Block]:
    rank = max((RANKS[tree.block.kind] for tree in trees), default=0)
    return [tree.block for tree in trees if RANKS[tree.block.kind] == rank]


def _holds_steps(section: Section, blocks: list[Block], best: int, declared: int, *, only: bool) -> bool:
    """`best` is the highest rank in the document, and `declared` the highest under a heading such as "Steps"."""
    rank, instructs = RANKS[blocks[0].kind], mostly_instructions(blocks)
    heading = section.heading.text if section.heading else ""
    if rank == best:
        introduces = not heading and not only and len(blocks) <= LONGEST_INTRODUCTION
        return rank == RANKS["numbered"] or section.topic == "steps" or instructs or not (declared or introduces)
    if wording.topic(heading) == "steps":
        return instructs or rank == declared
    return rank == RANKS["bullet"] and instructs and bool(heading) and not VARIANT.match(heading)


def _without_title(blocks: list[Block], outline: Outline) -> list[Block]:
    """The first heading names the procedure, unless it is one of several like it."""
    texts = [block for block in blocks if block.kind in (*RANKS, "heading")]
    if not texts or texts[0].kind != "heading":
        return blocks
    first = texts[0]
    alone = sum(block.kind == "heading" and block.level <= first.level for block in texts) == 1
    # "Steps" and "## Tools needed" head a section, but "# Bicycle tools" is a title.
    generic = wording.topic(first.text) and (len(wording.words_of(first.text)) == 1 or first.level > 1)
    if generic or re.match(r"(step )?\d+\b[.:)]", first.text, re.IGNORECASE) or not (alone or first.level == 1):
        return blocks
    outline.name = first.text.rstrip(":")
    return [block for block in blocks if block.kind != "heading" or block.text != first.text]


def _candidates(section: Section, outline: Outline) -> list[Tree]:
    troubleshooting = _is_troubleshooting(section)
    if section.heading:
        what = "the section" if section.topic == "aside" and not troubleshooting else "the heading"
        outline.leave_out(section.heading.line, what, section.heading.text)
    if troubleshooting or section.topic == "aside":
        return []
    runs: list[list[Tree]] = []  # each list, and each group of lines
    for tree in trees_of(section.blocks):
        if not runs or runs[-1][0].block.kind != tree.block.kind or (tree.block.apart and not tree.block.is_item):
            runs.append([])
        runs[-1].append(tree)
    commands: Counter[str] = Counter(
        tree.block.kind for run in runs if mostly_instructions([t.block for t in run]) for tree in run
    )
    kept = []
    for run in runs:
        blocks = [tree.block for tree in run]
        if _lists_things(blocks, commands) and not any(tree.children for tree in run):
            outline.leave_out(blocks[0].line, "a list of things, from", blocks[0].text)
            continue
        for tree in run:
            if may_be_step(tree):
                kept.append(tree)
            else:
                leave_out(tree, outline)
    return kept


def _lists_things(blocks: list[Block], commands: Counter[str]) -> bool:
    """`commands` counts the instructions in the same section, by their kind of block."""
    if any(wording.is_instruction(block.text) for block in blocks) or not (blocks[0].is_item or len(blocks) > 1):
        return False
    if 2 * sum(wording.is_supply(block.text) for block in blocks) > len(blocks):
        return True
    brief = all(block.text.count(" ") < 4 for block in blocks)
    instructed = commands["bullet"] or commands["numbered"] or (brief and commands["paragraph"] > 1)
    return blocks[0].kind == "bullet" and bool(instructed)
