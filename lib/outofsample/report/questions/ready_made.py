"""Line up forecasts that were made elsewhere with those of the baseline."""

from dataclasses import replace

import numpy as np
import pandas as pd

from outofsample.errors import InputError
from outofsample.evaluation.compare import MIN_ORIGINS
from outofsample.evaluation.walk_forward import WalkForwardResult
from outofsample.inputs import as_columns
from outofsample.report.questions.contest import KEYS, ORIGINS_PER_STEP
from outofsample.report.settings import ReadyMade
from outofsample.report.subject import Subject


def lined_up(forecasts: ReadyMade, naive: WalkForwardResult, subject: Subject) -> WalkForwardResult:
    """Keep the price forecasts that fall in the test period, on the scale of `naive`."""
    given, keys = _frame_of(forecasts, subject)
    if given.duplicated(keys).any():
        raise InputError("A forecast is given twice. Keep one for each date and step.")
    try:
        frame = naive.frame.drop(columns="forecast").merge(given[[*keys, "forecast"]], on=keys)
    except (ValueError, TypeError):
        raise InputError("Its dates must be like those of the prices, time zone too.") from None
    fewest = max(MIN_ORIGINS, ORIGINS_PER_STEP * np.max(frame["step"].to_numpy(), initial=1))
    if (origins := frame["origin"].nunique()) < fewest:
        raise InputError(
            f"A test needs forecasts from {fewest} dates since {naive.frame['origin'].iloc[0]}, "
            f"where the test period begins, and there are {origins}. Check their dates and steps."
        )
    prices = as_columns(frame["forecast"])[:, 0]
    if not np.isfinite(prices).all():
        raise InputError("A forecast is infinite. Correct it.")
    origin, target = frame["origin"], frame["target"]
    moves = subject.as_level(prices, subject.close[origin].to_numpy()) - subject.true_level[origin]
    frame = frame.assign(forecast=(subject.level[origin] + moves).to_numpy())
    jumps = subject.jumps.cumsum()  # a forecast across one is of a move that is not tested
    kept = jumps[origin].to_numpy() == jumps[target].to_numpy()
    return replace(naive, frame=frame[kept].reset_index(drop=True))


def _frame_of(forecasts: ReadyMade, subject: Subject) -> tuple[pd.DataFrame, list[str]]:
    """Return the forecasts, and the columns that say what each is for."""
    if isinstance(forecasts, pd.Series):
        frame = pd.DataFrame({"target": forecasts.index, "step": 1, "forecast": forecasts.array})
        return frame.dropna(), ["target", "step"]
    if isinstance(forecasts, WalkForwardResult):
        both = subject.close.index.intersection(forecasts.y.index)
        if not np.allclose(forecasts.y[both], subject.close[both], atol=0):
            raise InputError("It forecasts another series. Walk forward on the closes themselves.")
        forecasts = forecasts.frame
    if not isinstance(forecasts, pd.DataFrame) or not {*KEYS, "forecast"} <= set(forecasts):
        raise InputError(
            "Pass a result of oos.walk_forward, a frame with origin, step and forecast, or a "
            "Series of one-step forecasts dated by the row that each is for."
        )
    return forecasts.dropna(subset="forecast"), KEYS
