"""What a series' own dates say about its calendar."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from outofsample.errors import InputError

DAY = 86_400
WEEK = 7 * DAY
LONGEST_HOLIDAY = 2  # trading days
PERIOD_NAMES = {
    "minute": 60,
    "hour": 3600,
    "day": DAY,
    "week": WEEK,
    "month": 30.4 * DAY,
    "quarter": 91.3 * DAY,
    "year": 365.25 * DAY,
}


def period_name(dates: pd.Index) -> str:
    """Name the usual step between rows, for a sentence: "minute" up to "year", or else "bar".

    Examples
    --------
    >>> period_name(pd.bdate_range("2024-01-01", periods=30))
    'day'
    """
    step = _dated(dates).to_series().diff().dt.total_seconds().median()
    return next((name for name, size in PERIOD_NAMES.items() if abs(step / size - 1) < 0.1), "bar")


def periods_per_year(dates: pd.Index) -> float:
    """Count the rows in an average year: about 252 for shares and 365 for Bitcoin.

    Examples
    --------
    >>> round(periods_per_year(pd.bdate_range("2000-01-01", "2019-12-31")))
    261
    """
    dates = _dated(dates)
    return (len(dates) - 1) / ((dates.max() - dates.min()) / pd.Timedelta(days=365.25))


def missing_rows(dates: pd.DatetimeIndex) -> NDArray[np.int64]:
    """Count the rows missing between each two neighbours among ascending, unique dates.

    The weekly timetable is learned from the dates, so nights and weekends are not missing.
    A market that takes days off is also allowed short holidays.
    """
    if len(dates) < 3:
        return np.zeros(max(len(dates) - 1, 0), dtype=np.int64)
    local = dates.tz_localize(None)
    seconds = np.asarray((local - local[0].normalize()).total_seconds())
    step = np.median(np.diff(seconds))
    if not 0 < step <= DAY or seconds[-1] < 3 * WEEK:
        steps = np.asarray((dates[1:] - dates[:-1]).total_seconds())
        return np.asarray(np.maximum(np.rint(steps / np.median(steps)) - 1, 0), dtype=np.int64)

    week, slot = np.divmod(seconds // step * step, WEEK)
    slots, counts = np.unique(slot, return_counts=True)
    timetable = slots[counts >= counts.max() / 2]
    # Number the timetable's slots consecutively: a jump in that number is a missing row.
    passed = week * len(timetable) + np.searchsorted(timetable, slot, side="right")
    missing = np.diff(passed) - np.isin(slot[1:], timetable)

    trading_days = len(np.unique(timetable // DAY))
    if trading_days < 7:
        overnight = np.diff(seconds // DAY) > 0
        missing[overnight & (missing <= LONGEST_HOLIDAY * len(timetable) / trading_days)] = 0
    return np.asarray(np.maximum(missing, 0), dtype=np.int64)


def _dated(dates: pd.Index) -> pd.DatetimeIndex:
    if not isinstance(dates, pd.DatetimeIndex) or not dates.min() < dates.max():
        raise InputError("A calendar needs a DatetimeIndex with at least two different dates.")
    return dates
