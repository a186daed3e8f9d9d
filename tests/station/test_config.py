import re
import stat
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepwatch.protocols.errors import StationError
from stepwatch.runtime.config_file import TABLES, read_config
from tests.commands.harness import refusal
from tests.station.harness import Site, camera_on

CAMERA = '[cameras.left]\nsource = "rtsp://admin:hunter2@cam/live"\nprocedure = "a.yaml"\nmodel = "a.model"\n'
KEYS = sorted({key for table in TABLES.values() for key in table.model_fields})


def read(folder, text):
    (folder / "station.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_config(folder / "station.toml")


def test_a_minimal_file_is_safe_and_its_paths_lie_beside_it(tmp_path):
    config = read(tmp_path, CAMERA)
    assert config.cameras["left"].taught[0].model == tmp_path / "a.model"
    listen = config.listen
    assert all(endpoint.startswith("tcp://127.0.0.1:") for endpoint in (listen.publish, listen.control, listen.metrics))
    assert (config.keep.video, config.mqtt, config.vlm) == (False, None, False)
    assert "hunter2" not in repr(config)
    assert read(tmp_path, b"\xef\xbb\xbf" + CAMERA.replace("\n", " \r\n").encode()) == config


def test_a_vlm_is_a_name_or_lies_beside_the_file(tmp_path):
    (tmp_path / "own.gguf").touch()
    assert read(tmp_path, 'vlm = "own.gguf"\n' + CAMERA).vlm == str(tmp_path / "own.gguf")
    assert read(tmp_path, 'vlm = "smolvlm-256m"\n' + CAMERA).vlm == "smolvlm-256m"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "cameras: it is missing"),
        (CAMERA.replace("source", "sorce"), "cameras.left.sorce: there is no such key; did you mean `source`?"),
        (CAMERA.replace("cameras", "camera"), "camera: there is no such key; did you mean `cameras`?"),
        (CAMERA + 'database = "x"', "cameras.left.database: there is no such key here; it belongs at the top"),
        (CAMERA + "[keep]\nzzz = 1", "keep.zzz: there is no such key; those here are megabytes, days, video"),
        (CAMERA.replace(".left", ""), "cameras.source: it must be a table; each camera has its own"),
        (CAMERA.replace("[cameras.left]", "[[cameras]]"), "cameras: it must be a table"),
        (CAMERA.replace("left", '"a/b"'), "a name is 1 to 64"),
        (CAMERA.replace("model =", "# ="), "cameras.left: `model` is missing"),
        (CAMERA.replace("procedure =", "# ="), "cameras.left: `procedure` is missing"),
        (CAMERA + '[listen]\nweb = "false"', "listen.web: write true or false with no quotes"),
        (CAMERA.replace('"a.model"', "3"), "cameras.left.model: it must be a path, in quotes"),
        (CAMERA.replace('"a.model"', '""'), "cameras.left.model: it must name a file"),
        (CAMERA.replace("rtsp://", ""), "cameras.left.source: a camera's address begins with rtsp://"),
        (CAMERA.replace("rtsp://", "rtsp:/"), "cameras.left.source: a camera's address begins with rtsp://"),
        (CAMERA + "idle_seconds = -1", "cameras.left.idle_seconds: it must be greater than 0"),
        (CAMERA + "idle_seconds = nan", "cameras.left.idle_seconds: it must be"),
        (CAMERA + "loop = true", "cameras.left: `loop` and `paced` are for a file"),
        (CAMERA + 'procedures = [{procedure = "a"}]', "cameras.left.procedures[1].model: it is missing"),
        (CAMERA + 'procedures = [{procedure = "a", model = "b"}]', "and not both"),
        (CAMERA + "[listen]\npublish = 70000", "listen.publish: bad endpoint"),
        (CAMERA + '[mqtt]\nhost = "h"\npassword = ["hunter2"]', "mqtt.password: it must be"),
        (CAMERA + '[mqtt]\nhost = "mqtt://kim:hunter2@h"', "mqtt.host: give only the broker's name or address"),
        (CAMERA + '[mqtt]\nhost = "h:1883"', "mqtt.host: give only the broker's name or address"),
        (CAMERA + '[mqtt]\nhost = "h"\nprefix = "plant/"', "mqtt.prefix: bad MQTT prefix"),
        ('vlm = "false"\n' + CAMERA, "vlm: write true or false with no quotes"),
        (CAMERA.replace('/live"', "/live"), "line 2"),
        (CAMERA.replace("a.yaml", "C:\\procedures\\a.yaml"), "a path with \\ in 'single' ones"),
        (CAMERA + '"rtsp://admin:hunter2@cam" = 1', "there is no such key"),
        (CAMERA.encode("utf-16"), "save it as UTF-8"),
        pytest.param("a = " + "[" * 5000, "not valid TOML", id="deep"),
        pytest.param("#" * 1_000_001, "too large", id="large"),
    ],
)
def test_an_error_names_the_key_and_no_password(tmp_path, text, message):
    with pytest.raises(StationError, match=re.escape(message)) as error:
        read(tmp_path, text)
    assert str(error.value).startswith(str(tmp_path / "station.toml"))
    assert "hunter2" not in str(error.value)


@given(
    table=st.sampled_from(["", "[listen]", "[keep]", '[mqtt]\nhost = "h"', "[cameras.b]", "[[cameras.b.procedures]]"]),
    key=st.sampled_from(KEYS),
    value=st.sampled_from(["1", "-1e99", "true", '""', '"~nobody-here/x"', '"\\u0000"', "[]", "[1]", "{}", "07:30:00"]),
)
def test_any_value_under_any_key_is_taken_or_refused_in_one_line(tmp_path_factory, table, key, value):
    try:
        assert read(tmp_path_factory.getbasetemp(), f"{table}\n{key} = {value}\n{CAMERA}").cameras["left"]
    except StationError as error:
        assert "\n" not in str(error)  # noqa: PT017


def test_init_writes_every_key_and_replaces_nothing(cli):
    assert cli("init").exit_code == 0
    file = Path("station.toml")
    template = file.read_text()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert read_config(file).cameras["main"].source == "/dev/video0"
    assert "Its pages are on 127.0.0.1:5593" in cli("serve", "--check").stdout
    file.write_text(re.sub(r"^# (?!procedures)(\w+ = |\[)", r"\1", template, flags=re.MULTILINE))
    assert read_config(file).mqtt.port == 1883
    assert "was left as it is" in refusal(cli("init"))
    assert read_config(file).mqtt

    manual = (Path(__file__).parents[2] / "docs/station.md").read_text()
    assert [key for key in KEYS if not re.search(rf"\b{key} = |\[{key}\b", template)] == []
    assert [key for key in KEYS if not re.search(rf"`\[?{key}\b", manual)] == []


def test_check_reads_the_files_and_starts_nothing(cli, world, sighted, tmp_path):
    site = Site(tmp_path, {"main": camera_on(sighted, "rtsp://admin:hunter2@127.0.0.1:9/live")})
    result = cli("serve", "--check")
    assert "Camera main follows 'Made up' on rtsp://admin:***@127.0.0.1:9/live" in result.stdout
    assert not site.database.exists()

    twice = [{"procedure": str(world.procedure), "model": str(world.model)}] * 2
    for camera, message in (
        (camera_on(world, "missing.mp4"), "cameras.main.source: .*missing.mp4: no such file"),
        (camera_on(world, "http://admin:hunter2@127.0.0.1:9/"), "cameras.main.source: only rtsp://"),
        (camera_on(world, "/dev/video987"), "cameras.main.model: it was taught on .npz features"),
        (camera_on(sighted, world.shift), "cameras.main.model: it was taught on features of width"),
        (camera_on(world, world.shift, model="none.model"), "cameras.main.model: cannot read the model"),
        (camera_on(world, world.shift, procedure="none.yaml"), "cameras.main.procedure: .*cannot read"),
        ({"source": str(world.shift), "procedures": twice}, r"cameras.main.procedures\[2\].procedure: another"),
    ):
        site.configure({"main": camera})
        assert re.match(f"station.toml: {message}", line := refusal(cli("serve", "--check")))
        assert "hunter2" not in line

    site.configure({"main": camera_on(world, world.shift)})
    site.file.write_text(site.file.read_text().replace(f"publish = {site.publish}", f'publish = "*:{site.publish}"'))
    assert "listen.publish: " in refusal(cli("serve", "--check"))

    site.configure({"main": camera_on(world, world.shift)})
    site.file.write_text(site.file.read_text().replace("publish =", 'keys = "keys", publish ='))
    assert "listen.keys: " in refusal(cli("serve", "--check"))
    assert cli("keys", "keys").exit_code == cli("serve", "--check").exit_code == 0
