"""Can its volatility be forecast?"""

import numpy as np
import pandas as pd

from outofsample.data.sources import naming
from outofsample.errors import InputError
from outofsample.models.garch import GARCH
from outofsample.models.har import HAR
from outofsample.models.long_memory import LongMemory
from outofsample.models.protocol import Model
from outofsample.models.variance import EWMA, ConstantVariance
from outofsample.report.answer import Answer, CannotApply, p_is, worded
from outofsample.report.questions.contest import Plan, against, corrected, reach, standings
from outofsample.report.settings import Entrants, Settings, require_new_names
from outofsample.report.subject import Subject, all_alike

MODELS: dict[str, Model] = {
    "EWMA": EWMA(),
    "GARCH": GARCH(errors="normal"),  # this fit minimises QLIKE, whatever the tails
    "HAR": HAR(),
    "Long memory": LongMemory(),
}
SLIGHT_SKILL = 0.02


def volatility(subject: Subject, settings: Settings, entrants: Entrants) -> Answer:
    """Ask each model of the squared moves to beat their mean so far, under QLIKE."""
    require_new_names(entrants.variance_models, MODELS)
    plan, moves = Plan.of(subject, settings), subject.level.diff()
    if all_alike(moves.abs()):
        raise CannotApply("Every move has the same size, so there is nothing to forecast.")
    constant = plan.baseline(ConstantVariance(), moves**2)
    results, left_out = plan.walk_those_that_fit(MODELS, moves**2)
    for name, model in entrants.variance_models.items():
        with naming(name):
            results[name] = plan.walk(model, moves**2, moves)
            if results[name].frame["forecast"].min() <= 0:
                raise InputError("A forecast of variance must be above zero. Give it a floor.")

    table = against(results, constant, "qlike")
    table.insert(4, "ewma_skill", against(results, results["EWMA"], "qlike")["skill"])
    table = corrected(table)
    facts = standings(table, constant, left_out)
    one_step = {
        name: result.at_step(1).frame.set_index("target")["forecast"]
        for name, result in (("best", results[facts["best"]]), ("constant", constant))
    }
    curves = pd.DataFrame(one_step).transform(np.sqrt).assign(move=moves)
    words = {
        "wins": len(facts["winners"]),
        "ahead": reach(plan.steps, subject.period),
        "p": p_is(table["adjusted"][facts["best"]]),
    }
    text = worded(
        facts | words,
        "Of {tried} models, {wins} beat a constant variance"
        if facts["winners"]
        else "None of {tried} models is shown to beat a constant variance",
        """in {origins:,} forecasts made {ahead}. The best, “{best}”, has a skill of {skill:.1%}
        under the QLIKE loss ({p}, after correcting for the number tried).""",
        "So small a gain can come from a constant that happens to suit the test period."
        if facts["winners"] and facts["skill"] < SLIGHT_SKILL
        else None,
    )
    pvalue = float(table["adjusted"].min())
    return Answer("Yes" if facts["winners"] else "No", text, facts, table, curves, pvalue)
