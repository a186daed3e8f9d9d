from collections import Counter
from datetime import datetime
from random import Random
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepwatch.storage.history.calendar import MOST_PERIODS, spans
from stepwatch.storage.history.cycle_times import cycle_times
from tests.comparing.records import ZONES


@given(st.lists(st.floats(0, 1e5), min_size=1, max_size=80))
def test_the_histogram_holds_every_run_and_the_quartiles(durations):
    times = cycle_times("", durations)
    quartiles = [times.lower_quartile, times.median, times.upper_quartile]
    assert quartiles == pytest.approx(np.percentile(durations, [25, 50, 75]))
    assert sum(times.counts) == len(durations)
    assert len(times.edges) == len(times.counts) + 1
    assert times.edges[0] - 1e-6 <= min(quartiles) <= max(quartiles) <= times.edges[-1] + 1e-6


@given(st.sampled_from(ZONES), st.sampled_from([600, 86400, 10**6, 10**7]), st.integers(1, 120), st.integers())
def test_periods_are_the_readers_own(zone, step, count, seed):
    random = Random(seed)
    moments = sorted(1_200_000_000 + random.randrange(step * count) for _ in range(count))
    unit, periods = spans(moments, ZoneInfo(zone))
    form = {"hour": "%F %H", "day": "%F", "week": "%G %V", "month": "%Y %m", "year": "%Y"}[unit]
    names = Counter(f"{datetime.fromtimestamp(moment, ZoneInfo(zone)):{form}}" for moment in moments)
    assert {f"{start:{form}}": stop - first for start, first, stop in periods} == names
    assert len(periods) <= MOST_PERIODS
