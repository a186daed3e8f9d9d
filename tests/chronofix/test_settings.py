import re
import subprocess
import sys
from pathlib import Path

import pytest

from stepwatch.engines.chronofix.settings import Settings
from stepwatch.protocols.errors import ModelError


def test_settings_as_typed():
    typed = ["band=2", " Emissions = Cosine ", "temperature=6", "pca-dimensions=off", "normalize=off", "band=off"]
    expected = Settings(emissions="cosine", temperature=6, pca_dimensions=None, normalize=False, band=None)
    assert Settings.parse(typed) == expected


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("cosine", "key=value, not 'cosine'"),
        ("emission=cosine", "the nearest is 'emissions'"),
        ("zzz=1", "there are signal, representation"),
        ("signal=audio", "signal must be text, vision or fusion, not 'audio'"),
        ("band=1.5", "a whole number from 1 to 500, or off"),
        ("temperature=nan", "temperature must be a number"),
        ("vision_weight=0,3", "not '0,3'"),
        ("jitter_chance=2", "from 0 to 1"),
        ("fallback=maybe", "on or off"),
        ("smoothing=", "smoothing must be"),
    ],
)
def test_a_bad_setting_is_named(typed, message):
    with pytest.raises(ModelError, match=message):
        Settings.parse([typed])


@pytest.mark.parametrize("values", [{"band": True}, {"temperature": None}, {"temperature": "12"}, {"normalize": 1}])
def test_a_value_of_the_wrong_type_is_refused(values):
    with pytest.raises(ModelError):
        Settings(**values)


def test_the_docs_give_every_setting_with_its_default():
    page = (Path(__file__).parents[2] / "docs" / "chronofix.md").read_text().partition("## Results")[0]
    defaults = dict(re.findall(r"^\| `(\w+)` \| `([^`]+)` \|", page, re.MULTILINE))
    assert defaults.keys() == Settings().to_dict().keys()
    assert Settings.parse(f"{name}={value}" for name, value in defaults.items()) == Settings()


def test_settings_load_without_numpy():
    code = "import sys, stepwatch.engines.chronofix.settings; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
