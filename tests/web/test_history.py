import csv
import io
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from stepwatch.storage import Store
from tests.comparing.records import HOSTILE, KIT, SKIPPING, decide, record

ODD_KIT = replace(KIT, name=HOSTILE, steps=tuple(replace(step, text=f"{step.id} {HOSTILE}") for step in KIT.steps))
LATE = "2026-03-01T23:30:00.000Z"  # the next morning in Tokyo


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("history") / "runs.db") as store:
        runs = {"late": record(store, started_at=LATE, labels={"serial": "A-1"})}
        runs |= {f"usual{n}": record(store, started_at="2026-03-05T10:00:00.000Z") for n in range(24)}
        for name in "accepted", "dismissed", "unreviewed":
            runs[name] = record(store, SKIPPING, ["deletion:right"], started_at="2026-03-06T10:00:00.000Z")
        for name in "accepted", "dismissed":
            decide(store, runs[name], "deletion:right", name)
        runs["dark"] = record(store, verdict="inconclusive", started_at="2026-03-06T11:00:00.000Z")
        hostile = {"procedure": ODD_KIT, "station": HOSTILE, "labels": {HOSTILE: HOSTILE, "long": "x" * 300}}
        runs["hostile"] = record(store, SKIPPING, ["deletion:right"], started_at="2026-03-07T10:00:00.000Z", **hostile)
        return store.path, runs


@pytest.fixture
def client(serve, stored):
    return serve(stored[0])


def visit(page, client, address):
    page.goto(str(client.base_url.join(address)))


def test_the_api_filters_and_pages(client, stored):
    runs = stored[1]

    def listed(**query):
        return [run["run"] for run in client.get("/api/runs", params=query).json()["runs"]]

    assert listed() + listed(page=2) == list(runs.values())[::-1]
    assert listed(page=10**30) == []
    assert listed(value=" A-1 ", verdict="", since="") == [runs["late"]]
    assert listed(station=HOSTILE, procedure=HOSTILE, label=HOSTILE, value=HOSTILE) == [runs["hostile"]]
    assert (
        listed(until="2026-03-01")
        == listed(since="2026-03-02", until="2026-03-02", zone="Asia/Tokyo")
        == [runs["late"]]
    )
    figures = client.get("/api/history", params={"procedure": KIT.name}).json()
    assert figures["outcomes"] == {"right": 26, "mistake": 2, "inconclusive": 1, "interrupted": 0, "pending": 0}


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("since=soon", "since"),
        ("verdict=fine", "verdict"),
        ("page=0", "page"),
        ("size=501", "size"),
        ("zone=Mars/Base", "no time zone 'Mars/Base'"),
        ("zone=../zone", "no time zone"),
        ("zone=Europe", "no time zone"),
    ],
)
def test_a_bad_filter_is_named(client, query, cause):
    answer = client.get(f"/api/runs?{query}")
    assert answer.is_client_error
    assert cause in answer.json()["error"]


def test_the_page_says_why_it_is_empty_and_outlives_an_unknown_zone(client, serve, tmp_path):
    assert "No runs are stored yet" in serve(tmp_path / "new.db").get("/history").text
    assert "the first day is after the last" in client.get("/history?since=2026-03-09&until=2026-03-01").text
    assert "Time zone: UTC" in client.get("/history?zone=Etc/Unknown").text
    assert "no runs on this page" in client.get("/history?page=9").text


def test_figures_filters_and_export_in_a_browser(page, client, stored):
    visit(page, client, "/history")
    expect(page.locator("#right-first-time")).to_contain_text("26 of 29 judged runs")
    expect(page.locator("#apart")).to_contain_text("1 inconclusive, 0 interrupted")
    expect(page.locator("#false-alarms")).to_contain_text("1 of 2 reviewed findings dismissed Likely 9% to 91%")
    expect(page.locator("#most-missed li").first).to_contain_text("Seat the right part")
    expect(page.locator("#runs tr", has_text=stored[1]["dismissed"])).to_contain_text("Cleared in review")
    page.get_by_text("The figures").click()
    expect(page.locator("#trend tr", has_text="6 Mar 2026")).to_contain_text("1 of 3")

    page.locator("[name=label]").select_option(HOSTILE)
    page.get_by_label("Label's value").fill(HOSTILE)
    page.keyboard.press("Enter")
    expect(page.locator("#total")).to_contain_text("1 run selected")
    assert "station" not in page.url
    page.reload()
    expect(page.get_by_label("Label's value")).to_have_value(HOSTILE)
    expect(page.locator("#most-missed")).to_contain_text(f"right {HOSTILE}")
    assert (page.locator("main img").count(), page.title()) == (0, "History · stepwatch")
    with page.expect_download() as download:
        page.get_by_text("Export CSV").click()
    (row,) = csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig")))
    assert row["run"].lstrip("'") == stored[1]["hostile"]


def test_on_a_phone_in_tokyo_the_days_are_tokyos(browser, client):
    with browser.new_context(viewport={"width": 360, "height": 740}, timezone_id="Asia/Tokyo") as context:
        visit(page := context.new_page(), client, "/history?since=2026-03-02&until=2026-03-02")
        expect(page.locator("#total")).to_have_text("1 run selected. Time zone: Asia/Tokyo.")
        page.get_by_role("link", name="All", exact=True).click()
        expect(page.locator("#total")).to_contain_text("30 runs")
        page.get_by_text("The figures").click()
        for width in 360, 650, 970:  # the narrowest of each layout
            page.set_viewport_size({"width": width, "height": 740})
            assert page.evaluate("document.documentElement.scrollWidth") == width


def test_runs_are_ticked_across_pages_by_keyboard(page, client, stored):
    runs = stored[1]
    visit(page, client, "/history")
    for name in "accepted", "hostile":
        page.get_by_label(f"Compare run {runs[name]}").press("Space")
    page.get_by_role("button", name="Compare").press("Enter")
    expect(page.locator("#toast")).to_contain_text("Only runs of one procedure")
    page.get_by_label(f"Compare run {runs['hostile']}").press("Space")
    page.get_by_role("link", name="Older").press("Enter")
    expect(page.locator("#runs [role=status]")).to_contain_text("1 ticked, 1 on other pages")
    for name in "late", "usual0":
        page.get_by_label(f"Compare run {runs[name]}").press("Space")
    page.get_by_role("button", name="Compare").press("Enter")
    expect(page.locator("#odd-one-out")).to_contain_text("A is the odd one out.")
    assert page.url.endswith(f"/compare?run={runs['accepted']}&run={runs['late']}&run={runs['usual0']}")
