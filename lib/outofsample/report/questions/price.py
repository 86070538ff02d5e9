"""Can the price be forecast?"""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression

from outofsample.data.sources import naming
from outofsample.evaluation.clark_west import Signal, clark_west
from outofsample.evaluation.recent import known_size
from outofsample.evaluation.walk_forward import WalkForwardResult, walk_forward
from outofsample.models.autoregression import AR
from outofsample.models.baselines import Drift, Naive
from outofsample.models.protocol import Model
from outofsample.models.regression import Regression
from outofsample.models.transformed import OnDifferences, OnFracDiff
from outofsample.report.answer import Answer, worded
from outofsample.report.questions.contest import (
    OUTCOMES,
    Plan,
    against,
    corrected,
    held_at,
    in_words,
    reach,
    signal_table,
    standings,
)
from outofsample.report.questions.ready_made import lined_up
from outofsample.report.settings import Entrants, Settings, require_new_names
from outofsample.report.subject import Subject

NO_CHANGE = "No change"
#: Models of the log price. They are few, since each one raises the bar for the others.
MODELS: dict[str, Model] = {
    "Last move": OnDifferences(AR(1)),
    "Last five moves": OnDifferences(AR(5)),
    "Trend": Regression(LinearRegression(), lags=[5, 21, 63], relative=True),
    "Mean reversion": AR(1),
    "Fracdiff": OnFracDiff(AR(5)),
}
#: A poor estimate costs skill, but cannot fool the test for a signal. So autoregressions of these
#: orders look for one in nearly all the rows. They look one step ahead, where it shows best.
PROBES = {"Last move": 1, "Last five moves": 5, "Last 22 moves": 22}
PROBE_START = 50


def price(subject: Subject, settings: Settings, entrants: Entrants, edge: Answer) -> Answer:
    """Ask each model to foresee, and then to beat, both no change and the drift."""
    require_new_names([*entrants.models, *entrants.forecasts], [*MODELS, *PROBES, NO_CHANGE])
    plan, level = Plan.of(subject, settings), subject.level
    naive, drift = (plan.baseline(model, level) for model in (Naive(), Drift()))
    results, left_out = plan.walk_those_that_fit(MODELS, level)
    probes = {name: result.at_step(1) for name, result in results.items()}
    probes |= {name: _probe(order, level) for name, order in PROBES.items()}
    for name, model in entrants.models.items():
        with naming(name):
            results[name] = lined_up(plan.walk(model, subject.close), naive, subject)
    for name, forecasts in entrants.forecasts.items():
        with naming(name):
            results[name] = lined_up(forecasts, naive, subject)

    table, over_drift = against(results, naive), against(results, drift)
    # To reject "no better than one of the two", both tests must reject: the larger p-value counts.
    pvalues = np.maximum(table.pop("pvalue"), over_drift.pop("pvalue"))
    table = table.join(over_drift.drop(columns="origins").add_prefix("drift_"))
    trend = _weighted_drift(level)
    signals = signal_table({name: _signal(one, trend) for name, one in (results | probes).items()})
    table = corrected(table.assign(pvalue=pvalues), signals)
    facts = standings(table, signals, naive, "squared", edge.facts.get("smallest_edge"))
    facts["left_out"] = left_out
    best, drifting = table.loc[facts["best"]], against({"Drift": drift}, naive).iloc[0]
    facts |= {"skill_against_drift": best["drift_skill"], "skill_of_drift": drifting["skill"]}
    facts["too_good"] = [name for name in facts["winners"] if results[name].too_good]
    unseen = """The least that would have been shown is a skill of about {smallest_edge:.1%},
        which is worth a Sharpe ratio of {sharpe:.1f} before costs."""
    outcome = in_words(
        facts,
        ahead=reach(plan.steps, subject.period),
        rival="both no change and the drift",
        unseen=worded(edge.facts, unseen) if facts["outcome"] == "not shown" else "",
    )
    text = worded(
        facts | {"outcome": outcome, "suspect": "”, “".join(facts["too_good"])},
        """{outcome} The best, “{best}”, has a skill of {skill:.2%} against no change and
        {skill_against_drift:.2%} against the drift.""",
        "“{suspect}” is too good for a market price: this is what a leak looks like."
        if facts["too_good"]
        else None,
        "Ready-made forecasts are taken on trust: nothing here can tell whether they looked ahead."
        if {*facts["winners"], *signals.index[signals["informative"]]} & set(entrants.forecasts)
        else None,
    )
    pvalue = float(signals["adjusted"].min())
    return Answer(OUTCOMES[facts["outcome"]], text, facts, table, pvalue=pvalue)


def _probe(order: int, level: pd.Series) -> WalkForwardResult:
    """Do what ``OnDifferences(AR(order))`` would, in a third of the time."""
    moves = walk_forward(AR(order), level.diff(), start=PROBE_START)
    frame, last = moves.frame, level.to_numpy()[PROBE_START - 1 : -1]
    frame = frame.assign(forecast=last + frame["forecast"], actual=level.to_numpy()[PROBE_START:])
    return replace(moves, frame=frame, y=level)


def _weighted_drift(level: pd.Series) -> pd.Series:
    """Return the mean move so far, weighted by its precision.

    After a wild spell the plain mean is far out for the calm that follows, and any model that
    corrected it would seem to have found a signal.
    """
    moves = level.diff().iloc[1:]
    weights = pd.Series(known_size(moves.to_numpy()) ** -2, moves.index)
    return ((moves * weights).cumsum() / weights.cumsum()).reindex(level.index).fillna(0)


def _signal(result: WalkForwardResult, drift: pd.Series) -> Signal:
    naive = held_at(result.y, result)
    moved = held_at(drift, result).frame["forecast"] * result.frame["step"]
    drifting = replace(naive, frame=naive.frame.assign(forecast=naive.frame["forecast"] + moved))
    return clark_west(result, drifting, "squared").and_also(clark_west(result, naive, "squared"))
