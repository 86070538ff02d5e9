"""The weights of a fractional difference, and how many of them to keep."""

from bisect import bisect_left
from collections.abc import Hashable, Mapping, Sequence
from numbers import Real
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
from scipy.special import binom

from outofsample.errors import InputError
from outofsample.inputs import Floats, whole_number

#: Weights used when neither a window nor a threshold is given. It is a constant because a width
#: that followed the length of the series would let later rows change earlier values.
DEFAULT_WINDOW = 50
MAX_WEIGHTS = 100_000_000
NOT_BOTH = "Give window or threshold, not both."

Window: TypeAlias = int | Literal["expanding"] | None
Orders: TypeAlias = float | Sequence[float] | Floats | Mapping[Hashable, float] | pd.Series


def fracdiff_weights(
    d: float, *, window: int | None = None, threshold: float | None = None
) -> Floats:
    """Return the weights of ``(1 - B)**d``, the newest row's first.

    Parameters
    ----------
    d
        The order of differencing.
    window, threshold
        As for :func:`fracdiff`.

    Examples
    --------
    >>> fracdiff_weights(0.5, window=4)
    array([ 1.    , -0.5   , -0.125 , -0.0625])
    >>> len(fracdiff_weights(0.6, threshold=1e-5))
    590
    """
    count = weight_count(d, window, threshold)
    if count > MAX_WEIGHTS:
        raise InputError(f"That needs {count:,} weights, and the limit is {MAX_WEIGHTS:,}.")
    return binomial_weights(d, count)


def binomial_weights(d: float, count: int) -> Floats:
    k = np.arange(1, count)
    return np.concatenate([[1.0], np.cumprod((k - 1 - d) / k)])


def weight_count(d: float, window: int | None, threshold: float | None) -> int:
    """Count the weights of a fixed-width difference, without computing them."""
    _require_order(d)
    if threshold is None:
        return DEFAULT_WINDOW if window is None else whole_number(window, "window", least=1)
    if window is not None:
        raise InputError(NOT_BOTH)
    if not isinstance(threshold, Real) or not 0 < threshold < 1:
        raise InputError(f"threshold must lie between 0 and 1, such as 1e-4, not {threshold!r}.")
    if d <= -1:
        raise InputError(f"The weights for d={d:g} never shrink. Give a window instead.")
    # A tiny threshold can need billions of weights, so search their closed form.
    limit = float(threshold) * (1 + 1e-12)  # a weight equal to the threshold may round either way
    return bisect_left(range(2**50), True, key=lambda k: bool(abs(binom(d, k)) <= limit))


def is_expanding(window: Window, threshold: float | None) -> bool:
    if not isinstance(window, str):
        return False
    if window != "expanding":
        raise InputError(f"window must be a number of weights or 'expanding', not {window!r}.")
    if threshold is not None:
        raise InputError(NOT_BOTH)
    return True


def order_per_column(d: Orders, x: object, columns: int) -> list[float]:
    """Spread `d` over the columns of `x`: one for all, one each in order, or one each by name."""
    if isinstance(d, float | int):
        return [_require_order(d)] * columns
    if isinstance(d, Mapping | pd.Series):
        if not isinstance(x, pd.DataFrame) or set(d.keys()) != set(x.columns):
            raise InputError(
                f"d is given for {list(d.keys())}, which must be exactly a DataFrame's columns."
            )
        orders = [d[name] for name in x.columns]
    else:
        orders = list(d) if np.ndim(d) else [np.asarray(d).item()] * columns
    if len(orders) != columns:
        raise InputError(f"Got {len(orders)} values of d for {columns} columns. Give one each.")
    return [_require_order(order) for order in orders]


def _require_order(d: object) -> float:
    if not isinstance(d, Real) or not abs(float(d)) <= 10:
        raise InputError(f"d must be a number from -10 to 10, usually from 0 to 1, not {d!r}.")
    return float(d)
