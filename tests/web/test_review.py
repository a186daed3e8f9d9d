# ruff: noqa: F811
import re

import pytest
from playwright.sync_api import expect

import stepwatch
from stepwatch.protocols.report import Segment
from stepwatch.storage.reviews import review_of
from tests.web.debriefs import SEGMENTS, add_run, finding, site, store, world  # noqa: F401


def button(page, name):
    return page.get_by_role("button", name=name)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def save(page):
    button(page, "Save the step times").press("Enter")
    expect(button(page, "Mend the step times")).to_be_focused()


def test_a_finding_is_dismissed_and_that_is_taken_back_by_keyboard(page, site, store):
    original = add_run(store)
    page.goto(f"{site.base_url}runs/r1")
    verdict = page.get_by_label("Verdict")
    page.get_by_label("Your name").fill("Lead")
    verdict.get_by_role("link").press("Enter")
    press(page, "Tab", "Tab", "Enter")
    expect(verdict).to_contain_text("Every finding was dismissed")
    expect(verdict).to_contain_text("the verdict was “Deviated”")
    expect(page.locator(".bad")).to_have_count(0)
    expect(page.locator("#finding-1")).to_contain_text(
        re.compile("was skipped.*Dismissed in review by Lead", re.DOTALL)
    )
    expect(button(page, "Dismiss")).to_be_focused()
    press(page, "Tab", "Enter")
    expect(verdict.get_by_role("heading")).to_have_text("Deviated")
    expect(button(page, "Dismiss")).to_be_focused()
    expect(page.locator("#record")).to_contain_text("2 decisions on record")
    assert (store.report("r1"), review_of(store, "r1").decisions) == (original, {})


def test_accepting_what_was_unsure_shows_at_the_verdict(page, site, store):
    add_run(store, verdict="conforms", findings=[], unsure=[finding()])
    page.goto(f"{site.base_url}runs/r1")
    button(page, "Accept").click()
    expect(page.get_by_label("Verdict")).to_contain_text("The review found a mistake")


def test_segments_are_mended_by_keyboard(page, site, store):
    add_run(store)
    page.goto(f"{site.base_url}runs/r1")
    button(page, "Mend the step times").press("Enter")
    expect(page.locator("#segment")).to_be_focused()
    button(page, "Add a segment").press("Enter")
    expect(page.get_by_label("Its step")).to_have_value("fill")
    press(page, "Tab", "4", "Tab", "2", "2", "Shift+Tab", "8", "Tab")  # the first start would cut deep into "open"
    save(page)
    assert review_of(store, "r1").mending.segments == [
        Segment("open", 2, 8),
        Segment("fill", 8, 22),
        Segment("shut", 22, 28),
    ]
    expect(page.locator(".track .replaced")).to_have_count(2)
    press(page, "Enter")
    button(page, "Remove it").press("Enter")
    page.get_by_label("Its step").press("End")
    save(page)
    assert review_of(store, "r1").mending.segments == [Segment(None, 8, 22), Segment("shut", 22, 28)]
    button(page, "Go back to the original times").press("Enter")
    expect(page.locator(".track .replaced")).to_have_count(0)
    assert (review_of(store, "r1").mending, store.report("r1").segments) == (None, SEGMENTS)


def test_segments_are_mended_by_pointer_and_a_refusal_loses_nothing(page, site, store):
    add_run(store)
    page.goto(f"{site.base_url}runs/r1")
    button(page, "Mend the step times").click()
    expect(page.locator("#mender")).to_be_visible()

    def point(step, t):
        box = page.locator(f"[data-step={step}] .track").bounding_box()
        return box["x"] + box["width"] * t / 30, box["y"] + box["height"] / 2

    for step, start, end in ("open", 10, 7), ("shut", 24, 22):
        page.mouse.move(*point(step, start))
        page.mouse.down()
        page.mouse.move(*point(step, end), steps=3)
        page.mouse.up()
    page.mouse.click(*point("fill", 12))
    page.get_by_label("End, s").fill("1")
    button(page, "Save the step times").click()
    expect(page.locator("#toast")).to_contain_text("must end after it starts")
    button(page, "Dismiss").click()
    expect(page.get_by_label("Verdict")).to_contain_text("Every finding was dismissed")
    page.get_by_label("End, s").fill("16")
    save(page)
    mended = review_of(store, "r1").mending.segments
    assert [segment.step for segment in mended] == ["open", "fill", "shut"]
    assert [t for each in mended for t in (each.start, each.end)] == pytest.approx([2, 7, 8.3, 16, 18, 26], abs=0.2)


def test_a_reviewed_run_becomes_a_demonstration(page, site, store, world):
    stepwatch.run(world.procedure, world.record("skipped", ["open", "shut"]), model=world.model, db=store.path)
    page.goto(f"{site.base_url}runs/last")
    teach = button(page, "Use as a demonstration")
    expect(teach).to_be_disabled()
    expect(teach).to_have_accessible_description("accept or dismiss the finding first.")
    button(page, "Dismiss").click()
    expect(teach).to_have_accessible_description(re.compile("was done, but it has no time"))
    button(page, "Accept").click()
    teach.click()
    expect(page).to_have_url(re.compile(r"/teach/\d+"))
    assert len(store.database.rows("SELECT 1 FROM demonstrations WHERE run IS NOT NULL")) == 1


@pytest.mark.parametrize(
    ("method", "ending", "body", "status"),
    [
        ("POST", "reviews", '{"finding": "deletion:open", "decision": "accepted"}', 404),
        ("POST", "reviews", '{"finding": "deletion:fill", "decision": "maybe"}', 422),
        ("POST", "reviews", '{"finding": "\\ud800", "decision": "accepted"}', 422),
        ("PUT", "segments", "{}", 422),
        ("PUT", "segments", '{"segments": [{"step": "open", "start": NaN, "end": 3}]}', 422),
        ("PUT", "segments", '{"segments": [{"step": "\\ud800", "start": 1, "end": 3}]}', 400),
        ("PUT", "segments", '{"segments": [{"step": "open", "start": 1, "end": 31}]}', 400),
    ],
)
def test_a_bad_request_changes_nothing(site, store, method, ending, body, status):
    add_run(store)
    answer = site.request(method, f"/api/runs/r1/{ending}", content=body, headers={"Content-Type": "application/json"})
    assert (answer.status_code, list(answer.json())) == (status, ["error"])
    assert store.database.rows("SELECT id FROM reviews UNION SELECT id FROM mendings") == []
