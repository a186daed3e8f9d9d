from dataclasses import replace

import pytest
from playwright.sync_api import expect

from stepwatch.engines.vlm import vlm_installed
from stepwatch.pipelines.comparing import compare
from stepwatch.storage import Store
from tests.commands.harness import PATIENCE
from tests.comparing.records import HOSTILE, KIT, SKIPPING, found, pictured, record

LAST = replace(KIT.steps[3], id=HOSTILE, text=f"Close {HOSTILE}")
ODD_KIT = replace(KIT, name=HOSTILE, steps=(*KIT.steps[:3], LAST))


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("compare") / "runs.db") as store:
        other, told = record(store), {"procedure": ODD_KIT, "labels": {HOSTILE: HOSTILE}}
        skipped = found("deletion:right", explanation=f"Skipped {HOSTILE}")
        runs = [
            pictured(store, record(store, ["open", "left", "right", HOSTILE], **told)),
            pictured(store, record(store, [*SKIPPING[:2], HOSTILE], [skipped], **told), part=True),
            pictured(store, record(store, ["open", "right", "left", (None, 2), HOSTILE], **told)),
        ]
        return store.path, runs, other


def address(client, runs):
    return str(client.base_url.join("/compare").copy_with(params={"run": runs}))


def test_the_api_is_the_python_function(serve, stored):
    path, runs, other = stored
    client = serve(path)
    assert client.get("/api/compare", params={"run": runs}).json() == compare(runs, db=path).to_dict()
    for named, status, cause in (
        ([], 400, "not 0"),
        ([runs[0], other], 400, "one procedure"),
        ([other, "x"], 404, "'x'"),
    ):
        answer = client.get("/api/compare", params={"run": named})
        assert (answer.status_code, cause in answer.json()["error"]) == (status, True)
    refused = client.post("/api/compare/words", json={"runs": runs})
    assert (refused.status_code, "--vlm" in refused.json()["error"]) == (409, True)


def test_from_the_choice_to_the_pictures(page, serve, stored):
    path, runs, other = stored
    page.goto(address(client := serve(path), [other]))
    expect(page.locator(".notice")).to_contain_text("from 2 to 12 runs")
    page.goto(address(client, []))
    expect(page.get_by_role("checkbox")).to_have_count(3)
    for run in runs:
        page.get_by_label(f"Compare run {run}").check()
    page.get_by_role("button", name="Compare").click()

    expect(page.locator("#odd-one-out")).to_contain_text(f"B is the odd one out. Skipped {HOSTILE}")
    expect(page.locator("[data-letter=C]")).to_contain_text("The procedure allows that.")
    expect(page.locator("[data-step=right] figcaption")).to_contain_text(["A", "Skipped", "Other order"])
    expect(page.locator(".lane").last).to_have_accessible_name("Steps in order: 1, 3, 2, something else, 4")
    expect(page.locator("#words")).to_contain_text("stepwatch ui --vlm")
    expect(pictures := page.locator("main img")).to_have_count(11)
    pictures.last.scroll_into_view_if_needed()
    expect(pictures.last).to_have_js_property("naturalWidth", 320)
    assert (page.locator("h1").inner_text(), page.title()) == (HOSTILE, "Compare · stepwatch")
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_models_words_stay_text(page, serve, stored):
    path, runs, _ = stored
    remark = {"category": "object", "step": HOSTILE, "run": runs[1], "words": HOSTILE, "other_run": runs[0]}
    result = {"sentence": "It looked.", "remarks": [remark | {"other_words": "Wood."}]}
    page.route("**/api/compare/words", lambda route: route.fulfill(json={"id": "1", "state": "done", "result": result}))
    page.goto(address(serve(path, vlm=True), runs))
    page.get_by_role("button", name="Put the differences into words").press("Enter")
    expect(page.locator("#remarks li")).to_have_text(f"ObjectThe model's guess, at: Close {HOSTILE}B {HOSTILE}A Wood.")
    expect(page.locator("#remarks img")).to_have_count(0)


@pytest.mark.skipif(not vlm_installed(), reason="needs the `vlm` extra")
def test_the_real_model_is_asked_in_a_task(page, serve, stored):
    page.goto(address(serve(stored[0], vlm="smolvlm-256m"), stored[1][:2]))
    page.get_by_role("button", name="Put the differences into words").click()
    expect(page.locator("#progress progress")).to_be_visible()
    page.reload()  # it finds the task again
    expect(page.locator("#remarks")).to_contain_text("The VLM looked at 1 difference", timeout=3000 * PATIENCE)
