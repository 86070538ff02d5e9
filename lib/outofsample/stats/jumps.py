"""Which moves are enormous for their series."""

import numpy as np
import pandas as pd

FEWEST_MOVES = 20
NEIGHBOURS = 101
MEDIANS = 15  # ten standard deviations of a normal move
#: The limit stays between these multiples of a large move of the whole series. So an ordinary day
#: is never enormous for falling in a calm spell, and a storm cannot hide a split.
LEAST, MOST = 1.5, 3.5
LARGE_SHARE, FEWEST_LARGE = 0.02, 4
LONG_WEEKEND = 4  # steps
SPIKE = 0.6  # of the limit


def move_limits(level: pd.Series) -> pd.Series:
    """Return the largest ordinary move into each row of a dated log price, or other level."""
    if np.count_nonzero(np.diff(level)) < FEWEST_MOVES:
        return pd.Series(np.inf, level.index)
    waits = level.index.to_series().diff()
    # A night or a gap holds more news than one bar.
    allowance = ((waits / waits.median() / LONG_WEEKEND).clip(lower=1) ** 0.5).astype(float)
    sizes = level.diff().abs() / allowance
    sizes = sizes[sizes > 0]
    large = np.sort(sizes)[-max(FEWEST_LARGE, int(LARGE_SHARE * len(sizes)))]
    nearby = sizes.rolling(NEIGHBOURS, center=True, min_periods=1).median()
    limits = (MEDIANS * nearby).clip(LEAST * large, MOST * large)
    return pd.Series(limits.reindex(level.index).ffill().bfill() * allowance.fillna(1))


def enormous_moves(level: pd.Series, limits: pd.Series) -> pd.Series:
    """Mark each row reached by a move past its limit, or by either leg of a smaller spike."""
    moves = level.diff()
    shares, back = moves.abs() / limits, moves.shift(-1)
    returns = (moves + back).abs() < np.minimum(moves.abs(), back.abs()) / 2
    legs = pd.concat([shares, shares.shift(-1)], axis=1)
    spikes = returns & ((legs.min(axis=1) > SPIKE) | (legs.max(axis=1) > 1))
    return (shares > 1) | spikes | spikes.shift(fill_value=False)
