import re
import socket
import threading
from contextlib import contextmanager, suppress

import pytest
import yaml
from playwright.sync_api import expect

import stepwatch
from stepwatch.runtime.repertoire import Repertoire
from tests.commands.harness import wait_until
from tests.station.harness import SKIPPING, TEST_CARD, Site, camera_on, rtsp_camera, taught_world
from tests.worlds import PAUSE

HOSTILE = {
    "open": "<img src=x onerror=alert(1)>Open \"it\" & 'look'",
    "fill": "</script><script>alert(2)</script> {{ 7 * 7 }} ${fill}",
    "close": "Schließen 🔧 " + "W" * 150,
    "wipe": "data: wipe",
}
NOTE_HEADLINES = """() => {
  const headline = document.getElementById("headline");
  window.headlines = [];
  new MutationObserver(() => headlines.push(headline.textContent)).observe(headline, { childList: true });
}"""
# Chromium has no voices here, so it is given one of each kind.
VOICES = """
window.spoken = [];
window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
speechSynthesis.getVoices = () => [
  { name: "remote", lang: "en-GB", localService: false, default: true },
  { name: "local", lang: "de", localService: true },
].slice(0, window.voices ?? 2);
speechSynthesis.speak = ({ text, voice }) => spoken.push([voice.name, text]);
"""


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    world = taught_world(tmp_path_factory.mktemp("world"))
    world.resting = world.record("resting", [(PAUSE, 900)])
    world.skipping = world.record("skipping", [*SKIPPING[:2], (PAUSE, 900)], pause=0.25)
    return world


@pytest.fixture
def shutter(monkeypatch):
    """Cameras open only once it is set, so that a page can see a run from its start."""
    opened, open = threading.Event(), Repertoire.open
    monkeypatch.setattr(Repertoire, "open", lambda self, form: (opened.wait(60), open(self, form))[1])
    return opened


@contextmanager
def cable(port):
    """Carries connections to a port. Once `dead`, those it holds stay open, and carry nothing ever again."""
    listener, sockets = socket.create_server(("127.0.0.1", 0)), []

    def carry(source, target):
        with suppress(OSError):
            while (data := source.recv(65536)) and not accept.dead and source in accept.sound:
                target.sendall(data)
            if not data and source in accept.sound:
                target.shutdown(socket.SHUT_WR)

    def accept():
        with suppress(OSError):
            while True:
                ends = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
                sockets.extend(ends)
                accept.sound += ends
                for pair in ends, ends[::-1]:
                    threading.Thread(target=carry, args=pair, daemon=True).start()

    accept.dead, accept.sound, accept.address = False, [], f"http://127.0.0.1:{listener.getsockname()[1]}"
    threading.Thread(target=accept, daemon=True).start()
    try:
        yield accept
    finally:
        for each in listener, *sockets:
            with each, suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_a_run_with_a_skipped_step_and_hostile_text_from_start_to_verdict(world, tmp_path, page, shutter):
    steps = [{"id": step, "text": text} for step, text in HOSTILE.items()]
    (procedure := tmp_path / "hostile.yaml").write_text(yaml.safe_dump({"name": "<b>'Made\" up</b>", "steps": steps}))
    stepwatch.teach(procedure, sorted(world.folder.glob("demo?.npz")), model := tmp_path / "hostile.model")
    files = {"procedure": str(procedure), "model": str(model)}
    site = Site(tmp_path, {"main": camera_on(world, world.skipping, idle_seconds=900, **files)})
    page.add_init_script(VOICES)
    with site.station():
        page.goto(site.address)
        expect(page.locator("#headline")).to_have_text("Waiting for the camera")
        page.get_by_label("Sound").select_option("speech")
        page.evaluate(NOTE_HEADLINES)
        shutter.set()
        warning = page.locator(".alarm.raised")
        expect(warning).to_contain_text(HOSTILE["fill"])
        wait_until(lambda: HOSTILE["close"] in page.evaluate("headlines"))
        assert {voice for voice, _ in page.evaluate("spoken")} == {"local"}
        assert sum(f'{HOSTILE["fill"]}" was skipped' in text for _, text in page.evaluate("spoken")) == 1

        page.set_viewport_size({"width": 390, "height": 844})
        page.reload()
        assert (warning.count(), page.locator("#steps li").first.get_attribute("class").strip()) == (1, "done")
        assert (page.get_by_label("Sound").input_value(), page.evaluate("spoken")) == ("speech", [])
        assert page.locator("h1").text_content() == "<b>'Made\" up</b>"
        assert page.locator("main :is(b, script, img:not(#picture))").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 390

        site.control.shadow(on=True)
        expect(page.get_by_text("Shadow mode: no warnings")).to_be_visible()
        expect(page.locator(".alarm, .warned")).to_have_count(0)
        page.evaluate("window.voices = 1")
        site.control.shadow(on=False)
        expect(warning).to_be_visible()
        assert page.evaluate("spoken") == []

        button(page, f"Confirm: {HOSTILE['fill']}").press("Enter")
        expect(page.locator(".alarm.withdrawn")).to_contain_text(HOSTILE["fill"])
        undo = button(page, f"Undo: {HOSTILE['fill']}")
        expect(undo).to_be_focused()
        expect(undo).not_to_have_attribute("aria-busy", "true")
        undo.press("Enter")
        expect(button(page, f"Confirm: {HOSTILE['fill']}")).to_be_visible()
        button(page, "Stop").click()
        expect(page.locator("#verdict")).to_have_text("Deviated")
        expect(page.locator("#sentences")).to_contain_text(HOSTILE["fill"])
        (run,) = [event.run for event in site.told("run_started")]
        expect(page.get_by_role("link", name="Open the debrief")).to_have_attribute("href", f"/runs/{run}")
    assert [(event.mark, event.by) for event in site.told("step_marked")] == [
        ("confirm", "live page"),
        ("undo", "live page"),
    ]


def test_choosing_a_camera_and_a_procedure(world, tmp_path, page):
    odd = "right & <left>?"
    site = Site(tmp_path, {"main": {"source": TEST_CARD}, f'"{odd}"': camera_on(world, world.resting)})
    (other := tmp_path / "other.yaml").write_text(world.procedure.read_text().replace("Made up", "Other"))
    with site.station():
        page.goto(f"{site.address}/live")
        expect(page.get_by_role("link", name="Teach a procedure")).to_be_visible()
        expect(button(page, "Start")).to_be_disabled()
        expect(picture := page.locator("#picture")).to_be_visible()
        expect(picture).not_to_have_attribute("src", picture.get_attribute("src"))
        page.get_by_role("combobox", name="Camera").select_option(odd)
        page.reload()
        expect(page.locator("#next")).to_have_text("Do open")
        site.switch_on(other, world.model.read_bytes(), odd)
        page.get_by_role("combobox", name="Procedure").select_option("Other")
        expect(page.locator("h1")).to_have_text("Other")
        button(page, "Start").click()
        expect(button(page, "Stop")).to_be_visible()
        assert [(event.camera, event.procedure) for event in site.told("run_started")] == [(odd, "Other")]
        site.control.pause()
        expect(button(page, "Resume")).not_to_have_attribute("aria-busy", "true")
        button(page, "Resume").click()
        expect(page.locator("#state")).to_have_text("Following")


@pytest.mark.parametrize("shared", [True, False])
def test_a_dead_connection_and_a_restart_are_shown_and_outlasted(world, tmp_path, page, caplog, shared):
    site, headline = Site(tmp_path, {"main": camera_on(world, world.resting)}), page.locator("#headline")
    page.add_init_script("" if shared else "delete window.SharedWorker")
    with site.station(), cable(int(site.address.rpartition(":")[2])) as wire:
        page.goto(f"{wire.address}/live")
        button(page, "Start").click()
        expect(button(page, "Confirm: Do open")).to_be_visible()
        wire.dead, wire.sound = True, []
        expect(headline).to_have_text("The connection is lost")
        expect(page.locator("#steps li")).to_have_count(0)
        expect(button(page, "Stop")).to_be_disabled()
        site.control.confirm("open")
        wire.dead = False
        expect(button(page, "Undo: Do open")).to_be_visible()
        page.goto(f"{site.address}/live")
        expect(page.locator("#state")).to_have_text("Following")
    expect(headline).to_have_text("The connection is lost")
    with site.station():
        expect(headline).to_have_text("Ready to begin")
        expect(page.locator("#verdict")).to_have_text("Inconclusive")
    assert [record.getMessage() for record in caplog.records if record.levelname != "INFO"] == []


def test_a_lost_camera_is_shown_and_many_tabs_leave_the_site_usable(tmp_path, page):
    with rtsp_camera() as first:
        site = Site(tmp_path, {"main": {"source": first.address}})
        with site.station() as station:
            tabs = [page, *(page.context.new_page() for _ in range(6))]  # more than a browser has connections
            for tab in tabs:
                tab.goto(f"{site.address}/live")
                expect(tab.locator("#picture")).to_be_visible()
            assert page.evaluate("fetch('/api/status').then((answer) => answer.status)") == 200
            wait_until(lambda: len(station.switchboard._listeners) == 2)
            for tab in tabs[1:]:
                tab.close()
            first.kill()
            expect(page.locator("#headline")).to_have_text("The camera is lost")
            expect(page.locator("#picture")).to_be_hidden()
            with rtsp_camera(first.port):
                expect(page.locator("#picture")).to_be_visible()
                expect(page.locator("#headline")).to_have_text("Nothing to follow yet")


def test_without_a_station_the_page_says_how_to_start_one(serve, tmp_path):
    client = serve(tmp_path / "runs.db")
    assert re.search("There is no station here.*stepwatch serve", client.get("/live").text, re.DOTALL)
    paths = "status", "events", "live", "live/stream", "picture"
    assert {client.get(f"/api/{path}").status_code for path in paths} == {409}
