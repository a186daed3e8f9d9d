import asyncio
import io
import json
import socket
from contextlib import aclosing, closing
from unittest import mock

import pytest
from PIL import Image

from stepwatch.protocols import events
from stepwatch.protocols.errors import StationError
from stepwatch.runtime.config import ListenConfig
from stepwatch.runtime.frontage import Door
from stepwatch.runtime.web.live import streams
from tests.commands.harness import PATIENCE, refusal, wait_until
from tests.station.harness import TEST_CARD, Site, camera_on, free_ports


@pytest.fixture
def default_port(monkeypatch):
    """In place of 5593, which may be a real station's."""
    assert ListenConfig().web == "tcp://127.0.0.1:5593"
    (port,) = free_ports(1)

    def door(listen):
        moved = {**listen.model_dump(), "web": f"tcp://127.0.0.1:{port}"}
        return Door(listen if "web" in listen.model_fields_set else listen.model_construct(set(), **moved))

    monkeypatch.setattr("stepwatch.runtime.station.Door", door)
    return port


def messages(response):
    return (json.loads(line.removeprefix("data: ")) for line in response.iter_lines() if line)


def test_a_file_that_names_no_port_for_the_pages_always_starts(world, tmp_path, default_port, caplog, cli):
    cameras = {"main": camera_on(world, world.resting)}
    site = Site(tmp_path, cameras, listen={"web": None})
    with site.station() as station:
        assert station.status()["web"] == f"http://127.0.0.1:{default_port}/"
    with socket.create_server(("127.0.0.1", default_port)):
        with site.station() as station, site.client() as client:
            assert str(default_port) not in (address := station.status()["web"])
            assert client.get(f"{address}api/status").json()["web"] == address
        assert "is taken, so the pages take a free port" in caplog.text
        site.configure(cameras, listen={"web": default_port})
        with pytest.raises(StationError, match=r"listen\.web: cannot serve on"), site.station():
            pass

    assert cli("keys", "keys").exit_code == 0
    token = (tmp_path / "keys/token").read_text().strip()
    site.configure(cameras, listen={"keys": "keys"})
    with site.station(), site.client() as client:
        assert [client.get(path).status_code for path in ("/api/events", "/api/picture", "/live")] == [401, 401, 303]
        assert client.get("/api/status", headers={"Authorization": f"Bearer {token}"}).status_code == 200
        assert client.get(f"http://127.0.0.1:{site.metrics}/metrics").status_code == 200
    (tmp_path / "keys/token").unlink()
    assert "listen.web: " in refusal(cli("serve", "--check"))
    for listen in {"keys": "keys", "web": None}, {"web": False}:
        site.configure(cameras, listen=listen)
        assert "Its pages are off" in cli("serve", "--check").stdout
        with site.station() as station:
            assert station.status()["web"] is None
    assert "cannot read the token" in caplog.text
    site.configure(cameras, listen={"web": "*:5593"})
    assert "needs a token" in refusal(cli("serve", "--check"))


def test_commands_and_events_over_http(world, tmp_path):
    site = Site(tmp_path, {"main": camera_on(world, world.resting, automatic=False)})
    with site.station(), site.client() as client:

        def send(**body):
            return client.post("/api/commands", json=body)

        wait_until(lambda: site.camera()["frames"])
        run = send(command="start").json()["run"]
        with client.stream("GET", "/api/events?type=step_marked&type=run_ended") as response:
            assert response.headers["Content-Type"].startswith("text/event-stream")
            heard = messages(response)
            snapshot = next(heard)
            assert (snapshot["type"], snapshot["events"][0]["run"]) == ("snapshot", run)
            assert send(command="confirm", step="open", by="a tool").json() == {"camera": "main", "run": run}
            assert send(command="status").json()["cameras"]["main"]["run"] == run
            for body, status, sentence in (
                ({"command": "start"}, 409, "is under way"),
                ({"command": "dance"}, 409, "there is no command"),
                ({"command": "confirm", "step": "none"}, 400, "has no step"),
                ({"command": "stop", "step": "open"}, 409, "stop has no field"),
                ({"command": "stop", "path": "x"}, 422, "path"),
                ({"command": "shadow", "on": "yes"}, 422, "on"),
            ):
                answer = send(**body)
                assert (answer.status_code, sentence in answer.json()["error"]) == (status, True)
            send(command="stop")
            told = (event for event in heard if event["type"] != "heartbeat")
            assert [(event["type"], event.get("by")) for event in (next(told), next(told))] == [
                ("step_marked", "a tool"),
                ("run_ended", None),
            ]
        paths = "/api/picture", "/api/picture?camera=other", "/live?camera=other", "/api/openapi.json"
        assert [client.get(path).status_code for path in paths] == [409, 404, 404, 200]


def test_a_frame_becomes_a_jpeg_once_and_only_when_asked_for(tmp_path):
    site = Site(tmp_path, {"main": {"source": TEST_CARD}})
    with mock.patch.object(Image.Image, "save", autospec=True, side_effect=Image.Image.save) as save:
        with site.station() as station, site.client() as client:
            wait_until(lambda: site.camera()["picture"])
            frame = station.link.picture("main")
            wait_until(lambda: station.link.picture("main") is not frame)
            assert not save.called
            with mock.patch.object(station._cameras["main"], "picture", return_value=frame):
                first, second = client.get("/api/picture?camera=main"), client.get("/api/picture")
                assert client.get("/api/picture", headers={"If-None-Match": first.headers["ETag"]}).status_code == 304
        assert (save.call_count, first.content) == (1, second.content)
    assert Image.open(io.BytesIO(first.content), formats=["JPEG"]).size == (1280, 720)


def test_a_client_that_falls_behind_gets_a_snapshot_in_place_of_a_growing_queue(world, tmp_path):
    async def fall_behind(station):
        async with aclosing(streams.event_messages(station.link, ["view"])) as stream:
            await anext(stream)
            for seq in range(streams.MOST_WAITING + 1):
                common = events.about_station("bench", None) | {"seq": seq}
                station.switchboard.publish(events.View(**common, state="dark", message=""))
            return [json.loads((await anext(stream)).removeprefix("data: ")) for _ in range(2)]

    with Site(tmp_path, {"main": camera_on(world, world.resting)}).station() as station:
        snapshot, following = asyncio.run(fall_behind(station))
        assert len(station.switchboard._listeners) == 1
    assert (snapshot["type"], following["type"]) == ("snapshot", "heartbeat")
    assert snapshot["number"] > streams.MOST_WAITING


def test_stalled_streams_hold_up_neither_the_work_nor_the_stop(world, tmp_path, caplog):
    site = Site(tmp_path, {"main": camera_on(world, world.resting)})
    stalled = [socket.socket() for _ in range(2)]
    with closing(stalled[0]), closing(stalled[1]), site.station() as station:
        for client, path in zip(stalled, ("/api/events", "/api/live/stream"), strict=True):
            client.settimeout(PATIENCE)
            client.connect(("127.0.0.1", int(site.address.rpartition(":")[2])))
            client.sendall(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        wait_until(lambda: len(station.switchboard._listeners) == 3)
        for _ in range(200):  # far more than the sockets hold
            beat = events.Heartbeat(**events.about_station("bench", None), control="x" * 100_000, status={})
            station.switchboard.publish(beat)
        frames = site.camera()["frames"]
        wait_until(lambda: site.camera()["frames"] > frames + 4)
    assert [record.getMessage() for record in caplog.records if record.levelname != "INFO"] == []
    assert station.switchboard._listeners == []
