"""How small an edge a test period could reveal."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from outofsample.errors import InputError
from outofsample.evaluation.compare import ALPHA, MIN_ORIGINS
from outofsample.evaluation.diebold_mariano import diebold_mariano, usable_waves
from outofsample.evaluation.surrogates import Kind, moves_of, plant, tossed

COPIES = 400
LARGEST_EDGE = 0.9


def smallest_edge(y: ArrayLike, *, kind: Kind = "prices", power: float = 0.8) -> float:
    """Find the least one-step skill that a test period like `y` would usually reveal.

    Signals of different sizes are planted in 400 copies of `y`, and a forecaster who knows the
    true rule is put through the test of :func:`compare`. A model that must learn the rule needs
    more. Smaller edges are found less often, so "not better" does not rule them out.

    Parameters
    ----------
    y
        The test period.
    kind
        As for :func:`matched_noise`.
    power
        How often the edge must be detected.

    Returns
    -------
    float
        A share of the variance of the moves, or 1 if even an edge of 0.9 would be missed.

    Examples
    --------
    >>> returns = np.random.default_rng(0).standard_normal(1000)
    >>> 0.02 < smallest_edge(returns, kind="returns") < 0.03
    True
    """
    if not isinstance(power, Real) or not 0.5 <= power < 1:
        raise InputError(f"power must be from 0.5 up to 1, such as 0.8, not {power!r}.")
    moves = moves_of(y, kind)
    if np.count_nonzero(moves) < MIN_ORIGINS:
        raise InputError(f"The test period must have {MIN_ORIGINS} moves or more. Start earlier.")
    noise = tossed(moves, COPIES, seed=0)

    def detected(edge: float) -> bool:
        planted = plant(noise, edge)
        actual, forecast = planted[:, 1:], np.sqrt(edge) * planted[:, :-1]
        gains = forecast * (2 * actual - forecast)
        return bool((diebold_mariano(gains, usable_waves(gains))[1] < ALPHA).mean() >= power)

    # Gaussian theory gives about 25 / rows. Step up from below that, since on fat-tailed data the
    # power can fall again for very large edges, and then bisect.
    low, high = 0.0, min(16 / len(moves), LARGEST_EDGE)
    while not detected(high):
        if high == LARGEST_EDGE:
            return 1.0
        low, high = high, min(2 * high, LARGEST_EDGE)
    for _ in range(5):
        middle = (low + high) / 2
        low, high = (low, middle) if detected(middle) else (middle, high)
    return high
