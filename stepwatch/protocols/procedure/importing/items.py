"""From a list's items, with all that is nested in them, to steps."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from stepwatch.protocols.procedure.importing import branches, wording
from stepwatch.protocols.procedure.importing.columns import find_header, read_rows
from stepwatch.protocols.procedure.importing.outline import Block, Entry, Outline
from stepwatch.protocols.procedure.importing.plain_text import NAMED_STEP

RANKS = {"table": 3, "numbered": 3, "bullet": 2, "paragraph": 1}  # how plainly a block says that it is a step
MAX_DEPTH = 20


@dataclass
class Tree:
    block: Block
    children: list[Tree] = field(default_factory=list)


def trees_of(blocks: list[Block]) -> list[Tree]:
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


def may_be_step(tree: Tree) -> bool:
    block = tree.block
    if block.kind == "table":
        return find_header(block.rows[:1]) is not None
    if block.kind not in RANKS or wording.is_note(block.text):
        return False
    if tree.children and wording.topic(block.text) == "aside":
        return False
    return block.kind == "numbered" or not wording.is_metadata(block.text)


def mostly_instructions(blocks: list[Block]) -> bool:
    return 2 * sum(wording.is_instruction(block.text) for block in blocks) > len(blocks)


def entries_of(trees: list[Tree], outline: Outline) -> list[list[Entry]]:
    """The steps of each of some items that stand side by side."""
    items = [list(_entries(tree, outline)) for tree in trees]
    branches.mark_alternatives(items, [tree.block.text for tree in trees])
    return items


def _entries(tree: Tree, outline: Outline) -> Iterator[Entry]:
    """Numbered items within an item are steps of their own. Bullets and paragraphs are its details."""
    block = tree.block
    if block.kind == "table":
        yield from read_rows(block.rows, outline)
        return
    inner = [child for child in tree.children if may_be_step(child)]
    bullets = [child.block for child in inner if child.block.kind == "bullet"]
    only_heads = not wording.is_instruction(block.text) and len(block.text.split()) < 6
    only_heads &= not NAMED_STEP.match(block.mark)
    chooses = branches.is_choice(block.text)
    asks = block.text.endswith(("?", ":")) and branches.is_condition(block.text) and "," not in block.text
    rank = 2 if (only_heads or chooses or asks) and mostly_instructions(bullets) else 3
    steps = [child for child in inner if RANKS[child.block.kind] >= rank]
    if all(wording.is_supply(child.block.text) for child in steps):  # "Mix:", and then what to mix
        steps = []
    own = {id(child) for child in steps}
    text = block.text
    for child in tree.children:
        if id(child) not in own:
            text = _with_details(text, child, outline)
    items = entries_of(steps, outline)
    branches.mark_under(block.text if chooses else text, items)
    if steps and (chooses or not text.endswith((".", "!")) or not wording.is_instruction(text)):
        outline.leave_out(block.line, "the heading", text)
    elif text:
        yield Entry(block.line, text, number=block.mark)
    for item in items:
        yield from item


def _with_details(text: str, tree: Tree, outline: Outline) -> str:
    if tree.block.kind == "table" or not may_be_step(tree):
        leave_out(tree, outline)
        return text
    joint = " " if text.endswith((".", "!", "?", ":", ";", ",")) else "; " if ": " in text else ": "
    text = joint.join(filter(None, [text, tree.block.text]))
    for child in tree.children:
        text = _with_details(text, child, outline)
    return text


def leave_out(tree: Tree, outline: Outline) -> None:
    block = tree.block
    if block.kind in ("picture", "table"):
        outline.leave_out(block.line, f"a {block.kind}")
    elif block.kind == "code":
        outline.leave_out(block.line, block.text)
    else:
        outline.leave_out(block.line, "the text", block.text)
