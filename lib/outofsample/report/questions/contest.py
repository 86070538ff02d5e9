"""Walk models forward under one plan, and judge them with one correction."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

import pandas as pd
from statsmodels.stats.multitest import multipletests

from outofsample.errors import InputError
from outofsample.evaluation.compare import ALPHA, compare
from outofsample.evaluation.losses import Loss
from outofsample.evaluation.walk_forward import WalkForwardResult, walk_forward
from outofsample.models.driver import Driver
from outofsample.models.garch import GJR
from outofsample.models.protocol import Model
from outofsample.report.answer import CannotApply, needed
from outofsample.report.settings import Settings
from outofsample.report.subject import Subject

FEWEST_TRAINING, MOST_TRAINING = 70, 1000
FEWEST_ORIGINS = 30
ORIGINS_PER_STEP = 10  # overlapping forecasts leave only one independent test in each horizon
FITS, FEWEST_BETWEEN_FITS = 5, 100
KEYS = ["origin", "step"]


@dataclass(frozen=True)
class Plan:
    """The first origin, the steps and the refits. They follow from the number of rows alone."""

    start: int
    steps: int
    refit_every: int

    @classmethod
    def of(cls, subject: Subject, settings: Settings) -> "Plan":
        rows, steps = len(subject.close), settings.tested_steps
        fewest = max(FEWEST_ORIGINS, ORIGINS_PER_STEP * steps)
        subject.require_randomness(FEWEST_TRAINING + fewest)
        start = min(max(rows // 3, FEWEST_TRAINING), MOST_TRAINING, rows - fewest)
        usual = max(-(-(rows - start) // FITS), FEWEST_BETWEEN_FITS)
        return cls(start, steps, settings.refit_every or usual)

    def baseline(self, model: Model, y: pd.Series) -> WalkForwardResult:
        """Refit at every origin, so that no rival wins by being more up to date."""
        with needed("The baseline"):
            return walk_forward(model, y, start=self.start, h=self.steps)

    def walk(
        self, model: Model, y: pd.Series, returns: pd.Series | None = None
    ) -> WalkForwardResult:
        every = self.refit_every if Driver(model, 1).can_skip_fits else 1
        X = returns if isinstance(model, GJR) else None
        return walk_forward(model, y, start=self.start, h=self.steps, refit_every=every, X=X)

    def walk_those_that_fit(
        self, models: Mapping[str, Model], y: pd.Series
    ) -> tuple[dict[str, WalkForwardResult], dict[str, str]]:
        """Return the results by name, and the reasons of the models that cannot run here."""
        results, left_out = {}, {}
        for name, model in models.items():
            try:
                results[name] = self.walk(model, y)
            except InputError as error:
                left_out[name] = str(error)
        if not results:
            raise CannotApply(f"No model can be fitted. {next(iter(left_out.values()))}")
        return results, left_out


def against(
    results: Mapping[str, WalkForwardResult], baseline: WalkForwardResult, loss: Loss = "squared"
) -> pd.DataFrame:
    """Compare each result with the baseline, on the origins and steps that the result has."""
    rows = {}
    for name, result in results.items():
        rival = baseline
        if len(result.frame) < len(baseline.frame):
            rival = replace(baseline, frame=baseline.frame.merge(result.frame[KEYS]))
        with needed("The comparison"):
            rows[name] = asdict(compare(result, rival, loss=loss))
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")
    return table[["origins", "skill", "low", "high", "pvalue"]]


def corrected(table: pd.DataFrame) -> pd.DataFrame:
    """Apply Holm's correction, as :func:`outofsample.compare_many` does."""
    adjusted = multipletests(table["pvalue"], method="holm")[1]
    return table.assign(adjusted=adjusted, better=adjusted < ALPHA)


def standings(
    table: pd.DataFrame, baseline: WalkForwardResult, left_out: dict[str, str]
) -> dict[str, Any]:
    """Name the winners, most skilful first, and the best: a winner if there is one."""
    ranked = table.sort_values(["better", "skill"], ascending=False, kind="stable")
    return {
        "tried": len(table),
        "winners": list(ranked.index[ranked["better"]]),
        "best": ranked.index[0],
        "skill": ranked["skill"].iloc[0],
        "origins": baseline.frame["origin"].nunique(),
        "first_origin": baseline.frame["origin"].iloc[0],
        "left_out": left_out,
    }


def reach(steps: int, period: str) -> str:
    """Word how far ahead the forecasts look.

    Examples
    --------
    >>> reach(1, "day"), reach(4, "week")
    ('one day ahead', '1 to 4 weeks ahead')
    """
    return f"one {period} ahead" if steps == 1 else f"1 to {steps} {period}s ahead"
