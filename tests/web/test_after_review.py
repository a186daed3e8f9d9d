# ruff: noqa: F811
"""Wherever a run is shown, a review's decisions hold."""

from contextlib import nullcontext

from playwright.sync_api import expect

import stepwatch
from stepwatch.pipelines.reviewing import decide
from tests.commands.harness import wait_until
from tests.station.harness import SKIPPING, Site, camera_on, taught_world
from tests.web.debriefs import add_run, finding, site, store  # noqa: F401

SUSPECTED = {"verdict": "conforms", "findings": [], "unsure": [finding()]}


def test_the_wall_follows_a_review_and_forget_and_keeps_a_shadowed_verdict_out_of_reach(tmp_path, page, cli):
    world = taught_world(tmp_path / "world")
    site = Site(tmp_path, {"main": camera_on(world, world.record("skipped", SKIPPING, pause=0.25), paced=False)})
    verdict, link = page.locator("#verdict"), page.get_by_role("link", name="Open the debrief")
    with site.station(), site.client() as client:
        page.goto(f"{site.address}/live")
        expect(verdict).to_have_text("Deviated")
        expect(page.locator("#sentences")).to_contain_text("was skipped")
        client.post("/api/runs/last/reviews", json={"finding": "deletion:fill", "decision": "dismissed"})
        expect(verdict).to_have_text("Cleared in review")
        expect(page.locator("#sentences li")).to_have_count(0)
        expect(link).to_be_visible()
        site.control.shadow(on=True)
        expect(verdict).to_have_text("Not shown in shadow mode")
        expect(link).to_be_hidden()
        wait_until(lambda: not site.control.status()["jobs_waiting"])
        assert cli("forget", "last", "--db", site.database).exit_code == 0
        expect(page.locator("#last")).to_be_hidden()


def test_asking_tells_of_no_finding_that_was_dismissed(tmp_path, store, monkeypatch):
    world = taught_world(tmp_path / "world")
    run = stepwatch.run(world.procedure, world.record("skipped", SKIPPING), model=world.model, db=store.path).run
    monkeypatch.setattr("stepwatch.pipelines.asking.load_vlm", lambda name: nullcontext())  # there are no pictures

    def told():
        return " ".join(fact.text for fact in stepwatch.ask(run, "What went wrong at 0:02?", db=store.path).facts)

    assert "was skipped" in told()
    decide(store, run, "deletion:fill", "dismissed")
    assert ("was skipped" in told(), "No mistake was found" in told()) == (False, True)


def test_a_comparison_shows_no_verdict_that_a_review_has_overruled(site, store, cli):
    add_run(store, "r1")
    add_run(store, "r2", **SUSPECTED)
    decide(store, "r1", "deletion:fill", "dismissed")
    decide(store, "r2", "deletion:fill", "accepted")
    for shown in site.get("/compare?run=r1&run=r2").text, cli("compare", "r1", "r2", "--db", store.path).output:
        words = "cleared in review", "mistake found in review", "deviated", "conforms"
        assert [each in shown.lower() for each in words] == [True, True, False, False]


def test_a_run_with_an_accepted_mistake_is_not_offered_as_a_good_one(site, store):
    for run in "good", "faulty", "newest":
        add_run(store, run, **SUSPECTED)
    decide(store, "faulty", "deletion:fill", "accepted")
    offers = site.get("/api/runs/newest").json()["offers"]
    assert (offers["run_before"], offers["conforming_run_before"]) == ("faulty", "good")
