"""The size of the latest values, by which the tests put calm and wild times on one scale."""

import numpy as np
from scipy.signal import lfilter

from outofsample.inputs import Floats

DECAY = 0.97
WARM_UP = 10
FLOOR = 0.05  # of the mean so far, or the first move after a stale spell would outweigh all others


def recent_mean(values: Floats) -> Floats:
    """Return the exponential average through each value, along the last axis."""
    weights = (1 - DECAY ** np.arange(1, values.shape[-1] + 1)) / (1 - DECAY)
    return np.asarray(lfilter([1], [1, -DECAY], values) / weights)


def known_size(values: Floats, delay: int = 1) -> Floats:
    """Return the recent absolute size of the values, as it was known `delay` rows before each.

    The first few rows have no past to speak of, so they share their own size. Where nothing has
    moved yet the size is infinite, which gives the row no weight.
    """
    sizes, rows = np.abs(values), np.arange(values.shape[-1])
    level = np.maximum(recent_mean(sizes), FLOOR * sizes.cumsum(axis=-1) / (rows + 1))
    known = level[..., np.maximum(rows - delay, min(WARM_UP + delay, len(rows)) - 1)]
    return np.asarray(np.where(known > 0, known, np.inf))
