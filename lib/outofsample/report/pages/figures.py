"""The figures of the pages, in the book's style."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from outofsample import plots
from outofsample.evaluation.compare import ALPHA
from outofsample.evaluation.forecast import ForecastResult
from outofsample.plots import COLORS
from outofsample.report.verdict import CONTESTS, Verdict

if TYPE_CHECKING:
    from outofsample.report.study import Study

Curves = TypeVar("Curves", pd.Series, pd.DataFrame)

LEAST_SKILL = -0.5  # a hopeless model must not squeeze the others into a dot
MOST_POINTS = 5000  # in a line: more cannot be told apart, and would swell the page
NAMED_SERIES = 40
LEAST_Q = 1e-4
TITLES = {"price": "Price", "volatility": "Volatility", "trend": "Trend rule"}


@contextmanager
def styled() -> Iterator[None]:
    """Use the book's style inside, and leave the reader's own settings alone."""
    with plt.rc_context():
        plots.use_style()
        yield


def outlook(found: Verdict) -> Figure:
    figure, ax = plots.figure()
    known = found.subject.close.tail(max(40, 4 * len(found.forecasts)))
    # Starting the fan at the last close gives even one step a width.
    now = pd.DataFrame(known.iloc[-1], known.index[-1:], ["forecast", "low", "high"])
    ahead = pd.concat([now, found.forecasts])
    plots.fan(ax, _drawn(known), ForecastResult(_drawn(ahead), found.settings.level, 0))
    ax.set_ylabel("Close")
    plots.legend(ax)
    return figure


def data(found: Verdict) -> Figure:
    figure, ax = plots.figure()
    close, faults = found.subject.close, found.data.table
    ax.plot(_drawn(close), color=COLORS["levels"], linewidth=1, label="Close")
    if len(faults):
        nearest = close.iloc[close.index.get_indexer(pd.Index(faults["start"]), method="nearest")]
        ax.plot(_drawn(nearest), "o", color=COLORS["highlight"], mec=COLORS["ink"], label="Fault")
        plots.legend(ax)
    _scale(ax, "Close", close)
    return figure


def stationarity(found: Verdict) -> Figure | None:
    table = found.stationarity.table
    if table.empty:
        return None
    figure, ax = plots.figure()
    ax.plot(table["correlation"], color=COLORS["levels"], label="Correlation with the original")
    ax.plot(table["pvalue"], "o-", color=COLORS["fracdiff"], markersize=3, label="ADF p-value")
    ax.axhline(ALPHA, color=COLORS["baseline"], linestyle="--", label="5%")
    ax.axvline(found.stationarity.facts["d"], color=COLORS["ink"], linestyle=":")
    ax.set(xlabel="Order of differencing, d", ylabel="Correlation or p-value")
    plots.legend(ax)
    return figure


def price(found: Verdict) -> Figure:
    table = _with_short_names(found.price.table)
    height = 1.2 + 0.36 * len(table)
    figure, axes = plots.figure(1, 2, height=height, sharex=True, sharey=True)
    for ax, prefix, rival in zip(axes, ("", "drift_"), ("no change", "the drift"), strict=True):
        skills = {end: table[prefix + end].clip(LEAST_SKILL) for end in ("skill", "low", "high")}
        plots.skill_intervals(ax, table.assign(**skills))
        ax.set_xlabel(f"Skill against {rival}")
        ax.xaxis.set_major_formatter(lambda x, _: _per_cent(x))
        ax.locator_params(axis="x", nbins=4)
    return figure


def volatility(found: Verdict) -> Figure:
    figure, ax = plots.figure()
    curves = _drawn(found.volatility.curves)
    ax.plot(curves["move"].abs(), color=COLORS["returns"], alpha=0.3, lw=0.6, label="Size of move")
    ax.plot(curves["best"], color=COLORS["ink"], linewidth=1.1, label="Best model")
    ax.plot(curves["constant"], "--", color=COLORS["baseline"], label="Constant variance")
    ax.set_ylabel(f"Volatility per {found.subject.period}")
    if found.subject.in_logs:
        ax.yaxis.set_major_formatter(lambda x, _: _per_cent(x))
    plots.date_axis(ax)
    plots.legend(ax)
    return figure


def trend(found: Verdict) -> Figure:
    figure, ax = plots.figure()
    wealth = _drawn(found.trend.curves)
    ax.plot(wealth["best"], color=COLORS["model"], label="Best rule, with hindsight")
    ax.plot(wealth["holding"], color=COLORS["levels"], linewidth=1, label="Buy-and-hold")
    ax.axhline(1, color=COLORS["baseline"], linestyle="--", label="Cash")
    _scale(ax, "Value of 1 invested", wealth.stack())
    plots.legend(ax)
    return figure


def evidence(found: "Study") -> Figure:
    """Draw each series' q-values, on a scale where stronger evidence lies to the right."""
    rows = _with_short_names(found.table.loc[list(found.verdicts)])
    named = len(rows) <= NAMED_SERIES
    height = 1.4 + 0.24 * len(rows) if named else 3.6
    figure, axes = plots.figure(1, len(CONTESTS), height=height, sharex=True, sharey=True)
    places = np.arange(1, len(rows) + 1)
    for ax, name in zip(axes, CONTESTS, strict=True):
        qvalues = rows[f"{name}_qvalue"].clip(lower=LEAST_Q)
        qvalues = qvalues if named else qvalues.sort_values()
        faces = np.where(qvalues < ALPHA, COLORS["model"], "white")
        edges = COLORS["ink"] if named else np.where(qvalues < ALPHA, faces, COLORS["baseline"])
        ax.scatter(qvalues, places, 45 if named else 12, faces, edgecolors=edges, zorder=3)
        ax.axvline(ALPHA, color=COLORS["baseline"], linestyle="--")
        ax.set(title=TITLES[name], xscale="log", xlim=(2, LEAST_Q / 2))
        ax.set_xticks([1, ALPHA, LEAST_Q], ["1", f"{ALPHA:g}", f"≤{LEAST_Q:g}"], fontsize=8.5)
        ax.get_xticklabels()[-1].set_horizontalalignment("right")
        ax.xaxis.set_minor_locator(ticker.NullLocator())
    axes[0].set_ylim(len(rows) + 0.7, 0.3)
    if named:
        axes[0].set_yticks(places, rows.index, parse_math=False)
    else:
        axes[0].set_ylabel("Series, strongest first")
    axes[1].set_xlabel("q-value")
    return figure


def _scale(ax: Axes, label: str, values: pd.Series | pd.DataFrame) -> None:
    lowest, highest = np.min(values), np.max(values)
    if lowest > 0 and highest > 2 * lowest:
        plots.log_axis(ax)
        label += " (log scale)"
    ax.set_ylabel(label)
    plots.date_axis(ax)


def _drawn(curves: Curves) -> Curves:
    """Thin a long line, and put it on the clock that the tables use, not on UTC."""
    return curves.iloc[:: -(-len(curves) // MOST_POINTS)].tz_localize(None)


def _with_short_names(table: pd.DataFrame) -> pd.DataFrame:
    # skill_intervals takes a row called "baseline" for the baseline's own, hence the space.
    return table.rename(lambda name: f" {name}" if len(name) <= 22 else f"{name[:13]}…{name[-8:]}")


def _per_cent(share: float) -> str:
    return f"{round(100 * share, 8) + 0:g}%".replace("-", "−")
