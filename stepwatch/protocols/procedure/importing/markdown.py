"""Markdown as blocks of plain text."""

from __future__ import annotations

import html
import itertools
import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

from stepwatch.protocols.procedure.importing.outline import LABEL, Block
from stepwatch.protocols.procedure.importing.plain_text import BOX, line_blocks, split_mark
from stepwatch.protocols.procedure.importing.wording import topic
from stepwatch.protocols.tables import Row

FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(?=\s*(?:[\w-]+ ?[:=]|\1))(.*?)^\1[ \t]*$", re.DOTALL | re.MULTILINE)
TITLE = re.compile(r"^(?:title|name) ?[:=](.+)", re.MULTILINE | re.IGNORECASE)
# Only these are markup: anything else in angle brackets, such as <Enter>, is the user's text.
HTML_TAG = re.compile(
    r"</?(?:a|b|i|u|p|br|hr|em|strong|span|div|img|kbd|code|su[bp]|[uo]l|li|h[1-6]|details|summary|figure|figcaption"
    r"|center|font|small|mark|video|source|picture)(?:\s[^<>]*)?/?>|<!--[^<>]*-->",
    re.IGNORECASE,
)


def without_html(text: str) -> str:
    return html.unescape(HTML_TAG.sub(lambda tag: " " * bool(re.match(r"</?(br|p|li|div)\b", tag[0])), text))


def read_markdown(text: str) -> list[Block]:
    blocks = []
    if front := FRONT_MATTER.match(text):
        if title := TITLE.search(front[2]):
            blocks.append(Block("heading", 1, title[1].strip().strip("\"'").strip(), 1))
        blocks.append(Block("code", 1, "front matter"))
        text = "\n" * front[0].count("\n") + text[front.end() :]
    # People indent lists as they like, and hardly ever mean code by it.
    tokens = iter(MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("code").parse(text))
    return blocks + list(_blocks(tokens))


def _blocks(tokens: Iterator[Token]) -> Iterator[Block]:
    depth = quotes = 0
    item: Token | None = None  # one whose first text is still to come
    for token in tokens:
        line = token.map[0] + 1 if token.map else 0
        if token.type in ("bullet_list_open", "ordered_list_open", "bullet_list_close", "ordered_list_close"):
            depth += token.nesting
        elif token.type.startswith("blockquote"):
            quotes += token.nesting
        elif token.type.startswith("list_item"):
            item = token if token.nesting > 0 else None
        elif token.type == "heading_open" and not item:
            yield Block("heading", line, " ".join(_text(next(tokens)).split()), int(token.tag[1]))
        elif token.type == "table_open":
            yield Block("table", line, level=depth, rows=_rows(tokens))
        elif token.type == "fence":
            yield Block("code", line, "code", depth)
        elif token.type == "html_block":
            yield Block("code", line, "HTML", depth)
        elif token.type == "inline":
            if any(child.type == "image" for child in token.children or ()):
                yield Block("picture", line, level=depth + 1)
            if quotes:
                yield Block("quote", line, " ".join(_text(token).split()), depth)
            elif _text(token).strip():
                yield from _paragraph(token, line, depth, item)
                item = None


def _paragraph(inline: Token, line: int, depth: int, item: Token | None) -> list[Block]:
    """Its lines may hold lists that Markdown does not know, such as "a)" and "Step 2:"."""
    lines = _text(inline).split("\n")
    source = inline.content.split("\n")[0].strip()
    if item and re.fullmatch(r"\[[^\]]*\]\(#[^)]*\)", source):
        return [Block("link", line, lines[0], depth)]
    heading = []
    bold = re.fullmatch(r"(\*\*|__)[^*_]+\1:?", source) and not lines[0].rstrip().endswith((".", "!"))
    if bold and not depth:
        heading, lines, line = [Block("heading", line, " ".join(lines[0].split()), LABEL)], lines[1:], line + 1
    if item:
        first = " ".join(lines[0].split())
        box = BOX.match(first)
        own, first = split_mark(first[box.end() :] if box else first)
        mark = item.info or own
        lines[0] = f"{'1.' if mark or box else '-'} {first}"
    blocks = line_blocks(enumerate(lines, line))
    for block in blocks:
        if block.kind == "heading" and depth and not topic(block.text):
            block.kind, block.level = "paragraph", 0
        if block.kind != "heading":
            block.level += depth - bool(item and block.level)
    if item and blocks:
        blocks[0].mark, blocks[0].apart = mark, False
    return heading + blocks


def _rows(tokens: Iterator[Token]) -> list[Row]:
    rows: list[Row] = []
    while (token := next(tokens)).type != "table_close":
        if token.type == "tr_open" and token.map:
            rows.append(Row(token.map[0] + 1, []))
        elif token.type == "inline":
            rows[-1].cells.append(" ".join(_text(token).split()))
    return [row for row in rows if any(row.cells)]


def _text(inline: Token) -> str:
    parts: list[str] = []
    struck = 0
    children = inline.children or []
    for child, following in itertools.zip_longest(children, children[1:]):
        if child.tag == "s":
            struck += child.nesting
        elif child.tag == "em" and following and following.content[:1].isdigit() and "".join(parts[-1:])[-1:].isdigit():
            parts.append(child.markup)  # 2*3*4
        elif child.type in ("softbreak", "hardbreak"):
            parts.append("\n")
        elif child.type in ("text", "code_inline") and not struck:
            parts.append(child.content)
        elif child.type == "html_inline" and not child.content.startswith("<!--"):
            parts.append(without_html(child.content))
    return "".join(parts)
