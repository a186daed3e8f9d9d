# ruff: noqa: F811
import re

import numpy as np
import pytest
from playwright.sync_api import expect

import stepwatch
from stepwatch.engines.model_file import model_from_bytes, model_to_bytes
from stepwatch.pipelines.methods import Method
from stepwatch.pipelines.reviewing import decide
from stepwatch.pipelines.setup import Setup
from stepwatch.pipelines.usual import usual_of
from stepwatch.protocols.line import Line
from stepwatch.protocols.procedure import Procedure, Step
from stepwatch.protocols.report import Check, Difference, Gap, Segment, StateSpan
from stepwatch.storage.jobs import enlist
from stepwatch.storage.retention import prune
from tests.web.debriefs import add_run, begin, filmed, finding, jpeg, report, site, store, world  # noqa: F401

HOSTILE = """</title></style>"'><img src=x onerror="window.hit=1"><script>window.hit=1</script>{{7*7}}/../?#%"""


def states(page):
    return page.locator(".lane .state").all_inner_texts()


def widths(page):
    page.wait_for_load_state()
    return page.locator(".entry img").evaluate_all("pictures => pictures.map(picture => picture.naturalWidth)")


def test_a_followed_run_is_debriefed_against_its_procedure(page, site, store, world):
    skipped = world.record("skipped", ["open", "shut"])
    run = stepwatch.run(world.procedure, skipped, model=world.model, db=store.path).run
    for name in "last", run[:5]:
        page.goto(f"{site.base_url}runs/{name}")
        assert page.url.endswith(f"/runs/{run}")
    expect(page.get_by_label("Verdict")).to_contain_text(re.compile('Deviated.*"Do fill" was skipped', re.DOTALL))
    assert states(page) == ["Done", "Skipped", "Done"]
    expect(page.locator("#findings")).to_contain_text("followed from features")
    expect(page.locator("#times tbody tr").first).to_contain_text(f"{usual_of(store, run).seconds['open']:.1f} s")
    assert site.get(f"/api/runs/{run}").json()["report"] == store.report(run).to_dict()
    assert site.get(f"/api/runs/{run}/video").status_code == 404


def test_what_is_usual_is_read_as_the_model_holds_it(store, world):
    add_run(store, model=(content := filmed(world)))
    model, usual = model_from_bytes(content, "it"), usual_of(store, "r1")
    assert usual.seconds == dict(zip(model.step_ids, model.habits.seconds, strict=True))
    assert (usual.medium, usual.demonstrations, usual.pictures) == ("video", 3, model.pictures.steps)
    setup = Setup.for_traces(stepwatch.read_procedure(world.procedure), Method.named(None, (), ()), 0.5)
    add_run(store, "text", model=model_to_bytes(setup.model))
    assert usual_of(store, "text") == ("text", 0, {}, {}, ())


def test_a_keyframe_stands_beside_the_demonstrations_or_the_page_says_why_not(page, site, store, world):
    found = [finding(keyframe=0), finding("deletion:open"), finding("insertion:@3")]
    add_run(store, model=filmed(world), findings=found)
    page.goto(f"{site.base_url}runs/r1")
    assert widths(page) == [64, 80]
    expect(page.locator("#finding-2")).to_contain_text(re.compile("No picture was kept.*Teach it again", re.DOTALL))
    expect(page.locator("#finding-3")).to_contain_text("This is no step")
    store.database.execute("INSERT INTO kept (run, bytes) VALUES ('r1', 1)")
    prune(store, max_megabytes=0, max_days=1)
    page.reload()
    assert widths(page) == [80]
    expect(page.locator("#finding-1")).to_contain_text("The picture has been deleted")
    expect(page.get_by_role("button", name="Use as a demonstration")).to_be_disabled()


def test_what_was_unsure_accuses_nobody(page, site, store):
    doubts = {"findings": [], "unsure": [finding()], "gaps": [Gap("dark", 12, 18)], "status": "interrupted"}
    add_run(store, verdict="inconclusive", reason="The picture was dark.", **doubts)
    page.goto(f"{site.base_url}runs/r1")
    expect(page.get_by_label("Verdict")).to_contain_text("The picture was dark. Nothing is held against this run.")
    expect(page.get_by_label("Verdict")).to_contain_text("was interrupted")
    assert states(page) == ["Seen", "Unsure", "Seen"]
    expect(page.locator(".bad")).to_have_count(0)
    track, gap = (page.locator(part).first.bounding_box() for part in ("li .track", ".track .gap"))
    assert np.divide([gap["x"] - track["x"], gap["width"]], track["width"]) == pytest.approx([0.4, 0.2], abs=0.01)


def test_an_earlier_revision_is_shown_but_not_reviewed(page, site, store):
    add_run(store)
    store.save_report(report(verdict="conforms", findings=[]))
    page.goto(f"{site.base_url}runs/r1")
    page.get_by_role("link", name="Revision 1").click()
    expect(page.get_by_text("which a later debrief has replaced")).to_be_visible()
    expect(page.get_by_role("button")).to_have_count(0)
    assert [site.get(path).status_code for path in ("/runs/r1?revision=3", "/runs/r1?revision=x", "/runs/x")] == [
        400,
        422,
        404,
    ]
    assert [site.get(f"/api/keyframes/{id}").status_code for id in (1, 2, 2**70)] == [200, 404, 422]


def test_the_page_of_a_run_under_way_turns_into_its_debrief(page, site, store):
    with store.database.transaction():
        begin(store)
        enlist(store.database, "r1", shadow=False)
    page.goto(f"{site.base_url}runs/r1")
    expect(page.get_by_label("Verdict")).to_contain_text("Under way")
    assert site.post("/api/runs/r1/debrief").status_code == 400
    store.end_run("r1", status="interrupted", duration=30, dropped_frames=0)
    expect(page.get_by_label("Verdict")).to_contain_text("in the station's queue")
    assert site.get("/api/tasks").json() == []
    store.save_report(report())
    expect(page.get_by_label("Verdict")).to_contain_text("Deviated")


def test_a_run_whose_writer_died_is_debriefed_outside_the_request(page, site, store, world):
    run = stepwatch.run(world.procedure, world.record("cut", ["open"]), model=world.model, db=store.path).run
    store.database.execute("DELETE FROM reports")
    store.database.execute("UPDATE runs SET status = 'running'")
    assert "Not debriefed yet" in site.get(f"/runs/{run}").text
    assert store.report(run).revision == 0
    page.goto(f"{site.base_url}runs/{run}")
    expect(page.get_by_label("Verdict")).to_contain_text("Inconclusive")
    assert states(page)[0] == "Seen"


def test_a_hundred_steps_in_an_hour_fit_a_phone(page, site, store):
    steps = tuple(Step(id=f"s{k}", text=f"Torque bolt {k} " + "x" * 80) for k in range(100))
    segments = [Segment(step.id, 36 * k, 36 * k + 1) for k, step in enumerate(steps)]
    found = [finding("transposition:s99", start=3599, end=3600)]
    add_run(store, procedure=Procedure("Long", steps), segments=segments, findings=found, duration=3600.0)
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto(f"{site.base_url}runs/r1")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert min(page.locator(".track .segment").evaluate_all("bars => bars.map(bar => bar.offsetWidth)")) >= 3
    assert page.locator("#findings").bounding_box()["y"] < page.locator("#timeline").bounding_box()["y"]


def test_everybodys_text_stays_text_in_the_page_and_in_the_file(page, site, store, world, tmp_path):
    found = finding(
        id=f"deletion:{HOSTILE}",
        step=HOSTILE,
        explanation=HOSTILE,
        differences=[Difference(*[HOSTILE] * 3)],
        keyframe=0,
    )
    add_run(
        store,
        procedure=Procedure(HOSTILE, (Step(id=HOSTILE, text=HOSTILE),)),
        model=filmed(world, HOSTILE),
        **{"source": HOSTILE, "name": HOSTILE, "reason": HOSTILE, "notes": [HOSTILE], "labels": {HOSTILE: HOSTILE}},
        segments=[Segment(HOSTILE, 1, 5)],
        findings=[found],
        checks=[Check(step=HOSTILE, question=HOSTILE, answer="no", chance_of_no=0.9, t=5)],
        states=[StateSpan(object=HOSTILE, state=HOSTILE, start=1, end=2, confidence=0.9)],
    )
    store.add_line("r1", 11, Line(11, 12, HOSTILE))
    store.flush()
    decide(store, "r1", found.id, "accepted", by=HOSTILE)

    def stays_text():
        assert widths(page) == [64, 80]
        assert page.locator(".debrief img, .debrief script").count() == 2
        assert page.evaluate("window.hit") is None
        assert page.title().startswith(HOSTILE)
        for part in "h1", ".tag b", ".lane .name bdi", ".entry h3", ".decided bdi", "#lines td:last-child":
            expect(page.locator(part)).to_have_text(HOSTILE)

    page.goto(f"{site.base_url}runs/r1")
    page.get_by_role("button", name="Mend the step times").click()
    page.get_by_role("button", name="Save the step times").click()
    expect(page.get_by_text("were checked in review")).to_be_visible()
    page.reload()
    stays_text()
    with page.expect_download() as download:
        page.get_by_role("link", name="Save as a file").click()
    download.value.save_as(file := tmp_path / "run.html")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(file.as_uri())
    stays_text()
    assert [url for url in requests if not url.startswith("data:")] == [file.as_uri()]
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) in (1, 2)
