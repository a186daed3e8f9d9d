"""Real Chromium through a whole teaching on the demo's footage, and through a review that teaches again."""

import re

import pytest
from playwright.sync_api import expect

from stepwatch.storage import Store
from stepwatch.storage.retention import video_file
from stepwatch.storage.switches import switched_on
from stepwatch.tools.demo.footage import render_run
from tests.commands.harness import PATIENCE, scratch_environment, wait_until
from tests.lessons.benches import reviewed_run, taught_world
from tests.videos import make_video, truncate

PARTS = ["tray", "board", "lid"]
TEXTS = ["Place the tray", "Fit the <b>board</b>", "Close the lid"]
LONG = {"timeout": PATIENCE * 1000}


@pytest.fixture
def site(serve, tmp_path, monkeypatch):
    for name, value in scratch_environment(tmp_path).items():
        monkeypatch.setenv(name, value)
    return serve(tmp_path / "runs.db")


def address(site, path):
    return str(site.base_url.join(path))


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=4)
    page.mouse.up()


def point_in(locator, across, down):
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def fits_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 844})
    fits = page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.set_viewport_size({"width": 1280, "height": 800})
    return fits


def test_from_pasted_steps_and_videos_to_a_followed_run(page, site, tmp_path):
    videos = [tmp_path / f"take {seed}.mp4" for seed in (1, 2, 3)]
    truth = [render_run(path, PARTS, seed=seed, size=(320, 180), fps=8) for seed, path in enumerate(videos, 1)]
    render_run(hurried := tmp_path / "hurried.mp4", ["tray", "lid"], seed=4, size=(320, 180), fps=8)

    def lesson():
        return site.get("/api/lessons/1").json()

    page.goto(address(site, "/teach"))
    page.get_by_label("Name of the procedure").fill("Sensor box")
    page.get_by_label("Its steps").fill("".join(f"{number}. {text}\n" for number, text in enumerate(TEXTS, 1)))
    expect(page.locator("#understood ol li")).to_have_text(TEXTS)
    button(page, "Start the lesson").click()
    page.get_by_role("link", name="Next: Aim").click()

    page.get_by_label("Choose a video").set_input_files(videos[0])
    expect(page.locator("#pixels")).to_contain_text("224", **LONG)
    expect(page.locator("#picture")).to_have_js_property("naturalWidth", 320)
    drag(page, point_in(page.locator("#canvas"), 0.04, 0.08), point_in(page.locator("#canvas"), 0.95, 0.9))
    expect(page.locator("#shares")).to_have_text("Saved: 4% to 95% across, 8% to 90% down.")
    page.get_by_label("Bottom right corner").press("Shift+ArrowDown")
    expect(page.locator("#shares")).to_contain_text("8% to 100% down")
    assert lesson()["area"] == pytest.approx([0.04, 0.08, 0.95, 1], abs=0.005)
    expect(page.locator("#preview")).to_have_attribute("data-source", re.compile(r"area=0\.0[34]"))
    assert fits_a_phone(page)

    page.get_by_role("link", name="Next: Demonstrations").click()
    page.get_by_label("Choose a video").set_input_files(videos[1:])
    expect(page.get_by_text("Proposed, not checked")).to_have_count(3, **LONG)
    for shown, true in zip(lesson()["demonstrations"], truth, strict=True):
        for proposed, segment in zip(shown["segments"], true, strict=True):
            assert proposed["start"] < (segment.start + segment.end) / 2 < proposed["end"]

    before, duration = (lesson()["demonstrations"][0][key] for key in ("segments", "duration"))
    for text, proposed, true in zip(TEXTS, before, truth[0], strict=True):
        handle = page.get_by_role("slider", name=f"End of {text}")
        (x, y), width = point_in(handle, 0.5, 0.5), page.locator(".track").first.bounding_box()["width"]
        drag(page, (x, y), (x + width * (true.end - 0.25 - proposed["end"]) / duration, y))
        proposed["end"] = dragged = float(handle.get_attribute("aria-valuenow"))
        assert dragged == pytest.approx(true.end - 0.25, abs=0.16)
    page.keyboard.press("ArrowRight")
    expect(page.locator("#frame")).to_have_attribute("data-source", re.compile(f"t={dragged + 0.25:g}$"))
    assert not lesson()["demonstrations"][0]["checked"]
    assert fits_a_phone(page)
    button(page, "These times are right").press("Enter")
    expect(page.get_by_role("heading", name="Step times of take 2.mp4")).to_be_visible()
    assert lesson()["task"]["kind"] == "propose"  # the mended times guide the other videos'
    wait_until(lambda: lesson()["task"]["state"] == "done")
    page.goto(address(site, "/teach/1?stage=demonstrations"))
    first = lesson()["demonstrations"][0]
    assert first["checked"]
    assert first["segments"] == [*before[:2], {**before[2], "end": dragged + 0.25}]

    page.get_by_role("link", name="Next: Teach").click()
    expect(page.get_by_text("Nobody has checked")).to_be_visible()
    button(page, "Teach").click()
    expect(page.locator(".grades .badge")).to_have_text(["Reliable"] * 3, **LONG)
    page.locator(".grades img").last.scroll_into_view_if_needed()
    expect(page.locator(".grades img").last).not_to_have_js_property("naturalWidth", 0)
    assert lesson()["demonstrations"][0] == first
    assert fits_a_phone(page)

    page.get_by_role("link", name="Next: Switch on").click()
    button(page, "Switch version 1 on").click()
    expect(page.get_by_text("Version 1 is on")).to_be_visible()
    assert fits_a_phone(page)
    page.get_by_label("Choose a video to follow").set_input_files(hurried)
    page.wait_for_url("**/runs/*", **LONG)
    with Store(tmp_path / "runs.db") as store:
        report = store.report(run := page.url.rpartition("/")[2])
        assert video_file(store, run).is_file()
    assert [finding.id for finding in report.findings] == ["deletion:fit-the-b-board-b"]
    assert report.source == "hurried.mp4"

    # The run's embeddings and the videos are taught together, in the lesson that it came from.
    site.post(f"/api/runs/{run}/reviews", json={"finding": report.findings[0].id, "decision": "accepted"})
    page.reload()
    button(page, "Use as a demonstration").click()
    expect(page.get_by_text("After: version 2, 4 demonstrations")).to_be_visible(**LONG)
    assert page.url.startswith(address(site, "/teach/1"))


def test_steps_are_edited_by_keyboard_and_keep_what_the_editor_does_not_show(page, site):
    steps = "steps:\n- {id: a, text: Open, max_seconds: 9}\n- {id: b, text: Fill}\n- {id: c, text: Shut}\n"
    site.post("/api/lessons", json={"text": steps})
    page.goto(address(site, "/teach/1"))
    page.get_by_label("Text of step 1").fill("Open the <i>case</i>")
    button(page, "Move step 3 up").press("Enter")
    expect(button(page, "Move step 2 up")).to_be_focused()
    page.get_by_label("Any order with the step above: step 3").press("Space")
    button(page, "Add a step").press("Enter")
    page.keyboard.type("Wipe")
    page.get_by_label("Optional: step 4").press("Space")
    assert fits_a_phone(page)
    page.get_by_role("link", name="Next: Aim").press("Enter")
    expect(page.get_by_text("There is no picture yet")).to_be_visible()
    saved = site.get("/api/lessons/1").json()["steps"]
    assert [[step[key] for key in ("id", "text", "after", "optional", "also")] for step in saved] == [
        ["a", "Open the <i>case</i>", [], False, ["at most 9 s"]],
        ["c", "Shut", ["a"], False, []],
        ["b", "Fill", ["a"], False, []],
        ["wipe", "Wipe", ["c", "b"], True, []],
    ]

    page.get_by_label("Choose a video").set_input_files({"name": "notes.mp4", "mimeType": "video/mp4", "buffer": b"x"})
    expect(page.locator("#toast")).to_contain_text("notes.mp4: it is not a video")
    page.on("dialog", lambda dialog: dialog.accept())
    button(page, "Delete lesson").click()
    page.wait_for_url("**/teach")
    assert site.get("/api/lessons").json() == []


def test_a_video_that_was_not_sent_and_a_step_with_no_time_are_told(page, site, tmp_path):
    site.post("/api/lessons", json={"text": "Open\nFill"})
    videos = [make_video(tmp_path / f"{name}.mp4") for name in "abc"]
    truncate(videos[1]).replace(videos[1])
    page.goto(address(site, "/teach/1?stage=demonstrations"))
    page.get_by_label("Choose a video").set_input_files(videos)
    expect(page.locator("#toast")).to_have_text("Not sent: c.mp4.", **LONG)
    expect(page.locator("#failure")).to_contain_text("b.mp4: ")

    site.put("/api/lessons/1/text", json={"text": "Open\nFill\nShut"})
    page.reload()
    expect(page.locator("#untimed")).to_contain_text("“Shut”")
    asked = []
    page.on("dialog", lambda dialog: asked.append(dialog.message) or dialog.accept())
    button(page, "These times are right").click()
    expect(page.get_by_text("Checked by a person")).to_be_visible()
    assert "“Shut”" in asked[0]
    page.get_by_role("link", name="Next: Teach").click()
    expect(page.get_by_text("Taught as left out in a.mp4: Shut.")).to_be_visible()


def test_a_reviewed_run_is_taught_rehearsed_switched_on_and_taken_back(page, site, tmp_path):
    world = taught_world(tmp_path)
    page.goto(address(site, f"/runs/{reviewed_run(world, tmp_path / 'runs.db')}"))
    button(page, "Use as a demonstration").click()
    expect(page.get_by_text("After: version 2, 3 demonstrations")).to_be_visible(**LONG)
    expect(page.get_by_text("Before: version 1, 2 demonstrations")).to_be_visible()
    expect(page.locator(".grades .badge")).to_have_count(6)
    button(page, "Rehearse mistakes").click()
    expect(page.get_by_role("heading", name="Blind spots")).to_be_visible(**LONG)
    assert fits_a_phone(page)

    with Store(tmp_path / "runs.db") as store:
        assert switched_on(store) == []
        page.get_by_role("link", name="Try it or switch it on").click()
        button(page, "Switch version 2 on").click()
        button(page, "Restore version 1").click()
        expect(page.get_by_text("Version 1 is on")).to_be_visible()
        assert [switch.model for switch in switched_on(store)] == [world.model.read_bytes()]
        button(page, "Switch off").click()
        expect(page.get_by_text("Version 1 is on")).to_be_hidden()
        assert switched_on(store) == []
