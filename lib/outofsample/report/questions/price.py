"""Does any model beat the naive forecast, and how small an edge could the sample have shown?"""

import numpy as np
from sklearn.linear_model import LinearRegression

from outofsample.data.sources import naming
from outofsample.evaluation.smallest_edge import smallest_edge
from outofsample.models.autoregression import AR
from outofsample.models.baselines import Drift, Naive
from outofsample.models.protocol import Model
from outofsample.models.regression import Regression
from outofsample.models.transformed import OnDifferences, OnFracDiff
from outofsample.report.answer import Answer, needed, p_is, worded
from outofsample.report.questions.contest import Plan, against, corrected, reach, standings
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


def price(subject: Subject, settings: Settings, entrants: Entrants) -> Answer:
    """Ask each model to beat both no change and the drift."""
    require_new_names([*entrants.models, *entrants.forecasts], [*MODELS, NO_CHANGE])
    plan, level = Plan.of(subject, settings), subject.level
    naive, drift = (plan.baseline(model, level) for model in (Naive(), Drift()))
    results, left_out = plan.walk_those_that_fit(MODELS, level)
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
    table = corrected(table.assign(pvalue=pvalues))
    facts = standings(table, naive, left_out)
    best, drifting = table.loc[facts["best"]], against({"Drift": drift}, naive).iloc[0]
    facts |= {"skill_against_drift": best["drift_skill"], "skill_of_drift": drifting["skill"]}
    words = {
        "wins": len(facts["winners"]),
        "ahead": reach(plan.steps, subject.period),
        "p": p_is(best["adjusted"]),
    }
    text = worded(
        facts | words,
        "Of {tried} models, {wins} beat both no change and the drift"
        if facts["winners"]
        else "None of {tried} models beats both no change and the drift",
        """in {origins:,} forecasts made {ahead}. The best, “{best}”, has a skill of {skill:.2%}
        against no change and {skill_against_drift:.2%} against the drift ({p}, after correcting
        for the number tried).""",
        "Ready-made forecasts are taken on trust: nothing here can tell whether they looked ahead."
        if set(facts["winners"]) & set(entrants.forecasts)
        else None,
    )
    pvalue = float(table["adjusted"].min())
    return Answer("Yes" if facts["winners"] else "No", text, facts, table, pvalue=pvalue)


def edge(subject: Subject, settings: Settings) -> Answer:
    """Plant signals in moves like the tested ones, and find the least that shows."""
    tested = subject.moves.iloc[Plan.of(subject, settings).start - 1 :]
    with needed("The smallest edge"):
        least = smallest_edge(tested - tested.mean(), kind="returns")
    if least == 1:
        text = "These moves are too few or too uneven to show an edge of any size."
        return Answer("Too little data", text, {"smallest_edge": None})
    facts = {"smallest_edge": least, "correlation": least**0.5}
    text = worded(
        facts | {"period": subject.period},
        """A forecaster who knew the true rule would need a skill of {smallest_edge:.1%} one
        {period} ahead to prove it four times in five. That is a correlation of {correlation:.2f}
        between forecast and move. A model that must learn the rule, and pass the correction, needs
        more. A smaller edge could be there unseen.""",
    )
    return Answer(worded(facts, "{smallest_edge:.1%}"), text, facts)
