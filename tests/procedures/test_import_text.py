"""Markdown and plain text, as people write instructions."""

import re

import pytest

from stepwatch.protocols.errors import ProcedureError
from stepwatch.protocols.procedure import read_procedure

A, B, C = STEPS = ["Loosen the axle nuts", "Lift out the wheel", "Deflate the tube"]
NUMBERED = f"1. {A}\n2. {B}\n3. {C}\n"
BULLETS = f"- {A}\n- {B}\n- {C}\n"

EITHER = {
    "numbered": NUMBERED,
    "bullets": BULLETS,
    "lines": f"{A}\n{B}\n{C}",
    "paragraphs": f"{A}\n\n{B}\n\n{C}",
    "brackets": f"1) {A}\n2) {B}\n3) {C}",
    "parentheses": f"(1) {A}\n(2) {B}\n(3) {C}",
    "letters": f"a. {A}\nb. {B}\nc. {C}",
    "tight": f"1.{A}\n2.{B}\n3.{C}",
    "dashes": f"1 - {A}\n2 - {B}\n3 - {C}",
    "tabs": f"1\t{A}\n2\t{B}\n3\t{C}",
    "dots": f"• {A}\n• {B}\n• {C}",
    "indented": f"    1. {A}\n    2. {B}\n    3. {C}",
    "aligned": f" 9. {A}\n10. {B}\n11. {C}",
    "boxes": f"- [ ] {A}\n- [x] {B}\n- [ ] {C}",
    "bare boxes": f"☐ {A}\n☐ {B}\n[ ] {C}",
    "named": f"Step 1: {A}\nStep 2: {B}\nSTEP 3 - {C}",
    "named above": f"Step 1\n{A}\n\nStep 2\n{B}\n\nStep 3\n{C}",
    "wrapped": f"1. Loosen the\n   axle nuts\n2. Lift out\nthe wheel\n3. {C}",
    "windows": "\ufeff" + NUMBERED.replace("\n", "\r\n"),
    "old mac": NUMBERED.replace("\n", "\r"),
    "tools first": f"Tools:\n- Spanner\n- Tyre levers\n\n{NUMBERED}",
    "tools, then bullets": f"You will need:\n- Spanner\n- Pump\n\nSteps:\n{BULLETS}",
    "tools as lines": f"Tools\nSpanner\nPump\n\nInstructions\n{A}\n{B}\n{C}",
    "numbered tools": f"Parts list\n1. Spanner\n2. Pump\n\nProcedure\n{NUMBERED}",
    "unheaded supplies": f"- 2 tyre levers\n- 1 pump\n\nNow to work.\n\n{BULLETS}",
    "metadata": f"Author: the workshop\nTime: 20 min\nTools: spanner, pump\n\n{A}\n{B}\n{C}\n\nWritten by the workshop",
    "notes": f"1. {A}\n\nNote: they are tight.\n\n2. {B}\n   - Tip: hold the brake open\n3. {C}\n\nNotes:\n"
    f"- Check it twice",
    "sections": f"Wheel:\n1. {A}\n2. {B}\n\nTyre:\n1. {C}",
    "sub-steps": f"1. Free the wheel:\n   a. {A}\n   b. {B}\n2. {C}.".removesuffix("."),
    "sub-numbers": f"1. The wheel\n   1. {A}\n   2. {B}\n2. {C}",
    "grouped bullets": f"- Wheel\n  - {A}\n  - {B}\n- Tyre\n  - {C}",
    "sop": "1. Purpose\nTo mend a puncture.\n\n2. Equipment\n- Spanner\n\n3. Procedure\n"
    f"3.1 {A}\n3.2 {B}\n3.3 {C}\n\n4. References\n- The maker's manual",
    "amounts as lines": f"2 tyre levers\n1 pump\nsome chalk\n\n{A}\n{B}\n{C}",
    "things, then prose": f"- spanner\n- chalk\n\n{A}\n\n{B}\n\n{C}",
    "underlined": f"Mend a tyre\n===========\n\nTools\n-----\n* Spanner\n\nMethod\n------\n{BULLETS}",
}
MARKDOWN = {
    "front matter": f"---\ntitle: Tyre\ntags:\n- bikes\n---\n![A wheel](w.png)\n\n- ⏲️ Total time: 5 min\n\n{NUMBERED}",
    "markup": f"1. **Loosen** the [axle nuts](n.html)\n2. Lift <b>out</b> the `wheel` ![](w.png)\n3. {C} ~~twice~~",
    "step headings": f"# Tyre\n## What you'll need\n- Pump\n## Step 1: {A}\n## Step 2: {B}\n> Mind the brake\n"
    f"## Step 3\n{C}\n### Tools\n- Pin\n## Contributors\n- The workshop",
    "bold steps": f"**Step 1:** {A}\n\n**Step 2: {B}**\n\n**Step 3**\n\n{C}",
    "numbered headings": f"# Tyre\n### 1. {A}\n### 2. {B}\n### 3. {C}",
    "steps with lists": f"# Tyre\n## Step 1: Wheel\n1. {A}\n2. {B}\n## Step 2: Tyre\n1. {C}",
    "sop headings": f"# Tyre\n## 1. Scope\nAll bikes.\n## 2. Materials\n1. Pump\n## 3. Procedure\n"
    f"### 3.1 Wheel\n- {A}\n- {B}\n"
    f"### 3.2 Tyre\n- {C}\n## 4. Revision history\n| Date | Description |\n|-|-|\n| May | New |",
    "contents": f"# Tyre\n1. [Wheel](#wheel)\n2. [Tube](#tube)\n## Wheel\n1. {A}\n2. {B}\n## Tube\n- {C}",
    "table": f"# Tyre\n| Item | Qty |\n|-|-|\n| Pump | 1 |\n\n| # | Action |\n|-|-|\n| 1 | {A} |\n| 2 | {B} |\n"
    f"| 3 | {C} |",
    "prose": f"# Tyre\nA quick job.\n## Materials for one wheel\n### Dry\n- Patch\n## Method\n{A}\n\n{B}\n\n{C}",
    "bold labels": f"**Tools required**\n- [ ] Pump\n\n**Equipment check**\n- [ ] {A}\n- [ ] {B}\n- [ ] {C}",
    "code and comments": f"<!-- 1. Draft -->\n1. {A}\n   ```\n   1. x\n   ```\n2. {B}\n3. {C}\n\n"
    f"## Notes\n1. Try again",
    "variant": f"## Directions\n{NUMBERED}### For a rear wheel\n- Shift to the smallest cog",
    "steps after an aside": f"# Tyre\n## Safety\n1. Wear gloves\n## Step 1 — {A}\n## Step 2\n* {B}\n## Step 3: {C}",
    "headings alone": f"# Tyre\n## Tools\n- Pump\n## {A}\n## {B}\n## {C}",
    "work on things": f"# Tyre\n## Mounting hardware\n1. {A}\n2. {B}\n## Tube\n1. {C}",
    "title like an aside": f"# Bicycle tools\n{BULLETS}",
}


def texts(procedure):
    return [step.text for step in procedure.steps]


@pytest.mark.parametrize("suffix", [".md", ".txt"])
@pytest.mark.parametrize("name", EITHER)
def test_lists(read, name, suffix):
    assert texts(read(EITHER[name], suffix)) == STEPS


@pytest.mark.parametrize("name", MARKDOWN)
def test_markdown(read, name):
    assert texts(read(MARKDOWN[name], ".MD")) == STEPS


@pytest.mark.parametrize(
    ("content", "suffix", "name"),
    [
        (f"---\ntitle: 'Tyre: front'\n---\n# Tyre: front\n{NUMBERED}", ".md", "Tyre: front"),
        (f"# Mend a tyre\n{NUMBERED}", ".md", "Mend a tyre"),
        (f"# Steps\n{NUMBERED}", ".md", "task"),
        (f"Mend a tyre\n{NUMBERED}", ".txt", "Mend a tyre"),
        (f"Mend a tyre\n\n{A}\n{B}\n{C}", ".txt", "Mend a tyre"),
        (f"Mend a tyre\n{A}.\n{B}.\n{C}.", ".txt", "Mend a tyre"),
        (f"Puncture Procedure\n{A}\n{B}\n{C}", ".txt", "Puncture Procedure"),
    ],
)
def test_the_title_is_the_name(read, content, suffix, name):
    procedure = read(content, suffix)
    assert (procedure.name, len(procedure.steps)) == (name, 3)


def test_details_stay_with_their_step(read):
    content = "## Step 1: Battery\nPull the tab.\n\n- Keep it level\n## Step 2\nMix:\n1. 5 g resin\n2. 1 g hardener"
    assert texts(read(content, ".md")) == ["Battery: Pull the tab. Keep it level", "Mix: 5 g resin; 1 g hardener"]


def test_a_line_that_only_looks_like_an_item_makes_no_list(read):
    lines = ["Weigh the salt.", "0.5 L Water goes in next.", "2) is the mark to fill to.", "Stir it.", "Close the jar."]
    assert texts(read("\n".join(lines), ".txt")) == lines


def test_headings_among_lines(read):
    content = "CLEANING\n\nEQUIPMENT\nsoap\n\nWASHING\nWet the bench\nSanitise tools\n\nDRYING\nDry the bench"
    assert texts(read(content, ".txt")) == ["Wet the bench", "Sanitise tools", "Dry the bench"]


def test_text_stays_text(read):
    assert texts(read("1. Press <Enter> & wait\n2. Cut 2*3*4 mm\n3. 蓋を閉める", ".md")) == [
        "Press <Enter> & wait",
        "Cut 2*3*4 mm",
        "蓋を閉める",
    ]


@pytest.mark.parametrize(
    ("content", "suffix", "cause"),
    [
        ("", ".txt", ":1: no steps"),
        ("# Tyre\n## Tools\n- Pump", ".md", ":1: no steps"),
        ("- Turn\n" * 501, ".md", ":501: 501 steps"),
        ("- a\n- prüfen".encode("latin-1"), ".txt", ":2: it is not UTF-8"),
        ("- a\n- \x1b[2J", ".txt", ":2: text holds the control character"),
        ("", ".docx", "save it as .txt or .md"),
    ],
    ids=range(6),
)
def test_refusals(read, content, suffix, cause):
    with pytest.raises(ProcedureError, match=cause):
        read(content, suffix)


def test_real_documents(real_data):
    recipes, protocols = (sorted((real_data / "documents").glob(glob)) for glob in ("recipes/*.md", "wetlab/*.txt"))
    assert recipes
    assert protocols
    for path in recipes:
        assert len(read_procedure(path).steps) == len(re.findall(r"(?m)^ ?\d+\.\s", path.read_text("utf-8"))), path
    for path in protocols:
        title, *lines = [" ".join(line.split()) for line in path.read_text("utf-8").split("\n") if line.strip()]
        procedure = read_procedure(path)
        assert procedure.name == title
        assert 0.85 * len(lines) <= len(procedure.steps) <= len(lines), path
