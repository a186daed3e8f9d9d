import numpy as np
import pytest

from stepwatch.tools.rubric.agreement import alpha

# Krippendorff's worked example: four observers, twelve units, and some values missing.
OBSERVERS = "123321412...", "1233224125.3", ".3332342251.", "12332441251."
UNITS = [[answer for answer in unit if answer != "."] for unit in zip(*OBSERVERS, strict=True)]


@pytest.mark.parametrize(("ordinal", "published"), [(False, 0.743), (True, 0.815)])
def test_the_textbook_case(ordinal, published):
    assert alpha(UNITS, "12345", ordinal=ordinal) == pytest.approx(published, abs=0.0005)


@pytest.mark.parametrize("units", [[], [["1"], ["2"]], [["3", "3"], ["3", "3"]]])
def test_agreement_is_undefined_without_pairs_or_variety(units):
    assert alpha(units, "12345", ordinal=True) is None


@pytest.mark.parametrize("level", ["nominal", "ordinal"])
def test_it_equals_the_krippendorff_package(level):
    package, random = pytest.importorskip("krippendorff"), np.random.default_rng(0)
    for _ in range(20):
        values = np.where(random.random((4, 15)) < 0.3, np.nan, random.choice([1, 2, 4, 5], (4, 15)))
        units = [[str(int(value)) for value in unit if not np.isnan(value)] for unit in values.T]
        expected = package.alpha(reliability_data=values, level_of_measurement=level)
        assert alpha(units, "12345", ordinal=level == "ordinal") == pytest.approx(expected)
