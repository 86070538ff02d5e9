"""Block bootstraps of means, fast enough to run inside a simulation."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from outofsample.evaluation.diebold_mariano import independent_rows
from outofsample.inputs import Floats

DRAWS = 2000
FEWEST_BLOCKS, MOST_BLOCKS = 8, 500
INDEPENDENT_ROWS_PER_BLOCK = 4


def bootstrap_means(series: Floats, block: int, draws: int = DRAWS, seed: int = 0) -> Floats:
    """Resample the rows of (rows, columns) in blocks, and return (draws, columns) of means."""
    rows = len(series)
    block = min(block, rows)
    totals = np.zeros((rows + block + 1, series.shape[1]))
    np.cumsum(np.concatenate([series, series[:block]]), axis=0, out=totals[1:])
    whole_blocks, rest = divmod(rows, block)
    rng = np.random.default_rng(seed)
    block_sums, rest_sums = (totals[size : size + rows] - totals[:rows] for size in (block, rest))
    sums = rest_sums[rng.integers(rows, size=draws)]
    for starts in rng.integers(rows, size=(whole_blocks, draws)):
        sums += block_sums.take(starts, axis=0)
    return np.asarray(sums / rows)


@dataclass(frozen=True, eq=False)
class Blocks:
    """Rows cut into blocks, and how often each block is drawn. The first draw is the sample."""

    starts: NDArray[np.intp]
    counts: Floats

    @classmethod
    def of(cls, series: Floats, draws: int) -> "Blocks":
        """Make the blocks long enough for the most persistent column of (rows, columns)."""
        rows = len(series)
        independent = min(float(independent_rows(column)) for column in series.T)
        most = min(2 * rows**0.5, independent / INDEPENDENT_ROWS_PER_BLOCK)
        blocks = int(np.clip(most, FEWEST_BLOCKS, MOST_BLOCKS))
        drawn = np.random.default_rng(0).integers(blocks, size=(1 + draws, blocks))
        drawn[0] = np.arange(blocks)
        drawn += blocks * np.arange(1 + draws)[:, None]
        counts = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
        return cls(np.arange(blocks) * rows // blocks, counts.astype(float))

    def sums(self, series: Floats) -> Floats:
        return np.add.reduceat(series, self.starts)

    def studentised(self, series: Floats) -> tuple[Floats, Floats, Floats]:
        """Return each column's mean, its standard error, and (draws, columns) of t statistics.

        Every draw is divided by its own error. With one error for all, rare losses would pass
        unnoticed, since a sample that misses them has both a high mean and a low variance.
        """
        mean, sizes = series.mean(axis=0), np.diff(self.starts, append=len(series))[:, None]
        sums = self.sums(series) - mean * sizes
        rows = self.counts @ sizes
        shift = self.counts @ sums / rows
        squares = self.counts @ sums**2 - 2 * shift * (self.counts @ (sums * sizes))
        errors = np.sqrt(np.maximum(squares + shift**2 * (self.counts @ sizes**2), 0)) / rows
        return mean, errors[0], (shift / np.where(errors > 1e-9 * errors[0], errors, np.inf))[1:]
