"""Is a forecast really better than its baseline?"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

from outofsample.errors import InputError
from outofsample.evaluation.bootstrap import bootstrap_means
from outofsample.evaluation.diebold_mariano import diebold_mariano, usable_waves
from outofsample.evaluation.losses import Loss, loss_by_origin, overlap, require_same_task
from outofsample.evaluation.walk_forward import WalkForwardResult
from outofsample.inputs import Floats
from outofsample.results import Result, number, pvalue_text, span

ALPHA = 0.05
MIN_ORIGINS = 20
ROUNDING = 1e-9


@dataclass(frozen=True)
class Comparison(Result):
    """The outcome of :func:`compare`.

    Attributes
    ----------
    skill
        One minus the ratio of the forecast's mean loss to the baseline's.
    low, high
        A 90% block-bootstrap interval for the skill, whose lower end matches a one-sided test at
        5%. It can differ slightly from `better` in a borderline case.
    pvalue
        The one-sided Diebold-Mariano p-value, for the null that the forecast is no better.
    better
        Whether `pvalue` is below 0.05.
    origins
        The number of origins compared.
    seed_skills
        For an ensemble, the skill of each seed alone. The figures above are for their average.
    """

    skill: float
    low: float
    high: float
    pvalue: float
    better: bool
    origins: int
    seed_skills: tuple[float, ...] = ()

    def _summary(self) -> tuple[str, dict[str, str]]:
        rows = {
            "Null hypothesis": "it is no better",
            "Skill": number(self.skill, ".3f"),
            "90% interval": span(self.low, self.high),
            "p-value": pvalue_text(self.pvalue),
            "Better at the 5% level": "yes" if self.better else "no",
            "Origins": f"{self.origins:,}",
        }
        if skills := self.seed_skills:
            rows[f"Skill of {len(skills)} seeds alone"] = span(min(skills), max(skills))
        return "Forecast against baseline", rows


def compare(
    forecasts: WalkForwardResult, baseline: WalkForwardResult, *, loss: Loss = "squared"
) -> Comparison:
    """Measure a forecast's skill against a baseline, and test whether it could be luck.

    Losses are averaged over the steps of each origin. The test is Diebold and Mariano's, with a
    variance that allows for autocorrelation at every horizon.

    The test is conservative for nested models, such as :class:`AR` against :class:`Zero`. If the
    extra terms are useless, estimating them makes the larger model worse, so false wins are
    rarer than 5%. A real pattern that is too weak to pay for its own estimation is not a win.

    Parameters
    ----------
    forecasts, baseline
        Two results of :func:`walk_forward`, on identical origins and steps.
    loss
        ``"squared"``, ``"absolute"``, ``"qlike"`` for forecasts of squared returns (see
        :func:`qlike`), or a function of arrays ``(actual, forecast)``.

    Examples
    --------
    >>> from outofsample import Naive, Zero, walk_forward
    >>> noise = np.random.default_rng(0).standard_normal(500)
    >>> zero, naive = (walk_forward(model, noise, start=100) for model in (Zero(), Naive()))
    >>> compare(zero, naive).better, compare(naive, zero).better
    (True, False)
    """
    require_same_task(forecasts, baseline)
    losses = np.column_stack([loss_by_origin(result, loss) for result in (forecasts, baseline)])
    reach = overlap(baseline)
    if len(losses) < max(MIN_ORIGINS, 2 * reach):
        raise InputError(
            f"A comparison at this horizon needs {max(MIN_ORIGINS, 2 * reach)} origins, but there "
            f"are {len(losses)}. Start earlier."
        )
    ours, theirs = losses.mean(axis=0)
    if theirs == 0:
        raise InputError("The baseline makes no error at all, so skill against it is undefined.")
    alone = tuple(
        float(1 - loss_by_origin(seed, loss).mean() / theirs) for seed in forecasts.each_seed()
    )
    gains = losses[:, 1] - losses[:, 0]
    if np.abs(gains).max() <= ROUNDING * theirs:  # the same forecast by another route
        return Comparison(0.0, 0.0, 0.0, 1.0, False, len(gains), alone)
    waves = usable_waves(gains, reach)
    pvalue = float(diebold_mariano(gains, waves)[1])
    low, high = _interval(losses, waves)
    skill = float(1 - ours / theirs)
    return Comparison(skill, low, high, pvalue, pvalue < ALPHA, len(gains), alone)


def _interval(losses: Floats, waves: NDArray[np.intp]) -> tuple[float, float]:
    """Take the interval's shape from the bootstrap, and its width from the test's variance.

    Plain percentiles are too narrow when losses are persistent, as blocks cut their correlation.
    """
    ratio = losses[:, 0].mean() / losses[:, 1].mean()
    if ratio == 0:
        return 1.0, 1.0
    ours, theirs = bootstrap_means(losses, _block_length(len(losses), waves)).T
    both = (ours > 0) & (theirs > 0)
    draws = np.log(ours[both] / theirs[both] / ratio)
    shares = losses / losses.mean(axis=0)
    error = diebold_mariano(shares[:, 0] - shares[:, 1], waves)[0]  # that of the log ratio
    widening = error / (draws.std() or 1) * stdtrit(waves, ALPHA) / ndtri(ALPHA)
    low, high = 1 - ratio * np.exp(widening * np.quantile(draws, [1 - ALPHA, ALPHA]))
    return float(low), float(high)


def _block_length(rows: int, waves: NDArray[np.intp]) -> int:
    """One block holds about as much independent information as one wave."""
    return rows // (int(waves.min()) + 1)


def compare_many(
    forecasts: Mapping[str, WalkForwardResult],
    baseline: WalkForwardResult,
    *,
    loss: Loss = "squared",
) -> pd.DataFrame:
    """Compare several forecasts with one baseline, allowing for how many were tried.

    `forecasts` maps names to results of :func:`walk_forward`. `loss` is as for :func:`compare`.

    Returns
    -------
    pandas.DataFrame
        One row for each forecast, and a last one named ``"baseline"``. It has the ``skill``,
        ``low``, ``high`` and ``pvalue`` of :func:`compare`. ``adjusted`` is the p-value after
        Holm's correction, and ``better`` says whether that is below 0.05. ``in_set`` marks the
        90% model confidence set: the forecasts that cannot be told apart from the best. If any
        forecast is an ensemble's, ``worst_seed`` and ``best_seed`` span its seeds' own skills.
    """
    from arch.bootstrap import MCS  # these two are slow to import
    from statsmodels.stats.multitest import multipletests

    if not isinstance(forecasts, Mapping) or not forecasts or "baseline" in forecasts:
        raise InputError("Pass a dict of results by name, none of them named 'baseline'.")
    entrants = {**forecasts, "baseline": baseline}
    table = pd.DataFrame(
        [asdict(compare(result, baseline, loss=loss)) for result in entrants.values()],
        index=list(entrants),
    ).drop(columns=["better", "origins"])
    alone = table.pop("seed_skills").explode().astype(float).groupby(level=0, sort=False)
    if alone.count().any():
        table["worst_seed"], table["best_seed"] = alone.min().array, alone.max().array
    table["adjusted"] = [*multipletests(table["pvalue"].iloc[:-1], method="holm")[1], np.nan]
    table["better"] = table["adjusted"] < ALPHA
    table.loc["baseline", ["low", "high", "pvalue"]] = np.nan

    losses = np.array([loss_by_origin(result, loss) for result in entrants.values()])
    losses /= losses[-1].mean()
    # The set is undefined for identical forecasts, so each stands in for its twins.
    twins = [int((np.abs(losses - one).max(axis=1) <= ROUNDING).argmax()) for one in losses]
    distinct = sorted(set(twins))
    included = distinct
    if len(distinct) > 1:
        waves = usable_waves(losses[distinct] - losses[-1], overlap(baseline))
        block = _block_length(losses.shape[1], waves)
        confidence_set = MCS(
            losses[distinct].T, 0.1, block_size=block, bootstrap="circular", seed=0
        )
        confidence_set.compute()
        included = [distinct[position] for position in confidence_set.included]  # type: ignore[call-overload]
    table["in_set"] = [twin in included for twin in twins]
    return table
