import json
from contextlib import closing
from http.client import HTTPConnection

import pytest
from prometheus_client.parser import text_string_to_metric_families

from stepwatch.protocols.errors import StationError
from stepwatch.runtime import access
from stepwatch.runtime.http_server import HttpServer
from stepwatch.runtime.monitoring import monitor as application

CAMERA = {"state": "lost", "frames": 7, "dropped_frames": 1, "reconnections": 2, "runs": 3, "tick_seconds": 0.02}
STATUS = {
    **{"healthy": False, "problems": ["left: lost"], "uptime": 5, "jobs_waiting": 0, "kept": {"megabytes": 1.5}},
    **{"verdicts": {"conforms": 3}, "findings": {}, "cameras": {"left": {**CAMERA, "last_frame_age": None}}},
}


def get(port, path, **headers):
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read().decode()


def samples(text):
    families = text_string_to_metric_families(text)
    return {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}


def test_health_and_metrics():
    status = dict(STATUS)
    with HttpServer(application(lambda: status, None), 0) as monitor:
        code, body = get(monitor.port, "/health")
        assert (code, json.loads(body)["problems"]) == (503, ["left: lost"])
        found = samples(get(monitor.port, "/metrics")[1])
        status["healthy"] = True
        assert [get(monitor.port, path)[0] for path in ("/health?x", "/")] == [200, 404]
        assert get(monitor.port, "/health", Host="elsewhere.invalid:5592")[0] == 403
        assert get(monitor.port, "/health", Host="localhost")[0] == 200
        with (
            pytest.raises(StationError, match="cannot serve on"),
            HttpServer(application(dict, None), monitor.port),
        ):
            pass
    assert (found["stepwatch_healthy",], found["stepwatch_kept_bytes",]) == (0, 1.5e6)
    assert (found["stepwatch_frames_total", "left"], found["stepwatch_verdicts_total", "conforms"]) == (7, 3)
    assert [found["stepwatch_camera_state", "left", state] for state in ("lost", "idle")] == [1, 0]


def test_other_machines_need_a_token(tmp_path):
    with pytest.raises(StationError, match="needs a token"):
        access.token_for("*:5592", None)
    (tmp_path / "token").write_text("\ufeffa-token-of-some-length\r\n")
    assert access.token_for(5592, tmp_path) is None
    with HttpServer(application(lambda: STATUS, access.token_for("*:5592", tmp_path)), 0) as monitor:
        given = "", "Bearer wrong", "Bearer é", "Bearer a-token-of-some-length"
        assert [get(monitor.port, "/metrics", Authorization=each)[0] for each in given] == [401, 401, 401, 200]
