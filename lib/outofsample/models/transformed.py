"""Fit a model on a transformed series, and map its forecasts back to the original units."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from outofsample.errors import InputError
from outofsample.inputs import Floats, unbroken_span
from outofsample.models.protocol import Driver, Features, History, Model
from outofsample.stats.min_d import min_d
from outofsample.transforms.fracdiff import fracdiff
from outofsample.transforms.fracdiff_inverse import fracdiff_inverse
from outofsample.transforms.fracdiff_weights import DEFAULT_WINDOW
from outofsample.transforms.returns import log_returns


@dataclass
class _Transformed(ABC):
    model: Model

    #: Whether a longer history leaves the earlier transformed values as they were.
    _stable = True

    @property
    def takes_arrays(self) -> bool:
        return bool(getattr(self.model, "takes_arrays", False))

    @property
    def can_skip_fits(self) -> bool:
        return Driver(self.model, 1).can_skip_fits

    @abstractmethod
    def _forward(self, y: Any) -> History: ...

    def _back(self, y: Floats, steps: Floats) -> Floats:
        return steps

    def _learn(self, y: History) -> None:  # noqa: B027 (most transforms learn nothing)
        pass

    def fit(self, y: History, X: Features = None, h: int = 1) -> Self:
        self._driver = Driver(self.model, h)
        if X is not None and not self._driver.takes_features:
            raise InputError(f"{self._driver.name} takes no features. Leave out X.")
        self.model_ = self._driver.model
        return self.refit(y, X, h)

    def refit(self, y: History, X: Features = None, h: int = 1) -> Self:
        self._learn(y)
        self._driver.fit(*self._seen_by_model(y, X), extends=self._stable)
        return self

    def predict(self, y: History, h: int, X: Features = None) -> Floats:
        self._driver.h = h
        steps = self._driver.predict(*self._seen_by_model(y, X))
        return self._back(np.asarray(y, dtype=float), steps)

    def predict_each(self, y: History, h: int, X: Features = None) -> Floats | None:
        return self.predict_with_seeds(y, h, X)[1]

    def predict_with_seeds(
        self, y: History, h: int, X: Features = None
    ) -> tuple[Floats, Floats | None]:
        self._driver.h = h
        steps, each = self._driver.predict_with_seeds(*self._seen_by_model(y, X))
        back = partial(self._back, np.asarray(y, dtype=float))
        return back(steps), None if each is None else np.array([back(seed) for seed in each])

    def _seen_by_model(self, y: History, X: Features) -> tuple[History, Features]:
        transformed = self._forward(y)
        values = np.asarray(transformed, dtype=float)
        if len(values) != len(y) or np.isnan(values[-1]):
            raise InputError(
                f"{type(self).__name__} has no value for the newest row. The transform must keep "
                "the length of the series, and the first origin must come after its warm-up."
            )
        first = unbroken_span(values, y).start
        if isinstance(y, pd.Series):
            transformed = pd.Series(values[first:], y.index[first:], name=y.name)
        else:
            transformed = values[first:]
        return transformed, None if X is None else X.iloc[first:]


class OnReturns(_Transformed):
    """Fit `model` on log returns, and compound its forecasts onto the last price.

    The fitted copy is ``model_``, as for every wrapper.

    Examples
    --------
    >>> from outofsample import Mean
    >>> prices = np.array([1.0, 2, 4])
    >>> OnReturns(Mean()).fit(prices).predict(prices, h=2)
    array([ 8., 16.])
    """

    def _forward(self, y: Any) -> History:
        returns: History = log_returns(y)
        return returns

    def _back(self, y: Floats, steps: Floats) -> Floats:
        return np.asarray(y[-1] * np.exp(steps.cumsum()))


class OnDifferences(_Transformed):
    """Fit `model` on first differences, and add its forecasts to the last value."""

    def _forward(self, y: Any) -> History:
        return np.asarray(np.diff(y, prepend=np.nan))

    def _back(self, y: Floats, steps: Floats) -> Floats:
        return np.asarray(y[-1] + steps.cumsum())


@dataclass
class OnFracDiff(_Transformed):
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

    _stable = False

    def _learn(self, y: History) -> None:
        self.d_ = min_d(y, window=self.window, widen=True).d if self.d is None else self.d

    def _forward(self, y: Any) -> History:
        differenced: History = fracdiff(y, self.d_, window=self.window)
        return differenced

    def _back(self, y: Floats, steps: Floats) -> Floats:
        return fracdiff_inverse(steps, self.d_, window=self.window, history=y)


@dataclass
class OnFiltered(_Transformed):
    """Fit `model` on a filtered series, and take its forecasts as forecasts of the raw one.

    `filter` is a function from a Series to values of the same length. It runs afresh on the rows
    up to each origin, so even a two-way filter cannot look ahead here.
    """

    filter: Callable[[pd.Series], History]

    _stable = False

    def _forward(self, y: Any) -> History:
        return self.filter(pd.Series(y, copy=True))
