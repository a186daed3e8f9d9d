import socket
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import islice

import pytest
import zmq

from stepwatch.protocols.errors import WireError
from stepwatch.protocols.wire import DEFAULT_ENDPOINT, Publisher, subscribe
from stepwatch.protocols.wire.endpoints import full_endpoint


@pytest.mark.parametrize("written", [5590, "5590", ":5590", "localhost:5590", "127.0.0.1:5590", DEFAULT_ENDPOINT])
def test_short_forms_mean_loopback(written):
    assert full_endpoint(written) == "tcp://127.0.0.1:5590"


@pytest.mark.parametrize("written", ["", "bench", "70000", "-1", "http://localhost:80", "tcp://localhost", "ipc://"])
def test_bad_endpoints(written):
    with pytest.raises(WireError, match="bad endpoint"):
        full_endpoint(written)


def test_a_subscriber_needs_a_real_port_and_timeout(endpoint):
    with pytest.raises(WireError, match="host and port"):
        subscribe("*")
    with pytest.raises(WireError, match="timeout"):
        subscribe(endpoint, timeout=float("nan"))


def test_a_waiting_subscriber_gets_the_first_and_last_events_of_each_publisher(endpoint, samples):
    received = subscribe(endpoint, timeout=10)
    for _ in range(2):
        with Publisher(endpoint) as publisher:
            for event in samples.values():
                publisher.send(event)
        assert list(islice(received, len(samples))) == list(samples.values())


def test_types_are_matched_whole_and_silence_ends_the_loop(endpoint, samples):
    received = subscribe(endpoint, types=["view", "step", "run_ended"], timeout=0.5)
    only_one = subscribe(endpoint, types="belief", timeout=0.1)
    with Publisher(endpoint) as publisher:
        for event in samples.values():
            publisher.send(event)
    assert list(received) == [samples["view"], samples["run_ended"]]
    assert list(only_one) == [samples["belief"]]


def test_threads_may_share_a_publisher(endpoint, samples):
    received = subscribe(endpoint, timeout=10)
    with Publisher(endpoint) as publisher, ThreadPoolExecutor(4) as pool:
        list(pool.map(publisher.send, (replace(samples["belief"], seq=seq) for seq in range(500))))
        assert sorted(event.seq for event in islice(received, 500)) == list(range(500))


def test_a_stalled_subscriber_loses_events_and_holds_nothing_up(endpoint, samples):
    large = replace(samples["view"], message="x" * 100_000)
    with zmq.Context() as context, context.socket(zmq.SUB) as stalled:
        stalled.rcvhwm, stalled.rcvbuf, stalled.linger = 1, 4096, 0
        stalled.subscribe(b"")
        stalled.connect(endpoint)
        with Publisher(endpoint, backlog=10) as publisher:
            for _ in range(500):
                publisher.send(large)
            delivered = 0
            while stalled.poll(500):
                stalled.recv_multipart()
                delivered += 1
            for _ in range(500):  # left queued: closing must give up on them
                publisher.send(large)
    assert 0 < delivered < 250


def test_a_port_in_use_and_a_closed_publisher(samples):
    with Publisher("*") as first:
        assert first.endpoint.removeprefix("tcp://127.0.0.1:").isdigit()
        with pytest.raises(WireError, match=f"{first.endpoint}: it is already in use"):
            Publisher(first.endpoint)
    with pytest.raises(WireError, match="closed"):
        first.send(samples["view"])


def test_an_ipc_path_is_taken_over_only_when_dead(tmp_path, monkeypatch, samples):
    monkeypatch.chdir(tmp_path)  # a socket's path must be short
    with socket.socket(socket.AF_UNIX) as dead:
        dead.bind("events")
    received = subscribe("ipc://events", timeout=10)
    with Publisher("ipc://events") as first:
        with pytest.raises(WireError, match="in use"):
            Publisher("ipc://events")
        first.send(samples["view"])
        assert next(received) == samples["view"]


def test_an_ipc_path_never_replaces_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes").write_text("keep")
    with pytest.raises(WireError, match="in use"):
        Publisher("ipc://notes")
    assert (tmp_path / "notes").read_text() == "keep"
    with pytest.raises(WireError, match="No such file"):
        Publisher("ipc://absent/events")
