import re
from dataclasses import fields
from pathlib import Path

import click
import pytest

import stepwatch
from stepwatch.engines.encoders import ENCODERS
from stepwatch.protocols.report import Finding, Report
from stepwatch.runtime.web.app import build_app
from stepwatch.runtime.web.site import Site
from stepwatch.storage import Store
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


def test_the_list_of_commands_is_whole():
    listed = PAGES[ROOT / "docs/commands.md"]
    assert [name for name in main.list_commands(click.Context(main)) if f"`{name}`" not in listed] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_examples_use_only_commands_and_options_that_exist(page):
    for line in re.findall(r"^stepwatch ([^#\n]+)", "".join(PAGES[page].split("```")[1::2]), re.MULTILINE):
        command, words = main, line.split()
        while isinstance(command, click.Group) and words and words[0].isalpha():
            command = command.get_command(click.Context(command), words.pop(0))
        assert command, line
        assert set(re.findall(r"--[a-z-]+", line)) <= {name for option in command.params for name in option.opts}, line


def test_every_request_of_the_http_api_is_listed(tmp_path):
    text = PAGES[ROOT / "docs/http.md"].replace("V/", "V /").replace(" V", " /api/lessons/{lesson}/versions/{version}")
    with Store(tmp_path / "runs.db") as store:
        paths = build_app(Site(store), None).openapi()["paths"]
    rows = [row.replace(" /", "/") for row in text.splitlines()]
    for path in paths:
        folder, _, last = path.rpartition("/")
        assert any(path in row or (folder in row and f"`/{last}`" in row) for row in rows), path


def test_each_method_of_the_papers_lives_where_it_is_said_to():
    places = re.findall(r"`((?:engines|tools|protocols)/[\w/.]+)`", PAGES[ROOT / "docs/papers.md"])
    assert places
    assert [place for place in places if not (ROOT / "stepwatch" / place).exists()] == []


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
