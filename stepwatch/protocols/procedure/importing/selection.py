"""Chooses the blocks of a document that are its steps."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from stepwatch.protocols.procedure.importing import wording
from stepwatch.protocols.procedure.importing.columns import find_header, read_rows
from stepwatch.protocols.procedure.importing.outline import Block, Entry, Outline
from stepwatch.protocols.procedure.importing.plain_text import NAMED_STEP
from stepwatch.protocols.procedure.importing.sections import Section, sections_of

RANKS = {"table": 3, "numbered": 3, "bullet": 2, "paragraph": 1}  # how plainly a block says that it is a step
VARIANT = re.compile(r"(for|optional|if|alternative\w*|other)\b", re.IGNORECASE)
LONGEST_INTRODUCTION = 3  # paragraphs
MAX_DEPTH = 20


@dataclass
class Tree:
    block: Block
    children: list[Tree] = field(default_factory=list)


def select_steps(blocks: list[Block]) -> Outline:
    outline = Outline()
    blocks = _without_title([block for block in blocks if block.kind != "heading" or block.text], outline)
    candidates = [(section, _candidates(section, outline)) for section in sections_of(blocks)]
    filled = [(section, _likeliest(trees)) for section, trees in candidates if trees]
    best = max((RANKS[blocks[0].kind] for _, blocks in filled), default=0)
    declared = max((RANKS[blocks[0].kind] for section, blocks in filled if section.topic == "steps"), default=0)
    for section, trees in candidates:
        likeliest = _likeliest(trees)
        holds_steps = trees and _holds_steps(section, likeliest, best, declared, only=len(filled) == 1)
        for tree in trees:
            if holds_steps and RANKS[tree.block.kind] == RANKS[likeliest[0].kind]:
                outline.entries += _entries(tree, outline)
            else:
                _leave_out(tree, outline)
    return outline


def _likeliest(trees: list[Tree]) -> list[Block]:
    rank = max((RANKS[tree.block.kind] for tree in trees), default=0)
    return [tree.block for tree in trees if RANKS[tree.block.kind] == rank]


def _holds_steps(section: Section, blocks: list[Block], best: int, declared: int, *, only: bool) -> bool:
    """`best` is the highest rank in the document, and `declared` the highest under a heading such as "Steps"."""
    rank, instructs = RANKS[blocks[0].kind], _mostly_instructions(blocks)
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
    if section.topic == "aside":
        if section.heading:
            outline.leave_out(section.heading.line, "the section", section.heading.text)
        return []
    if section.heading:
        outline.leave_out(section.heading.line, "the heading", section.heading.text)
    runs: list[list[Tree]] = []  # each list, and each group of lines
    for tree in _trees(section.blocks):
        if not runs or runs[-1][0].block.kind != tree.block.kind or (tree.block.apart and not tree.block.is_item):
            runs.append([])
        runs[-1].append(tree)
    commands: Counter[str] = Counter(
        tree.block.kind for run in runs if _mostly_instructions([t.block for t in run]) for tree in run
    )
    kept = []
    for run in runs:
        blocks = [tree.block for tree in run]
        if _lists_things(blocks, commands) and not any(tree.children for tree in run):
            outline.leave_out(blocks[0].line, "a list of things, from", blocks[0].text)
            continue
        for tree in run:
            if _may_be_step(tree):
                kept.append(tree)
            else:
                _leave_out(tree, outline)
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


def _trees(blocks: list[Block]) -> list[Tree]:
    roots: list[Tree] = []
    items: list[Tree] = []  # the open ones
    for block in blocks:
        tree = Tree(block)
        while items and (items[-1].block.level > block.level - block.is_item or len(items) > MAX_DEPTH):
            items.pop()
        (items[-1].children if items else roots).append(tree)
        if block.is_item:
            items.append(tree)
    return roots


def _may_be_step(tree: Tree) -> bool:
    block = tree.block
    if block.kind == "table":
        return find_header(block.rows[:1]) is not None
    if block.kind not in RANKS or wording.is_note(block.text):
        return False
    if tree.children and wording.topic(block.text) == "aside":
        return False
    return block.kind == "numbered" or not wording.is_metadata(block.text)


def _mostly_instructions(blocks: list[Block]) -> bool:
    return 2 * sum(wording.is_instruction(block.text) for block in blocks) > len(blocks)


def _entries(tree: Tree, outline: Outline) -> Iterator[Entry]:
    """Numbered items within an item are steps of their own. Bullets and paragraphs are its details."""
    block = tree.block
    if block.kind == "table":
        yield from read_rows(block.rows, outline)
        return
    inner = [child for child in tree.children if _may_be_step(child)]
    bullets = [child.block for child in inner if child.block.kind == "bullet"]
    only_heads = not wording.is_instruction(block.text) and len(block.text.split()) < 6
    only_heads &= not NAMED_STEP.match(block.mark)
    rank = 2 if only_heads and _mostly_instructions(bullets) else 3
    steps = [child for child in inner if RANKS[child.block.kind] >= rank]
    if all(wording.is_supply(child.block.text) for child in steps):  # "Mix:", and then what to mix
        steps = []
    own = {id(child) for child in steps}
    text = block.text
    for child in tree.children:
        if id(child) not in own:
            text = _with_details(text, child, outline)
    if steps and (not text.endswith((".", "!")) or not wording.is_instruction(text)):
        outline.leave_out(block.line, "the heading", text)
    elif text:
        yield Entry(block.line, text, number=block.mark)
    for child in steps:
        yield from _entries(child, outline)


def _with_details(text: str, tree: Tree, outline: Outline) -> str:
    if tree.block.kind == "table" or not _may_be_step(tree):
        _leave_out(tree, outline)
        return text
    joint = " " if text.endswith((".", "!", "?", ":", ";", ",")) else "; " if ": " in text else ": "
    text = joint.join(filter(None, [text, tree.block.text]))
    for child in tree.children:
        text = _with_details(text, child, outline)
    return text


def _leave_out(tree: Tree, outline: Outline) -> None:
    block = tree.block
    if block.kind in ("picture", "table"):
        outline.leave_out(block.line, f"a {block.kind}")
    elif block.kind == "code":
        outline.leave_out(block.line, block.text)
    else:
        outline.leave_out(block.line, "the text", block.text)
