"""The search for d that tutorials use, kept so that their results can be reproduced."""

import numpy as np
from numpy.typing import ArrayLike

from outofsample.errors import InputError
from outofsample.inputs import as_one_series
from outofsample.stats.adf import adf
from outofsample.transforms.fracdiff import fracdiff
from outofsample.transforms.fracdiff_weights import weight_count

THRESHOLD = 1e-5
MAX_WINDOW = 1000


def first_passing_d(x: ArrayLike, *, step: float = 0.05, least_rows: int = 51) -> tuple[float, int]:
    """Search for d by the usual recipe, and return it with its number of weights.

    Each d from 0.1 to 0.9, `step` apart, keeps its weights above 1e-5, up to 1,000 of them. The
    first that leaves `least_rows` rows and passes :func:`adf` at 5% wins, or else d is 1. Each
    candidate is tested on different rows, and a small d may not fit at all, so for your own work
    use :func:`min_d`.

    Examples
    --------
    >>> first_passing_d(np.random.default_rng(0).standard_normal(729))  # noise needs d = 0
    (0.6, 590)
    """
    if not 0.01 <= step <= 0.8:
        raise InputError(f"step must be from 0.01 to 0.8, not {step!r}.")
    series = as_one_series(x)
    for d in np.arange(0.1, 0.9001, step).round(4).tolist():
        window = min(weight_count(d, None, THRESHOLD), MAX_WINDOW)
        fits = len(series) - window + 1 >= least_rows
        if fits and adf(fracdiff(series, d, window=window)).pvalue < 0.05:
            return d, window
    return 1.0, 2
