import numpy as np
import pandas as pd
import pytest
from arch.bootstrap import SPA
from numpy.testing import assert_allclose

import outofsample as oos
from outofsample.evaluation.selection import confidence_above, luckiest_sharpe

CLOSE = oos.load("nflx")["close"]


@pytest.mark.parametrize(("kind", "short"), [("simple", True), ("exponential", False)])
def test_each_rule_of_a_sweep_equals_its_own_backtest(kind, short):
    sweep = oos.sweep_crossovers(CLOSE, [1, 20, 40], [30, 65], kind=kind, short=short)
    assert sweep.sharpe.index.to_list() == [(1, 30), (1, 65), (20, 30), (20, 65), (40, 65)]
    for fast, slow in sweep.sharpe.index:
        quick = CLOSE if fast == 1 else oos.moving_average(CLOSE, fast, kind)
        position = oos.above(quick, oos.moving_average(CLOSE, slow, kind), short=short)
        alone = oos.backtest(CLOSE, position.where(CLOSE.index >= CLOSE.index[64]))
        pd.testing.assert_series_equal(
            sweep.returns[fast, slow], alone.returns.dropna(), check_names=False
        )
        assert sweep.sharpe[fast, slow] == pytest.approx(alone.table.loc["sharpe", "strategy"])


def test_the_size_of_a_block_of_rules_changes_nothing(monkeypatch):
    whole = oos.sweep_crossovers(CLOSE, [2, 30, 9000], [10, 20, 30, 40, 50])
    monkeypatch.setattr("outofsample.evaluation.sweep.BLOCK_CELLS", 2 * len(CLOSE))
    assert oos.sweep_crossovers(CLOSE, [2, 30], [10, 20, 30, 40, 50]).returns.equals(whole.returns)


def test_walking_forward_follows_the_best_rule_so_far():
    sweep = oos.sweep_crossovers(CLOSE, [2, 10, 20], [30, 65], short=True)
    position = sweep.walk_forward(start=200, refit_every=300)
    assert position.first_valid_index() == sweep.returns.index[199]
    for known in (200, 500, 800):
        past = sweep.returns.iloc[:known]
        fast, slow = (past.mean() / past.std()).idxmax()
        rule = oos.above(
            oos.moving_average(CLOSE, fast), oos.moving_average(CLOSE, slow), short=True
        )
        dates = sweep.returns.index[known - 1 : -1][:300]
        assert_allclose(position[dates], rule[dates])


def test_the_deflated_sharpe_ratio_of_bailey_and_lopez_de_prado():
    hurdle = luckiest_sharpe(100, 0.5 / 250)
    assert confidence_above(2.5 / 250**0.5, hurdle, 1250, -3, 10) == pytest.approx(0.9004, abs=1e-4)


@pytest.mark.parametrize("edge", [0, 0.05, 0.08])
def test_superior_predictive_ability_agrees_with_arch(rng, edge):
    market = rng.standard_normal(1500)
    rules = market[:, None] + rng.standard_normal((1500, 30)) * np.linspace(0.5, 2, 30)
    rules[:, 10] += edge
    rules[:, 20:] -= 0.5
    theirs = SPA(-market, -rules, bootstrap="circular", reps=1000, seed=0)
    theirs.compute()
    ours = oos.judge_best(pd.DataFrame(rules), pd.Series(market))
    assert ours.pvalue == pytest.approx(theirs.pvalues["consistent"], abs=0.05)


def test_luck_is_not_rewarded_and_a_real_edge_is(rng):
    verdicts = [oos.judge_best(pd.DataFrame(rng.standard_normal((1000, 20)))) for _ in range(150)]
    assert np.mean([verdict.pvalue < 0.05 for verdict in verdicts]) <= 0.1
    assert np.mean([verdict.deflated > 0.95 for verdict in verdicts]) <= 0.05
    planted = pd.DataFrame(rng.standard_normal((1000, 50))).add(
        {n: 0.25 * (n == 7) for n in range(50)}
    )
    verdict = oos.judge_best(planted)
    assert (verdict.best, verdict.pvalue < 0.01, verdict.deflated > 0.95) == (7, True, True)


def test_bad_input_is_named():
    sweep = oos.sweep_crossovers(CLOSE, [5], [30])
    for call, cause in [
        (lambda: oos.sweep_crossovers(CLOSE.head(200)), "needs 270 rows"),
        (lambda: oos.sweep_crossovers(CLOSE, [50], [20]), "No fast window"),
        (lambda: oos.sweep_crossovers(np.ones(300_000)), "too many"),
        (lambda: sweep.walk_forward(start=5000, refit_every=1), "less than"),
        (lambda: oos.judge_best(sweep.returns.shift()), "every date"),
        (lambda: oos.judge_best(sweep.returns, CLOSE.head(50)), "benchmark needs"),
        (lambda: oos.judge_best(0 * sweep.returns), "no best"),
    ]:
        with pytest.raises(oos.InputError, match=cause):
            call()
