"""Is the best of many rules better than the best of many coin tosses would be?"""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from outofsample.errors import InputError
from outofsample.evaluation.bootstrap import bootstrap_means
from outofsample.evaluation.compare import MIN_ORIGINS
from outofsample.evaluation.performance import sharpe_ratios, to_annual
from outofsample.inputs import Floats, as_columns
from outofsample.results import Result, number, pvalue_text

DRAWS = 1000


@dataclass(frozen=True)
class SelectionResult(Result):
    """The outcome of :func:`judge_best`. Sharpe ratios are annual, or per row without dates.

    Attributes
    ----------
    best
        The label of the rule with the highest Sharpe ratio.
    sharpe
        That ratio.
    hurdle
        The highest to expect among this many worthless rules, given how their ratios vary.
    deflated
        The deflated Sharpe ratio: the confidence that the best rule truly clears the hurdle.
        Above 0.95 is a pass.
    pvalue
        Hansen's test of superior predictive ability. Its null hypothesis is that no rule has a
        higher mean return than the benchmark.
    rules
        The number of rules.
    """

    best: Hashable
    sharpe: float
    hurdle: float
    deflated: float
    pvalue: float
    rules: int

    def _summary(self) -> tuple[str, dict[str, str]]:
        return f"The best of {self.rules:,} rules", {
            "Rule": str(self.best),
            "Sharpe ratio": number(self.sharpe, ".2f"),
            "Expected from luck": f"{self.hurdle:.2f}",
            "Deflated Sharpe ratio": f"{self.deflated:.2f}",
            "p-value that none beats the benchmark": pvalue_text(self.pvalue),
        }


def judge_best(returns: pd.DataFrame, benchmark: pd.Series | None = None) -> SelectionResult:
    """Judge the best of many backtests, allowing for the search.

    The deflated Sharpe ratio counts the rules as independent trials, so it is a rough guide for
    similar ones. The test of superior predictive ability resamples all rules together, which
    keeps their correlation. It agrees with arch's ``SPA`` and its consistent p-value.

    Parameters
    ----------
    returns
        The net returns of every rule that was tried, one a column, on the same dates.
    benchmark
        The returns to beat in that test, on those dates or more. The default is cash, at zero.
    """
    if not isinstance(returns, pd.DataFrame) or len(returns) < MIN_ORIGINS:
        raise InputError(
            f"Pass a frame of returns, one rule a column, with {MIN_ORIGINS} rows or more."
        )
    values = as_columns(returns)
    if not np.isfinite(values).all():
        raise InputError(
            "Every rule needs a return on every date. Drop the warm-up with .dropna()."
        )
    excess = values
    if benchmark is not None:
        rival = as_columns(benchmark.reindex(returns.index))
        if not np.isfinite(rival).all():
            raise InputError("The benchmark needs a return on every date that the rules have.")
        excess = values - rival
    ratios = sharpe_ratios(values)
    if np.isnan(ratios).all():
        raise InputError("No rule ever takes a position, so there is no best.")
    best = int(np.nanargmax(ratios))
    hurdle = luckiest_sharpe(len(ratios), float(pd.Series(ratios).fillna(0).var()))
    scores = (values[:, best] - values[:, best].mean()) / values[:, best].std()
    deflated = confidence_above(
        ratios[best], hurdle, len(values), np.mean(scores**3), np.mean(scores**4)
    )
    annual = to_annual(returns.iloc[:, 0])
    return SelectionResult(
        returns.columns.to_list()[best],
        float(ratios[best]) * annual,
        hurdle * annual,
        deflated,
        superior_predictive_ability(excess),
        len(ratios),
    )


def luckiest_sharpe(trials: int, variance: float) -> float:
    """Return the expected best of worthless ratios (Bailey and López de Prado, 2014)."""
    if trials < 2:
        return 0.0
    quantiles = ndtri(1 - 1 / trials), ndtri(1 - 1 / (trials * np.e))
    return float(
        variance**0.5 * ((1 - np.euler_gamma) * quantiles[0] + np.euler_gamma * quantiles[1])
    )


def confidence_above(
    sharpe: float, hurdle: float, rows: int, skew: float, kurtosis: float
) -> float:
    """Return the probabilistic Sharpe ratio. Ratios are per row, and normal kurtosis is 3."""
    variance = (1 - skew * sharpe + (kurtosis - 1) / 4 * sharpe**2) / (rows - 1)
    return float(ndtr((sharpe - hurdle) / np.sqrt(variance)))


def superior_predictive_ability(excess: Floats) -> float:
    """Return Hansen's (2005) consistent p-value, for (rows, rules) of returns over a benchmark."""
    return float(pvalue_by_rule(excess).min())


def pvalue_by_rule(excess: Floats, resamples: int = DRAWS) -> Floats:
    """Return how often the luckiest of all the rules would do as well as each one did."""
    rows = len(excess)
    means = excess.mean(axis=0)
    draws = bootstrap_means(excess, int(np.sqrt(rows)), resamples) - means
    error = draws.std(axis=0)
    varies = error > 1e-15  # a rule that always equals the benchmark tells nothing
    pvalues = np.ones(len(means))
    if not varies.any():
        return pvalues
    observed, draws = means[varies] / error[varies], draws[:, varies] / error[varies]
    # Hopeless rules keep their handicap, so that adding them does not hide a good one.
    draws += np.where(observed < -np.sqrt(2 * np.log(np.log(rows))), observed, 0)
    pvalues[varies] = (1 + (draws.max(axis=1)[:, None] >= observed).sum(axis=0)) / (1 + resamples)
    return pvalues
