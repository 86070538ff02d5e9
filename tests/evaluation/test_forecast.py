import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import outofsample as oos
from outofsample.data.future_dates import next_dates


def trading_hours():
    hours = pd.date_range("2024-01-01", "2024-12-01", freq="30min", tz="America/New_York")
    return hours[hours.day_of_week < 5].to_series().between_time("09:30", "15:30").index


@pytest.mark.parametrize(
    "dates",
    [
        *(
            pd.date_range("2001-01-01", periods=400, freq=f)
            for f in ("D", "B", "W-FRI", "2W", "15min")
        ),
        *(
            pd.date_range("1950-01-01", periods=200, freq=f)
            for f in ("ME", "MS", "BME", "BMS", "QE", "YS")
        ),
        pd.date_range("2024-02-01", "2024-04-01", freq="h", tz="Europe/London"),
        pd.date_range("2024-02-01", "2024-04-15", freq="D", tz="Europe/London"),
        pd.bdate_range("2020", periods=90, freq="C", weekmask="Sun Mon Tue Wed Thu"),
        pd.DatetimeIndex(
            pd.bdate_range("2020", periods=90, freq="C", weekmask="Mon Wed Fri").to_list()
        ),
        trading_hours(),
        pd.period_range("2001-01", periods=90, freq="M"),
        pd.RangeIndex(0, 200, 2),
    ],
)
def test_dates_continue_the_calendar(dates):
    if isinstance(dates, pd.DatetimeIndex):
        dates = pd.DatetimeIndex(dates, freq=None)  # as when they come from a file
    for held_out in (30, 33):
        assert next_dates(dates[:-held_out], held_out).to_list() == dates[-held_out:].to_list()


def after(dates, count, spec):
    return next_dates(dates, count).strftime(spec).to_list()


def test_an_odd_last_row_does_not_shift_the_calendar():
    shares = oos.load("sp500")
    assert after(oos.time_bars(shares[:"2018-03-30"], "W").index, 2, "%a %d") == [
        "Fri 06",
        "Fri 13",
    ]
    assert after(oos.time_bars(shares[:"2018-06-12"], "ME").index, 3, "%d") == ["31", "31", "28"]


def test_summer_time_and_short_histories_invent_no_rows():
    closes = pd.bdate_range("2024-01-01", "2024-04-04", tz="America/New_York") + pd.Timedelta(
        hours=16
    )
    assert after(closes.tz_convert("UTC"), 2, "%a %H") == ["Fri 20", "Mon 20"]
    hours = trading_hours()
    assert after(hours[hours < "2024-03-23"].tz_convert("UTC"), 1, "%a %H:%M") == ["Mon 13:30"]
    assert after(hours[hours < "2024-01-06"], 1, "%a %H:%M") == ["Mon 09:30"]


def test_a_variance_gets_a_sensible_interval():
    squares = (oos.log_returns(oos.load("sp500")["close"]) ** 2).tail(1500)
    for y in (squares[squares > 0], squares):
        row = oos.forecast(oos.AR(1), y, h=1).frame.iloc[0]
        assert 0 <= row["low"] < row["forecast"] < row["high"] < 10 * row["forecast"]


def test_large_forecasts_are_shown_in_full():
    assert "590,167 (" in str(oos.forecast(oos.Naive(), 10 * oos.load("btc")["close"], h=1))


def test_holidays_do_not_confuse_the_calendar():
    dates = oos.forecast(oos.Naive(), oos.load("sp500")["close"], h=5).frame.index
    assert dates.strftime("%a %d").to_list() == ["Tue 01", "Wed 02", "Thu 03", "Fri 04", "Mon 07"]


def test_intervals_cover_and_widen_like_a_random_walk(rng):
    hits, growth = [], []
    for _ in range(200):
        walk = rng.standard_normal(1009).cumsum() - 1000
        frame = oos.forecast(oos.Naive(), walk[:1000], h=9, level=80).frame
        hits.append((frame["low"] <= walk[1000:]) & (walk[1000:] <= frame["high"]))
        growth.append((frame["high"] - frame["low"]).iloc[[0, -1]])
    assert np.mean(hits, axis=0) == pytest.approx(0.8, abs=0.08)
    assert np.mean(growth, axis=0) == pytest.approx([2 * 1.2816, 6 * 1.2816], rel=0.04)


def test_a_price_interval_scales_with_the_latest_level(rng):
    prices = np.exp(rng.normal(0.01, 0.05, 1000).cumsum())
    row = oos.forecast(oos.OnReturns(oos.Mean()), prices, h=1).frame.iloc[0]
    assert np.log(row["high"] / row["low"]) == pytest.approx(2 * 1.645 * 0.05, rel=0.1)


def test_it_fits_on_every_row_and_uses_the_last_features(rng):
    X = pd.DataFrame({"lead": rng.standard_normal(200)})
    y = 3 * X["lead"].shift()
    result = oos.forecast(oos.Regression(LinearRegression(), lags=0), y, h=1, X=X)
    assert result.frame.loc[200, "forecast"] == pytest.approx(3 * X["lead"].iloc[-1])
    assert oos.forecast(oos.Mean(), y, h=1).frame["forecast"].item() == pytest.approx(y.mean())


def test_a_brief_model_works_inside_a_wrapper(rng):
    class Brief:
        def fit(self, y):
            pass

        def predict(self, h):
            return np.ones(h)

    walk = rng.standard_normal(100).cumsum()
    frame = oos.forecast(oos.OnDifferences(Brief()), walk, h=2).frame
    assert frame["forecast"].to_list() == pytest.approx([walk[-1] + 1, walk[-1] + 2])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"level": 0.9}, "percentage"),
        ({"level": 99}, "needs 398 rows"),
        ({"h": 60}, "needs 158 rows"),
    ],
)
def test_bad_settings_are_named(rng, options, cause):
    with pytest.raises(oos.InputError, match=cause):
        oos.forecast(oos.Naive(), rng.standard_normal(100), **{"h": 1} | options)


@pytest.mark.parametrize("name", ["sp500", "nflx", "btc"])
def test_intervals_widen_smoothly_with_the_horizon(name):
    frame = oos.forecast(oos.Naive(), oos.load(name)["close"], h=20, level=95).frame
    widths = np.log(frame["high"] / frame["low"])
    assert (widths.diff().iloc[1:] > 0).all()
    assert (widths / np.sqrt(frame["step"])).pct_change().abs().max() < 0.1
