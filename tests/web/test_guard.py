import socket

import pytest
from playwright.sync_api import expect

from stepwatch.protocols.errors import StationError
from stepwatch.runtime.access import token_for
from stepwatch.runtime.web.guard import LARGEST_REQUEST, LARGEST_UPLOAD
from tests.commands.harness import refusal

TOKEN = b"0123456789abcdef0123"


@pytest.fixture
def client(serve, tmp_path):
    return serve(tmp_path / "runs.db")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:1"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "127.0.0.1.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}, 403),
        ({"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"}, 403),
    ],
)
def test_only_its_own_pages_may_use_the_api(client, headers, status):
    assert client.get("/api/tasks", headers=headers).status_code == status


def test_a_link_from_another_site_opens_a_page_that_cannot_be_framed(client):
    answer = client.get("/reference", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"})
    assert answer.status_code == 200
    assert "frame-ancestors 'none'" in answer.headers["Content-Security-Policy"]


def test_with_a_token_nothing_is_shown_without_it(serve, tmp_path):
    client = serve(tmp_path / "runs.db", TOKEN)
    described = client.get("/api/openapi.json", headers={"Authorization": b"Bearer " + TOKEN}).json()
    for path, methods in described["paths"].items():
        for method in methods if path != "/api/session" else ():
            assert client.request(method, path, headers={"Authorization": "Bearer wrong"}).status_code == 401
    assert client.get("/history?verdict=deviated").headers["Location"] == "/login?next=%2Fhistory%3Fverdict%3Ddeviated"
    assert client.get("/static/%2e%2e/app.py").status_code == 404


@pytest.mark.parametrize("wanted", ["/reference", "//other.example/"])
def test_signing_in_leads_back_and_never_to_another_site(serve, tmp_path, page, wanted):
    home = str(serve(tmp_path / "runs.db", TOKEN).base_url)
    page.route("http://other.example/**", lambda route: route.abort())
    page.goto(f"{home}login?next={wanted}")
    page.get_by_label("Token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not this station's token")
    page.get_by_label("Token").fill(TOKEN.decode())
    page.keyboard.press("Enter")
    expect(page).to_have_url(home + ("reference" if wanted == "/reference" else "teach"))
    assert TOKEN.decode() not in str(page.context.cookies())


def test_a_request_past_its_limit_is_refused_before_it_is_read(client):
    assert client.post("/api/session", content=iter([b" " * LARGEST_REQUEST, b"{}"])).status_code == 413
    with socket.create_connection(("127.0.0.1", client.base_url.port)) as connection:
        connection.sendall(b"POST /api/any/upload HTTP/1.1\r\nHost: localhost\r\n")
        connection.sendall(b"Content-Length: %d\r\n\r\n" % (LARGEST_UPLOAD + 1))
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_other_machines_need_keys_and_keys_keep_local_users_out_too(cli, tmp_path):
    assert "needs a token" in refusal(cli("ui", "--db", "runs.db", "--listen", "0.0.0.0:5594"))
    assert token_for(5594, None, here_too=True) is None
    with pytest.raises(StationError, match="cannot read the token"):
        token_for(5594, tmp_path, here_too=True)
    assert cli("keys", "keys").exit_code == 0
    assert token_for(5594, tmp_path / "keys", here_too=True) == (tmp_path / "keys/token").read_bytes().strip()


def test_a_port_in_use_is_named(cli, client):
    assert "already in use" in refusal(cli("ui", "--db", "runs.db", "--listen", client.base_url.port))


def test_the_description_tells_of_refusals_and_the_token_as_they_are(serve, tmp_path):
    client = serve(tmp_path / "runs.db", TOKEN)
    client.headers["Authorization"] = f"Bearer {TOKEN.decode()}"
    for path, methods in client.get("/api/openapi.json").json()["paths"].items():
        for operation in methods.values():
            assert [list(operation["responses"][key]["content"]) for key in ("4XX", "503")] == [
                ["application/json"]
            ] * 2
            assert operation["security"] == [{"HTTPBearer": []}] + [{}] * (path == "/api/session")
    assert "GET" in client.patch("/api/runs").headers["Allow"]
