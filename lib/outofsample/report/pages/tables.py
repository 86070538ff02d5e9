"""The tables of the pages, as text under plain headings."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import pandas as pd

from outofsample import plots
from outofsample.evaluation.risk import at_usual_steps
from outofsample.report.verdict import CONTESTS, Verdict
from outofsample.results import pvalue_text, significant
from outofsample.stats.quality import LABELS

if TYPE_CHECKING:
    from outofsample.report.study import Study

RULES_SHOWN = 5
SIGNAL = {"adjusted": ("Corrected p", ""), "informative": ("Finds a signal", "")}
OUTCOME = {"adjusted": ("Corrected p", ""), "better": ("Wins", "")}


def verdict_tables(found: Verdict) -> dict[str, pd.DataFrame]:
    """Return a table for each answer that has one."""
    stamp = found.subject.stamp
    ahead = found.forecasts.drop(columns="step").dropna(axis="columns").map(significant)
    ahead = ahead.rename(stamp).rename_axis("Date")
    ahead = ahead.rename(columns={"naive": "no change"}).rename(columns=str.capitalize)
    tables = {"outlook": plots.table(ahead)}
    if len(faults := found.data.table):
        columns = {"start": ("From", ""), "end": ("To", ""), "size": ("Size", ",.4g")}
        faults = faults.assign(start=faults["start"].map(stamp), end=faults["end"].map(stamp))
        tables["data"] = _shown(faults.rename(LABELS).rename_axis("fault"), columns)
    if found.price.applies:
        columns = {
            "skill": ("Skill against no change", ".2%"),
            "drift_skill": ("Against the drift", ".2%"),
        }
        if found.price.table["origins"].nunique() > 1:
            columns["origins"] = ("Forecasts", ",")
        tables["price"] = _shown(found.price.table, columns | OUTCOME)
    if found.volatility.applies:
        columns = {
            "skill": ("Skill against a constant", ".1%"),
            "ewma_skill": ("Against EWMA", ".1%"),
        }
        tables["volatility"] = _shown(found.volatility.table, columns | OUTCOME)
    for name in ("price", "volatility"):
        if (signals := getattr(found, name).facts.get("signals")) is not None:
            tables[f"{name}_signals"] = _shown(signals, SIGNAL)
    if (risk := found.outlook.facts["risk"]) is not None:
        columns = {
            "value_at_risk": ("Value at risk", ".2%" if found.subject.in_logs else ",.4g"),
            "value_at_risk_held": ("It held", ".1%"),
            "interval_held": ("The interval held", ".1%"),
            "forecasts": ("Out of", ","),
        }
        tables["risk"] = _shown(
            at_usual_steps(risk).rename(str).rename_axis("steps ahead"), columns
        )
    if found.trend.applies:
        facts = found.trend.facts
        benchmarks = pd.DataFrame(
            {
                "mean_return": [facts["holding_mean_return"], 0.0],
                "sharpe": [facts["holding_sharpe"], None],
            },
            ["Buy-and-hold", "Cash"],
        )
        rules = pd.concat([found.trend.table.head(RULES_SHOWN), benchmarks]).rename_axis("rule")
        columns = {"mean_return": ("Mean return a year", ".1%"), "sharpe": ("Sharpe ratio", ".2f")}
        tables["trend"] = _shown(rules, columns | OUTCOME)
    return tables


def study_table(found: "Study") -> pd.DataFrame:
    """Show each question's outcome with its q-value, for the series that were examined."""
    rows = found.table.loc[list(found.verdicts)]
    shown = pd.DataFrame(index=rows.index)
    for name, outcome in CONTESTS.items():
        alone = rows[f"{name}_outcome"] if f"{name}_outcome" in rows else ["win"] * len(rows)
        shown[name] = list(map(_cell, rows[outcome], rows[f"{name}_qvalue"], alone))
    columns = {
        "price": ("Price", ""),
        "volatility": ("Volatility", ""),
        "trend": ("Trend rule", ""),
        "rows_used": ("Rows", ","),
        "data_sound": ("Sound", ""),
        "d": ("d", ".2f"),
        "smallest_edge": ("Smallest edge", ".1%"),
    }
    return _shown(rows.join(shown), columns)


def _cell(is_found: bool, qvalue: float, outcome: str) -> str:
    if pd.isna(qvalue):
        return "not tested"
    if outcome == "cannot tell":
        return outcome
    return f"{'no' if not is_found else 'yes' if outcome == 'win' else 'signal'} ({_short(qvalue)})"


def study_forecasts(found: "Study") -> pd.DataFrame:
    rows = found.table.loc[list(found.verdicts)]
    prices = {"forecast": "Forecast", "low": "Low", "high": "High", "naive": "No change"}
    rows[list(prices)] = rows[list(prices)].map(significant, na_action="ignore")
    rows["forecast_date"] = [
        each.subject.stamp(each.forecasts.index[0]) for each in found.verdicts.values()
    ]
    headings = {"forecast_date": "Date", **prices, "forecast_model": "From"}
    return _shown(rows, {name: (heading, "") for name, heading in headings.items()})


def by_reason(reasons: pd.Series) -> dict[str, str]:
    """List together the names that share a reason."""
    groups = reasons.dropna().groupby(reasons, sort=False)
    return {", ".join(group.index): str(reason) for reason, group in groups}


def _shown(table: pd.DataFrame, columns: Mapping[str, tuple[str, str]]) -> pd.DataFrame:
    """Keep these columns, each with its heading and format."""
    if "adjusted" in columns:
        table = table.assign(adjusted=table["adjusted"].map(_short, na_action="ignore"))
    headings, formats = zip(*columns.values(), strict=True)
    kept = table[list(columns)].set_axis(list(headings), axis="columns")
    return plots.table(kept.rename_axis(str(table.index.name).capitalize()), formats)


def _short(pvalue: float) -> str:
    return pvalue_text(pvalue).replace("below ", "<")
