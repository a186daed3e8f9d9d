"""What the encoders cost the process that uses them."""

from stepwatch.engines.encoders import prepare

MEGABYTES = """
import re
def megabytes(field):
    with open("/proc/self/status") as status:
        return int(re.search(field + r":\\s+(\\d+)", status.read())[1]) // 1024
"""


def test_identities_and_help_import_nothing_heavy(python):
    modules = python(
        "import sys, stepwatch.tools.cli.commands.models\n"
        "from stepwatch.engines.encoders import identity_of\n"
        "identity_of('siglip-base')\n"
        "print(*sys.modules)"
    ).stdout.split()
    assert not {"numpy", "onnx", "onnxruntime", "huggingface_hub"} & set(modules)


def test_dinov2_runs_in_little_memory_however_large_the_batch(python):
    prepare("dinov2-small")
    peak = python(
        MEGABYTES + "import numpy as np\n"
        "from stepwatch.engines.encoders import load_image_encoder\n"
        "load_image_encoder().encode(np.zeros((16, 224, 224, 3), np.uint8))\n"
        "print(megabytes('VmHWM'))"
    ).stdout
    assert int(peak) < 250


def test_dropping_the_text_encoder_frees_its_memory(python):
    prepare("siglip-base")
    sizes = python(
        MEGABYTES + "from stepwatch.engines.encoders import load_text_encoder\n"
        "encoder = load_text_encoder()\n"
        "encoder.encode(['open the case'])\n"
        "print(megabytes('VmRSS'))\n"
        "del encoder\n"
        "print(megabytes('VmRSS'))"
    ).stdout
    loaded, released = map(int, sizes.split())
    assert released < loaded - 250


def test_onnx_runtime_leaves_no_telemetry_behind(python, prepared_cache, tmp_path, monkeypatch):
    home = tmp_path / "home"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    for name in ("ORT_DISABLE_TELEMETRY", "XDG_CACHE_HOME", "CI"):
        monkeypatch.delenv(name, raising=False)
    python("from stepwatch.engines.encoders import load_image_encoder; load_image_encoder()")
    assert list(home.iterdir()) == []
