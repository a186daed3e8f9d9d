import re
from dataclasses import fields
from pathlib import Path

import click
import pytest

import stepwatch
from stepwatch.engines.encoders import ENCODERS
from stepwatch.protocols.report import Finding, Report
from stepwatch.tools.cli import main

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}


def anchors(text):
    headings = re.findall(r"^#+ (.+)", text, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("name", main.list_commands(click.Context(main)))
def test_one_page_has_each_command_with_all_its_options(name):
    command = main.get_command(click.Context(main), name)
    words = [f"stepwatch {name}", *(option.opts[0] for option in command.params if isinstance(option, click.Option))]
    assert any(all(word in text for word in words) for text in PAGES.values())


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page]):
        path = (page.parent / target).resolve() if target else page
        assert path.exists(), target
        assert not anchor or anchor in anchors(PAGES[path]), f"{target}#{anchor}"


def test_the_readme_lists_every_page():
    assert [
        path.name for path in ROOT.glob("docs/*.md") if f"(docs/{path.name})" not in PAGES[ROOT / "README.md"]
    ] == []


def test_every_model_has_its_licence():
    rows = PAGES[ROOT / "docs/encoders.md"].splitlines()
    for name, spec in ENCODERS.items():
        assert any(f"`{name}`" in row and spec.licence in row for row in rows), name


def test_the_api_and_the_report_are_described_whole():
    assert [name for name in stepwatch.__all__ if f"`{name}" not in PAGES[ROOT / "docs/python.md"]] == []
    names = [field.name for field in (*fields(Report), *fields(Finding))]
    assert [name for name in names if f'"{name}":' not in PAGES[ROOT / "docs/findings.md"]] == []
