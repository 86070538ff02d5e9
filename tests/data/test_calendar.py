import pandas as pd
import pytest

import outofsample as oos


@pytest.mark.parametrize(
    ("frequency", "name", "per_year"),
    [
        ("D", "day", 365),
        ("B", "day", 261),
        ("W", "week", 52),
        ("ME", "month", 12),
        ("YS", "year", 1),
        ("4h", "bar", 2191.5),
    ],
)
def test_calendars(frequency, name, per_year):
    dates = pd.date_range("2001", periods=1001, freq=frequency)
    assert oos.period_name(dates) == name
    assert oos.periods_per_year(dates) == pytest.approx(per_year, abs=0.4)


def test_a_calendar_needs_dates():
    with pytest.raises(oos.InputError, match="DatetimeIndex"):
        oos.periods_per_year(pd.RangeIndex(5))
