"""Fit a model on a transformed series, and map its forecasts back to the original units."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
import pandas as pd

from outofsample.inputs import Floats
from outofsample.models.protocol import History
from outofsample.models.wrapper import Wrapper
from outofsample.stats.min_d import min_d
from outofsample.transforms.fracdiff import fracdiff
from outofsample.transforms.fracdiff_inverse import fracdiff_inverse
from outofsample.transforms.fracdiff_weights import DEFAULT_WINDOW, weight_count
from outofsample.transforms.returns import log_returns


class OnReturns(Wrapper):
    """Fit `model` on log returns, and compound its forecasts onto the last price.

    The fitted copy is ``model_``, as for every wrapper.

    Examples
    --------
    >>> from outofsample import Mean
    >>> prices = np.array([1.0, 2, 4])
    >>> OnReturns(Mean()).fit(prices).predict(prices, h=2)
    array([ 8., 16.])
    """

    _reach = 1

    def _forward(self, y: Any) -> History:
        returns: History = log_returns(y)
        return returns

    def _back(self, y: Floats, steps: Floats) -> Floats:
        return np.asarray(y[-1] * np.exp(steps.cumsum()))


class OnDifferences(Wrapper):
    """Fit `model` on first differences, and add its forecasts to the last value."""

    _reach = 1

    def _forward(self, y: Any) -> History:
        return np.asarray(np.diff(y, prepend=np.nan))

    def _back(self, y: Floats, steps: Floats) -> Floats:
        return np.asarray(y[-1] + steps.cumsum())


@dataclass
class OnFracDiff(Wrapper):
    """Fit `model` on a fractional difference, and invert its forecasts from the true history.

    Parameters
    ----------
    model
        Any model.
    d
        The order. By default :func:`min_d` chooses it at each fit, up to 2, and keeps it as ``d_``.
    window
        The number of weights.
    """

    d: float | None = None
    _: KW_ONLY
    window: int = DEFAULT_WINDOW

    @property
    def _stable(self) -> bool:
        return self.d is not None

    @property
    def _reach(self) -> int | None:
        if isinstance(self.window, str):
            return None
        return weight_count(self.d_, self.window, None) - 1

    def _learn(self, y: History) -> None:
        self.d_ = min_d(y, window=self.window, widen=True).d if self.d is None else self.d

    def _forward(self, y: Any) -> History:
        differenced: History = fracdiff(y, self.d_, window=self.window)
        return differenced

    def _back(self, y: Floats, steps: Floats) -> Floats:
        return fracdiff_inverse(steps, self.d_, window=self.window, history=y)


@dataclass
class OnFiltered(Wrapper):
    """Fit `model` on a filtered series, and take its forecasts as forecasts of the raw one.

    `filter` is a function from a Series to values of the same length. It runs afresh on the rows
    up to each origin, so even a two-way filter cannot look ahead here.
    """

    filter: Callable[[pd.Series], History]

    _stable = False

    def _forward(self, y: Any) -> History:
        return self.filter(pd.Series(y, copy=True))
