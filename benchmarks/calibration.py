"""Measure how often `compare` says yes, where the truth is known: ``make calibrate``."""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import outofsample as oos
from benchmarks import simulations as sim
from benchmarks.simulations import Generator, Moves, clustered_noise, heading, row

Experiment = Callable[[Generator], oos.Comparison]
Case = tuple[Experiment, float, float]  # with the least and the most yeses that are acceptable

SIMULATIONS = 2000
TRAINING_ROWS = 500


class PullToTheMean:
    """A worthless model whose departures wander for years, which fools a plain t-test."""

    takes_arrays = True

    def fit(self, y: np.ndarray) -> None:
        pass

    def predict(self, y: np.ndarray, h: int) -> np.ndarray:
        return y[-1] + 0.002 * (y.mean() - y[-1]) * np.arange(1, h + 1)


def ar_against_zero(rng: Generator, *, moves: Moves, h: int, origins: int) -> oos.Comparison:
    y = moves(rng, TRAINING_ROWS + origins)
    run = partial(oos.walk_forward, y=y, start=TRAINING_ROWS, h=h, refit_every=25)
    return oos.compare(run(oos.AR(1)), run(oos.Zero()))


def pull_against_naive(rng: Generator, *, h: int, alone: bool = False) -> oos.Comparison:
    y = clustered_noise(rng, 1100).cumsum()
    pair = (oos.walk_forward(model, y, start=100, h=h) for model in (PullToTheMean(), oos.Naive()))
    return oos.compare(*(result.at_step(h) if alone else result for result in pair))


def ewma_against_constant(rng: Generator, *, moves: Moves, h: int, origins: int) -> oos.Comparison:
    run = partial(
        oos.walk_forward, y=moves(rng, 100 + origins) ** 2, start=100, h=h, refit_every=None
    )
    return oos.compare(run(oos.EWMA()), run(oos.ConstantVariance()), loss="qlike")


def equally_good(rng: Generator, *, h: int, origins: int, phi: float) -> oos.Comparison:
    """Compare two forecasts of noise that are each off by an AR(1) error of their own."""
    zero = oos.walk_forward(oos.Zero(), rng.standard_normal(origins + 1), start=1, h=h)
    errors = lfilter([1], [1, -phi], rng.standard_normal((2, origins + 500)))[:, 500:]
    forecasts = (zero.frame.assign(forecast=error[zero.frame["origin"]]) for error in errors)
    return oos.compare(*(replace(zero, frame=frame) for frame in forecasts))


def run(experiment: Experiment, seeds: range) -> list[oos.Comparison]:
    return [experiment(np.random.default_rng(seed)) for seed in seeds]


def cases() -> dict[str, Case]:
    """Name each experiment that tests ``better``, by its origins and steps too."""
    found = {}
    for phi, origins in ((0.9, 1000), (0.9, 250), (0.98, 1000)):
        for h in (1, 10):
            name = f"Equally good forecasts, errors AR(1) of {phi} | {origins:,} | {h}"
            found[name] = (partial(equally_good, h=h, origins=origins, phi=phi), 0.0, 0.07)
    strong = partial(ar_against_zero, moves=partial(sim.autocorrelated, phi=0.3), h=1, origins=1000)
    return found | {"AR(1) against zero on an AR(1) of 0.3 | 1,000 | 1": (strong, 0.9, 1.0)}


def signal_cases() -> dict[str, Case]:
    """Likewise for ``informative``. A true 5% exceeds 6.5% in one trial of a thousand."""
    ar, ewma, pull = ar_against_zero, ewma_against_constant, pull_against_naive
    weak = partial(sim.autocorrelated, phi=0.1)
    nulls = {
        "AR(1) against zero on GARCH noise | 1,000 | 1": partial(
            ar, moves=clustered_noise, h=1, origins=1000
        ),
        "The same | 1,000 | 10": partial(ar, moves=clustered_noise, h=10, origins=1000),
        "AR(1) against zero on rare crashes | 250 | 1": partial(
            ar, moves=sim.rare_crashes, h=1, origins=250
        ),
        "A pull to the mean, on a GARCH walk | 1,000 | 1": partial(pull, h=1),
        "The same | 1,000 | 20": partial(pull, h=20),
        "The same | 1,000 | 20th alone": partial(pull, h=20, alone=True),
        "EWMA against a constant on Student's t | 200 | 1": partial(
            ewma, moves=sim.fat_tailed, h=1, origins=200
        ),
        "The same | 500 | 10": partial(ewma, moves=sim.fat_tailed, h=10, origins=500),
    }
    planted = {
        "AR(1) against zero on an AR(1) of 0.1 | 1,000 | 1": partial(
            ar, moves=weak, h=1, origins=1000
        ),
        "EWMA against a constant on GARCH | 200 | 1": partial(
            ewma, moves=clustered_noise, h=1, origins=200
        ),
    }
    return {name: (one, 0.0, 0.065) for name, one in nulls.items()} | {
        name: (one, 0.8, 1.0) for name, one in planted.items()
    }


def main() -> int:
    heading("Experiment", "Origins", "Steps", "Better", "Informative", "Interval holds 0")
    failures = 0
    for answer, named in (("informative", signal_cases()), ("better", cases())):
        for name, (experiment, least, most) in named.items():
            results = pd.DataFrame(sim.trials(experiment, SIMULATIONS, name))
            rates = results[["better", "informative"]].mean()
            if name.startswith("Equally"):
                covered = results.eval("low <= 0 <= high").mean()
                row(name, f"{rates['better']:.1%}", "", f"{covered:.1%}")
            else:
                row(name, *(f"{rate:.1%}" for rate in rates), "")
            failures += not least <= rates[answer] <= most
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
