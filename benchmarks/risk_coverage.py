"""Measure how often intervals and values at risk hold, by horizon: ``make calibrate``."""

import sys
from functools import partial

import numpy as np
import pandas as pd

import outofsample as oos
from benchmarks import simulations as sim
from benchmarks.simulations import Generator, Moves, heading, row

STEPS, LEVELS = [1, 5, 10], (90, 99)
RUNS, ROWS = 100, 2000
SIMULATED: dict[str, Moves] = {
    "Gaussian": sim.gaussian,
    "Student's t, 3 degrees": sim.fat_tailed,
    "GARCH": sim.clustered_noise,
    "GARCH driven by falls": partial(sim.clustered_noise, falls=0.16, rises=0),
    "AR(1) of 0.3": partial(sim.autocorrelated, phi=0.3),
}
ALLOWED = {90: 0.025, 99: 0.012}  # from the promise


def record(returns: np.ndarray) -> pd.DataFrame:
    """Return the shares that held, each bound having been made from the rows before it."""
    risks = {level: oos.forecast_risk(oos.GARCH(), returns, h=10, level=level) for level in LEVELS}
    shares = {level: risk.record_by_step.loc[STEPS] for level, risk in risks.items()}
    return pd.concat(shares, names=["level", "step"])[["interval", "value_at_risk"]]


def simulated(rng: Generator, moves: Moves) -> pd.DataFrame:
    return record(moves(rng, ROWS))


def main() -> int:
    records = {
        name: sim.trials(partial(simulated, moves=moves), RUNS, name)
        for name, moves in SIMULATED.items()
    }
    closes = (oos.load(name)["close"].tail(ROWS + 1).to_numpy() for name in sim.BUNDLED)
    records["The eight bundled daily series"] = [record(oos.log_returns(one)) for one in closes]
    columns = (f"{bound}, step {step}" for bound in ("Interval", "VaR") for step in STEPS)
    heading("Returns", "Level", *columns)
    failures = 0
    for name, each in records.items():
        for level, held in pd.concat(each).groupby(["level", "step"]).mean().groupby("level"):
            shares = held.to_numpy().T.ravel()
            row(name, f"{level}%", *(f"{share:.1%}" for share in shares))
            failures += np.abs(shares - level / 100).max() > ALLOWED[level]
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
