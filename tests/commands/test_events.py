import socket
from pathlib import Path

import msgpack
import numpy as np
import pytest
import zmq

import stepwatch
from tests.commands.harness import PATIENCE, events_in, printed, refusal


@pytest.fixture
def told(follow, world):
    """The report and the events of a run with a skipped step."""
    (report,) = printed(follow(world.skipped, "--events", "events.jsonl"))
    return report, events_in("events.jsonl")


def test_a_plain_subscriber_gets_what_the_file_holds(follow, world):
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        port = holder.getsockname()[1]
    with zmq.Context() as context, context.socket(zmq.SUB) as subscriber:
        subscriber.rcvtimeo, subscriber.reconnect_ivl, subscriber.linger = PATIENCE * 1000, 5, 0
        subscriber.subscribe(b"")
        subscriber.connect(f"tcp://127.0.0.1:{port}")
        printed(follow(world.skipped, "--events", "events.jsonl", "--publish", port))
        for written in events_in("events.jsonl"):
            topic, body = subscriber.recv_multipart()
            assert topic.startswith(written["type"].encode())
            assert msgpack.unpackb(body) == written
    assert written["type"] == "report_ready"


def test_a_run_is_told_from_start_to_report(told):
    report, events = told
    assert [event["seq"] for event in events] == list(range(len(events)))
    assert {event["run"] for event in events} == {report["run"]}
    assert [event["t"] for event in events] == sorted(event["t"] for event in events)
    assert [events[index]["type"] for index in (0, -2, -1)] == ["run_started", "run_ended", "report_ready"]
    assert events[-1]["report"] == report


def test_each_observation_has_one_belief(told, world):
    with np.load(world.skipped) as arrays:
        assert [belief["t"] for belief in events_in("events.jsonl", "belief")] == arrays["times"].tolist()


def test_each_step_is_started_and_then_completed(told):
    changes = [(event["type"], event["step"]) for event in told[1] if event["type"].startswith("step_")]
    steps = ["open", "close", "wipe"]
    assert changes == [(kind, step) for step in steps for kind in ("step_started", "step_completed")]


def test_beliefs_depend_on_nothing_later(follow, world):
    with np.load(world.correct) as arrays:
        times, features = arrays["times"], arrays["features"]
    half = len(times) // 2
    np.savez("other.npz", times=times, features=np.vstack([features[:half], features[: half - 1 : -1]]))
    printed(follow(world.correct, "other.npz", "--events", "events.jsonl"))
    beliefs = [(event["step"], event["probabilities"]) for event in events_in("events.jsonl", "belief")]
    first, second = beliefs[: len(times)], beliefs[len(times) :]
    assert first[:half] == second[:half]
    assert first[half:] != second[half:]


def test_json_is_one_report_a_source_in_their_order(follow, cli, world):
    reports = printed(follow(world.skipped, world.correct, world.skipped))
    assert [report["verdict"] for report in reports] == ["deviated", "conforms", "deviated"]
    assert printed(cli("report", "--json")) == reports


def test_earlier_events_are_replaced(follow, world):
    printed(follow(world.skipped, "--events", "events.log"))
    (report,) = printed(follow(world.correct, "--events", "events.log"))
    assert {event["run"] for event in events_in("events.log")} == {report["run"]}


def test_events_never_replace_another_file(follow, world):
    Path("take1.mp4").write_text("footage")
    assert "is not a file of events" in refusal(follow(world.correct, "--events", "take1.mp4"))
    assert "also an input" in refusal(follow(world.correct, "--events", "runs.db"))
    assert Path("take1.mp4").read_text() == "footage"


def test_a_listener_that_fails_does_not_cost_the_run_its_debrief(world):
    def listener(event):
        if event.t > 2:
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        stepwatch.run(world.procedure, world.correct, model=world.model, on_event=listener)
    with stepwatch.Store("runs.db") as store:
        (report,) = store.reports()
    assert (report.status, report.revision, report.segments[0].step) == ("interrupted", 1, "open")
