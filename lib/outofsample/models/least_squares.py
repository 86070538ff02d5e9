"""Least squares on the lags of a growing series, without normal equations.

They would be no faster, and would lose every digit on a smoothed series.
"""

import math

import numpy as np
from scipy.linalg.blas import daxpy, ddot, dger, dtrsv
from scipy.linalg.lapack import dtpqrt, dtrtri

from outofsample.inputs import Floats

COLLINEAR = 1e-13
# Single rows are cheaper through the inverse factor, which is renewed before its rounding grows.
ROWS_BETWEEN_RENEWALS = 200


def offsets(order: int, centre: float, constant: float = 1) -> Floats:
    """Return the regressors that a series of zeros would have, for :func:`regressors`."""
    return np.append(constant, np.full(order, -centre))


def regressors(lags: Floats, offsets: Floats) -> Floats:
    """Return the constant and then the centred `lags`, turned so that the newest is first."""
    # On so few numbers, a call of BLAS costs less than one of NumPy.
    row: Floats = daxpy(lags, offsets.copy(), len(offsets) - 1, 1.0, 0, -1, 1, 1)
    return row


class LaggedLeastSquares:
    """Regress each value on a constant and the `order` values before it."""

    def __init__(self, order: int, centre: float, intercept: bool) -> None:
        self.order, self._centre = order, centre
        #: The triangular QR factor of [1, lags, value], all less `centre`.
        self.factor = np.zeros((order + 2, order + 2), order="F")
        self._intercept, self._offsets = intercept, offsets(order, centre, intercept)
        self._factored = self._solved = order
        #: The inverse of the factor's regressors, with the solution as one more column.
        self._running: Floats | None = None

    def add_rows(self, y: Floats, first: int) -> None:
        """Take the rows that explain ``y[first:]`` into the factor."""
        back = np.array([0, *range(1, self.order + 1), 0])
        rows = y[np.arange(first, len(y))[:, None] - back] - self._centre
        rows[:, 0] = self._intercept
        self.factor = dtpqrt(0, min(8, self.order + 2), self.factor, rows, overwrite_a=True)[0]

    def extend(self, y: Floats) -> None:
        """Bring the factor up to date with a longer history."""
        self.add_rows(y, self._factored)
        self._factored = len(y)

    def solve(self, order: int) -> Floats:
        """Return the centred constant and the weights of the first `order` lags."""
        factor, target = self._system(order)
        if self._has_full_rank(factor):
            return np.asarray(dtrsv(factor, target))
        return np.asarray(np.linalg.lstsq(factor, target, rcond=COLLINEAR)[0], dtype=float)

    def refit(self, y: Floats) -> Floats:
        """Return `solve` for all the lags on a longer history, at the cost of its new rows.

        The next call may overwrite the result.
        """
        rows = len(y)
        one_more, self._solved = rows == self._solved + 1, rows
        if one_more and self._running is not None and rows - self._factored < ROWS_BETWEEN_RENEWALS:
            self._running = self._potter_step(y, self._running)
            return self._running[:, -1]
        self.extend(y)
        solution, factor = self.solve(self.order), self._system(self.order)[0]
        self._running = None
        if one_more and self._has_full_rank(factor):
            self._running = np.asfortranarray(np.column_stack([dtrtri(factor)[0], solution]))
        return solution

    def _potter_step(self, y: Floats, running: Floats) -> Floats:
        """Take in the last row by Potter's square-root form of recursive least squares."""
        row = regressors(y[-self.order - 1 : -1], self._offsets)
        # Calls cost more than sums at this size, so the solution rides along in each of them.
        whitened = row.dot(running)
        excess, whitened[-1] = whitened.item(-1) - (y.item(-1) - self._centre), 0.0
        direction = running.dot(whitened)
        spread = 1 + ddot(whitened, whitened)
        shrinkage = 1 / (spread + math.sqrt(spread))
        whitened[-1] = excess / (spread * shrinkage)
        updated: Floats = dger(-shrinkage, direction, whitened, 1, 1, running, 1, 1, 1)
        return updated

    def _system(self, order: int) -> tuple[Floats, Floats]:
        factor = self.factor[: order + 1, : order + 1].copy(order="F")
        if not self._intercept:
            factor[0, 0] = 1  # its row and column are empty, so the constant comes out as zero
        return factor, self.factor[: order + 1, -1]

    @staticmethod
    def _has_full_rank(factor: Floats) -> bool:
        pivots = np.abs(factor.diagonal()[1:]).tolist()
        return not pivots or bool(min(pivots) > COLLINEAR * max(pivots))
