"""A short weighted sum slid along a series, as products with a banded matrix.

BLAS does these several times faster than ``np.convolve``. Every product has the same shape, and a
later row meets only zeros in the band, so not even the rounding of a sum depends on later rows.
"""

import math

import numpy as np

from outofsample.inputs import Floats

SUMS = 16  # from one stretch of the series
STRETCHES = 16  # in one product
TILES_COPIED = 8  # at most, to pad the end. A short series then takes one call, not two.


class SlidingSums:
    """``np.convolve(series, weights, "valid")`` for a finite series.

    Examples
    --------
    >>> sums = np.empty(3)
    >>> SlidingSums(np.array([1.0, -1.0])).write(np.array([1.0, 2, 4, 7]), sums)
    >>> sums
    array([1., 2., 3.])
    """

    def __init__(self, weights: Floats) -> None:
        self._band = np.zeros((len(weights) + SUMS - 1, SUMS))
        oldest_first = weights[::-1]
        for column in range(SUMS):
            self._band[column : column + len(weights), column] = oldest_first
        # Neighbouring stretches overlap, which BLAS cannot read in place. They take turns instead.
        self._turns = math.ceil(len(self._band) / SUMS)
        self._tile = STRETCHES * self._turns * SUMS  # the sums from one round of turns

    def write(self, series: Floats, out: Floats) -> None:
        """Fill the contiguous array `out`, which has a row for each full window."""
        whole = len(out) - len(out) % (TILES_COPIED * self._tile)
        if whole:
            self._write_tiles(np.ascontiguousarray(series), out[:whole])
        sums = np.empty(math.ceil((len(out) - whole) / self._tile) * self._tile)
        rest = np.zeros(len(sums) + len(self._band))
        rest[: len(series) - whole] = series[whole:]
        self._write_tiles(rest, sums)
        out[whole:] = sums[: len(out) - whole]

    def _write_tiles(self, series: Floats, out: Floats) -> None:
        sums = out.reshape(-1, STRETCHES, self._turns, SUMS).swapaxes(1, 2)
        shape = (*sums.shape[:3], len(self._band))
        np.matmul(np.ndarray(shape, float, series, strides=sums.strides), self._band, out=sums)
