"""Forecast the size of the next moves, past the last row."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from outofsample.data.future_dates import next_dates
from outofsample.errors import InputError
from outofsample.evaluation.conformal import adaptive_conformal, warm_up
from outofsample.evaluation.coverage import CoverageResult, coverage
from outofsample.evaluation.forecast import MIN_ERRORS, walk_to_the_end
from outofsample.evaluation.history import Timeline
from outofsample.inputs import Floats, label_text, whole_number
from outofsample.models.driver import Driver
from outofsample.models.garch import GJR
from outofsample.models.protocol import Model
from outofsample.results import Result, number

TRACK_RECORD = 1000  # origins


@dataclass(frozen=True, eq=False)
class RiskResult(Result):
    """The outcome of :func:`forecast_risk`.

    Attributes
    ----------
    frame
        One row for each future date. ``variance`` is that of the date's own return. The rest are
        about the sum of the returns up to its ``step``: the standard deviation ``volatility``, the
        interval from ``low`` to ``high``, and the loss ``value_at_risk``, which is exceeded in
        100 - `level` per cent of cases. For log returns, ``close * exp(low)`` is a price.
    level
        The coverage, in per cent.
    track_record
        How the one-step intervals did in the walk forward.
    """

    frame: pd.DataFrame = field(repr=False)
    level: float
    track_record: CoverageResult

    def _summary(self) -> tuple[str, dict[str, str]]:
        rows = {
            label_text(date): f"{number(low, '.3g')} to {high:.3g}"
            for date, low, high in self.frame[["low", "high"]].itertuples()
        }
        past = self.track_record
        rows["Past one-step coverage"] = f"{past.covered:.1%} of {past.rows:,}"
        return f"Total return, {self.level:g}% interval", rows


def forecast_risk(
    model: Model,
    returns: ArrayLike,
    *,
    h: int = 1,
    level: float = 90,
    X: ArrayLike | pd.DataFrame | None = None,
) -> RiskResult:
    """Forecast the variance of the next `h` returns, with intervals and a value at risk.

    The model walks forward over the latest 1,000 origins, or half the series if that is less.
    The returns there, in units of their forecast volatility, set each step's bounds through
    :func:`adaptive_conformal`. So unlike those of :func:`forecast`, the intervals follow today's
    volatility. They are centred on no change.

    Parameters
    ----------
    model
        A model of squared returns, such as :class:`EWMA` or :class:`GARCH`.
    returns
        Log returns, or any changes that add up over time. Not their squares.
    h, level, X
        As for :func:`forecast`. :class:`GJR` gets the returns as its `X` unasked.

    Examples
    --------
    >>> from outofsample import EWMA, load, log_returns
    >>> returns = log_returns(load("sp500", end="2008-10-09")["close"])
    >>> forecast_risk(EWMA(), returns, h=2).frame[["step", "volatility"]].round(3)
                step  volatility
    date
    2008-10-10     1       0.038
    2008-10-13     2       0.054
    """
    driver = Driver(model, whole_number(h, "h", least=1))
    X = returns if X is None and isinstance(model, GJR) else X
    signed = Timeline.of(returns, X, driver)
    if signed.y.min() >= 0:
        raise InputError("No return is negative. Pass the returns, not prices or squares.")
    timeline = Timeline.of(signed.y**2, signed.X, driver)
    usable, fewest = len(signed.y) - signed.first, warm_up(level) + MIN_ERRORS + h - 1
    origins = min(max(TRACK_RECORD, 2 * fewest), usable // 2)
    if origins < fewest:
        raise InputError(
            f"A {level:g}% bound for {h} steps needs {2 * fewest} returns, but there are {usable}. "
            "Use more rows, fewer steps or a lower level."
        )
    past, ahead = walk_to_the_end(model, driver, timeline, origins, None)
    if min(past["forecast"].min(), ahead.min()) <= 0:
        raise InputError(f"{driver.name} forecast a variance of zero or less. Try oos.EWMA().")

    moves = signed.y[past["target"]].to_numpy()
    totals = past.assign(move=moves).groupby("origin")[["move", "forecast"]].cumsum()
    spread = np.sqrt(totals["forecast"])
    by_step = [z.to_numpy() for _, z in (totals["move"] / spread).groupby(past["step"])]
    volatility = np.sqrt(ahead.cumsum())
    radius, loss = (
        volatility * [_next_bound(side(z), level, step) for step, z in enumerate(by_step, 1)]
        for side in (np.abs, np.negative)
    )
    columns = {"variance": ahead, "volatility": volatility, "low": -radius, "high": radius}
    frame = pd.DataFrame(
        {"step": np.arange(1, h + 1), **columns, "value_at_risk": loss},
        next_dates(signed.y.index, h),
    )
    first = past["step"] == 1
    reach = spread[first].to_numpy() * adaptive_conformal(np.abs(by_step[0]), level=level)
    return RiskResult(frame, float(level), coverage(moves[first], -reach, reach, level=level))


def _next_bound(scores: Floats, level: float, step: int) -> float:
    # The bound for a row never reads the `step` scores up to it, so any filler will do.
    filled = np.append(scores, np.zeros(step))
    window = max(TRACK_RECORD, warm_up(level))
    return float(adaptive_conformal(filled, level=level, window=window, delay=step)[-1])
