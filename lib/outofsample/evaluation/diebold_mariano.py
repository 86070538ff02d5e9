"""Test whether a mean gain in loss is above zero, when the gains are autocorrelated.

The variance comes from the gains' slowest cosine waves (Lazarus, Lewis, Stock and Watson, 2018).
Each wave is one nearly independent look at the long-run variance, so the statistic has a t
distribution with as many degrees of freedom as there are waves.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.fft import dct
from scipy.special import stdtr

from outofsample.inputs import Floats

MIN_WAVES = 2


def usable_waves(gains: Floats, overlap: int = 1) -> NDArray[np.intp]:
    """Count the waves that are slow enough to see past the autocorrelation, along the last axis."""
    rows = gains.shape[-1]
    # Noise can hide a slow drift from one row to the next, so look among short blocks too.
    size = max(int(rows**0.5 / 4), 1)
    blocks = gains[..., : rows // size * size].reshape(*gains.shape[:-1], -1, size).mean(axis=-1)
    independent = np.minimum(independent_rows(gains), independent_rows(blocks))
    # This is fewer than their 0.4 n^(2/3), since losses in finance have long memory. A wave must
    # also outlast the gains' persistence, and the overlap of the forecasts.
    waves = np.minimum(min(0.7 * rows**0.5, rows / (2 * overlap)), independent / 8)
    return np.asarray(np.maximum(waves, MIN_WAVES), dtype=np.intp)


def independent_rows(values: Floats) -> Floats:
    """Count the independent rows that would give as precise a mean, if these were an AR(1)."""
    centred = values - values.mean(axis=-1, keepdims=True)
    size = np.maximum(np.vecdot(centred, centred), np.finfo(float).tiny)
    rho = np.clip(np.vecdot(centred[..., 1:], centred[..., :-1]) / size, 0, 1)
    return np.asarray(values.shape[-1] * (1 - rho) / (1 + rho))


def diebold_mariano(gains: Floats, waves: NDArray[np.intp]) -> tuple[Floats, Floats]:
    """Return the standard error of the mean gain and its one-sided p-value, along the last axis."""
    power = dct(gains, norm="ortho")[..., 1 : waves.max() + 1] ** 2
    long_run_variance = (
        np.where(np.arange(waves.max()) < waves[..., None], power, 0).sum(-1) / waves
    )
    error = np.sqrt(long_run_variance / gains.shape[-1])
    with np.errstate(divide="ignore", invalid="ignore"):
        pvalue = stdtr(waves, -gains.mean(axis=-1) / error)
    return error, np.nan_to_num(pvalue, nan=1.0)  # 0 / 0: the forecasts are the same
