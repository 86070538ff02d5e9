"""Time the library beside the fastest peer, and check that the answers agree: ``make bench``."""

import timeit
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import talib
from antropy import app_entropy
from arch import arch_model
from arch.bootstrap import SPA
from arch.unitroot import ADF
from fracdiff import fdiff
from pyelw import LW
from pyts.image import GramianAngularField
from statsmodels.genmod.families import Gamma
from statsmodels.genmod.families.links import Identity
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.regression.rolling import RollingOLS
from statsmodels.tools import add_constant
from statsmodels.tsa.ar_model import AutoReg
from statsmodels.tsa.stattools import adfuller
from statsmodels.tsa.tsatools import lagmat

import outofsample as oos

Call = Callable[[], object]


@dataclass(frozen=True)
class Case:
    work: str
    ours: Call
    peers: dict[str, Call]
    tolerance: float = 1e-8


def walk(rows: int) -> np.ndarray:
    return np.random.default_rng(rows).standard_normal(rows).cumsum()


def adf_case(rows: int) -> Case:
    x = walk(rows)
    peers = {
        "arch": lambda: ADF(x).stat,  # its p-values come from tables of its own
        "statsmodels": lambda: adfuller(x, result_object=False)[0],
    }
    return Case(f"`adf`, {rows:,} rows", lambda: oos.adf(x).stat, peers)


def min_d_case(rows: int) -> Case:
    x = walk(rows)

    def search() -> list[float]:
        # fdiff ignores its window for a whole d, so cut every candidate to the same rows.
        candidates = (fdiff(x, d / 20, window=50)[-(rows - 49) :] for d in range(21))
        return [ADF(candidate).stat for candidate in candidates]

    work = f"`min_d`, {rows:,} rows"
    return Case(work, lambda: oos.min_d(x).table["stat"], {"fracdiff with arch": search})


def fracdiff_case(rows: int, window: int) -> Case:
    x = walk(rows)
    return Case(
        f"`fracdiff`, {rows:,} rows, {window:,} weights",
        lambda: oos.fracdiff(x, 0.4, window=window)[window - 1 :],
        {"fracdiff": lambda: fdiff(x, 0.4, window=window, mode="valid")},
    )


def whittle_case(rows: int) -> Case:
    x = np.diff(walk(rows + 1))
    peer = {"pyelw": lambda: LW().fit(x, m=int(rows**0.65)).d_hat_}
    return Case(f"`local_whittle`, {rows:,} rows", lambda: oos.local_whittle(x).d, peer, 1e-6)


def entropy_case(rows: int) -> Case:
    x = np.diff(walk(rows + 1))
    work = f"`approximate_entropy`, {rows:,} rows"
    return Case(work, lambda: oos.approximate_entropy(x), {"antropy": lambda: app_entropy(x)})


def refit_cases(rows: int, refits: int) -> Iterator[Case]:
    x, start, order = np.diff(walk(rows + 1)), rows - refits, 18

    def ours() -> object:
        return oos.walk_forward(oos.AR(order), x, start=start).frame["forecast"]

    def rolling() -> np.ndarray:
        inputs = np.column_stack([np.ones(rows - order), lagmat(x, order, trim="both")])
        fit = RollingOLS(x[order:], inputs, min_nobs=start - order, expanding=True)
        return (fit.fit(params_only=True).params[-refits - 1 : -1] * inputs[-refits:]).sum(axis=1)

    def loop() -> list[float]:
        return [AutoReg(x[:known], order).fit().forecast()[0] for known in range(start, rows)]

    work = f"`walk_forward(AR(18))`, {rows:,} rows, {refits:,} refits"
    yield Case(work, ours, {"expanding RollingOLS": rolling})
    if rows <= 2_500:
        yield Case(work, ours, {"a loop of AutoReg": loop})


def dated_prices(rows: int) -> pd.Series:
    return pd.Series(np.exp(walk(rows) / 1000), pd.date_range("2000", periods=rows, freq="h"))


def indicator_cases(rows: int) -> Iterator[Case]:
    close = dated_prices(rows)
    bars = pd.DataFrame({"high": close * 1.001, "low": close * 0.999, "close": close})
    high, low, last = (bars[name].to_numpy() for name in bars)  # TA-Lib is quickest on arrays
    pairs = {
        "moving_average": (lambda: oos.moving_average(close, 20), lambda: talib.SMA(last, 20)),
        "rsi": (lambda: oos.rsi(close), lambda: talib.RSI(last)),
        "macd": (lambda: oos.macd(close), lambda: talib.MACD(last)),
        "adx": (lambda: oos.adx(bars), lambda: talib.ADX(high, low, last)),
    }
    for name, (ours, bare) in pairs.items():
        yield Case(f"`{name}`, {rows:,} rows", ours, {"bare TA-Lib": bare})


def selection_cases(rows: int) -> Iterator[Case]:
    close = dated_prices(rows)
    returns = oos.sweep_crossovers(close).returns
    size = f"{returns.shape[1]:,} rules, {rows:,} rows"

    def by_pandas() -> list[float]:
        averages = {window: close.rolling(window).mean() for window in range(2, 251)}
        earned, means = close.pct_change().iloc[250:], []
        for fast, slow in returns.columns:
            held = (averages[fast] > averages[slow]).astype(float).shift().iloc[250:]
            means.append((held * earned - 5e-4 * held.diff().fillna(held).abs()).mean())
        return means

    def by_arch() -> float:
        test = SPA(np.zeros(len(returns)), -returns.to_numpy(), reps=1000, bootstrap="circular")
        test.compute()
        return test.pvalues["consistent"]

    def sweep() -> object:
        return oos.sweep_crossovers(close).returns.to_numpy().mean(axis=0)

    yield Case(f"`sweep_crossovers`, {size}", sweep, {"a pandas loop": by_pandas})
    yield Case(
        f"`judge_best`, {size}", lambda: oos.judge_best(returns).pvalue, {"arch": by_arch}, 0.06
    )


def gaf_case(count: int) -> Case:
    windows = np.lib.stride_tricks.sliding_window_view(walk(count + 47), 48)
    peer = {"pyts": lambda: GramianAngularField(sample_range=(0, 1)).transform(windows)[::50]}
    return Case(f"`gaf`, {count:,} windows of 48", lambda: oos.gaf(windows)[::50], peer, 1e-6)


def variance_cases(rows: int) -> Iterator[Case]:
    prices = oos.load("sp500").tail(rows)
    returns = 100 * oos.log_returns(prices["close"]).dropna().to_numpy()
    squares = returns**2
    garch = oos.GARCH().fit(squares)
    parameters = garch.params_.drop("gamma").to_numpy()

    def filtered() -> np.ndarray:
        fixed = arch_model(returns, mean="zero", dist="t").fix(parameters)
        return fixed.forecast(horizon=5).variance.iloc[-1]

    work = f"`GARCH`, a forecast between fits, {rows:,} rows"
    yield Case(work, lambda: garch.predict(squares, 5), {"arch": filtered})

    spans = (5, 22, 66)  # no weight is negative here, which only ours would prevent

    def gamma_regression() -> np.ndarray:
        means = [pd.Series(squares).rolling(span).mean() for span in spans]
        inputs = add_constant(np.column_stack(means))[65:-1]
        with warnings.catch_warnings(action="ignore"):  # that the link allows negative means
            family = Gamma(Identity())
            return GLM(squares[66:], inputs, family).fit().params

    work = f"`HAR`, a fit, {rows:,} rows"
    yield Case(
        work, lambda: oos.HAR(spans).fit(squares).coef_[0], {"statsmodels": gamma_regression}, 1e-3
    )


def cases() -> Iterator[Case]:
    yield from map(adf_case, (250, 2_500, 100_000))
    yield from map(min_d_case, (500, 2_500))
    for rows, windows in ((2_500, (10, 50)), (1_000_000, (10, 50, 1_000))):
        yield from (fracdiff_case(rows, window) for window in windows)
    yield from map(whittle_case, (2_500, 100_000))
    yield from map(entropy_case, (2_500, 25_000))
    yield from map(gaf_case, (500, 25_000))
    yield from refit_cases(2_500, 1_000)
    yield from refit_cases(25_000, 10_000)
    yield from indicator_cases(1_000_000)
    yield from selection_cases(5_000)
    yield from variance_cases(5_000)


def measure(call: Call) -> tuple[object, float]:
    """Return the answer and the milliseconds: the best of five batches, or of fewer slow calls."""
    started = timeit.default_timer()
    answer = call()
    once = timeit.default_timer() - started
    if once > 10:
        return answer, 1e3 * once
    number = max(int(0.05 / once), 1)
    batches = timeit.repeat(call, number=number, repeat=5 if once < 2 else 1)
    return answer, 1e3 * min(batches) / number


def main() -> None:
    print("| Work | Ours (ms) | Fastest peer | Peer (ms) | Speed-up |\n|---|--:|---|--:|--:|")
    for case in cases():
        answer, ours = measure(case.ours)
        times = []
        for name, peer in case.peers.items():
            theirs, taken = measure(peer)
            if isinstance(answer, pd.DataFrame):  # the peer gives a tuple of columns
                theirs = np.column_stack(theirs)
            np.testing.assert_allclose(answer, theirs, atol=case.tolerance, err_msg=case.work)
            times.append((taken, name))
        best, name = min(times)
        print(f"| {case.work} | {ours:,.2f} | {name} | {best:,.2f} | {best / ours:.1f}× |")


if __name__ == "__main__":
    main()
