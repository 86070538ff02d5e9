from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression

import outofsample as oos

CLOSE = oos.load("btc")["close"]


class Oracle:
    """Looks up the true next values of a transformed series."""

    def __init__(self, truth):
        self.truth = truth

    def fit(self, y):
        pass

    def predict(self, y, h):
        return np.resize(self.truth[y.index[-1] :].iloc[1 : h + 1], h)


@pytest.mark.parametrize(
    "model",
    [
        oos.OnReturns(Oracle(oos.log_returns(CLOSE))),
        oos.OnDifferences(Oracle(CLOSE.diff())),
        oos.OnFracDiff(Oracle(oos.fracdiff(CLOSE, 0.4)), 0.4),
        oos.OnReturns(oos.OnDifferences(Oracle(oos.log_returns(CLOSE).diff()))),
    ],
)
def test_perfect_transformed_forecasts_map_back_to_the_true_prices(model):
    frame = oos.walk_forward(model, CLOSE, start=640, h=5, refit_every=10).frame
    assert_allclose(frame["forecast"], frame["actual"])


def test_a_wrapper_equals_the_model_on_the_transformed_series():
    wrapped = oos.walk_forward(oos.OnReturns(oos.AR(3)), CLOSE, start=600).frame
    inner = oos.walk_forward(oos.AR(3), oos.log_returns(CLOSE), start=600).frame
    assert_allclose(wrapped["forecast"], CLOSE.to_numpy()[599:-1] * np.exp(inner["forecast"]))


WRAPPERS = [oos.OnReturns, oos.OnDifferences, oos.OnFracDiff, partial(oos.OnFracDiff, d=0.4)]


@pytest.mark.parametrize("wrap", WRAPPERS)
@pytest.mark.parametrize("options", [{}, {"stride": 7, "refit_every": 3}, {"window": 150}])
def test_a_walk_forward_equals_fresh_fits_on_copies(wrap, options):
    close, every = CLOSE.to_numpy()[:260], options.get("refit_every", 1)
    frame = oos.walk_forward(wrap(oos.AR(2)), close, start=200, **options).frame
    for number, origin in enumerate(frame["origin"]):
        known = close[: origin + 1][-options.get("window", 0) :].copy()
        if number % every == 0:
            model = wrap(oos.AR(2)).fit(known)
        assert frame["forecast"][number] == pytest.approx(model.predict(known, 1)[0], rel=1e-10)


def test_a_walk_forward_transforms_each_row_about_once():
    class Counting(oos.OnReturns):
        rows = 0

        def _forward(self, y):
            self.rows += len(y)
            return super()._forward(y)

    assert oos.walk_forward(Counting(oos.AR(2)), CLOSE, start=100).fitted.rows < 2 * len(CLOSE)


def test_another_history_is_never_taken_for_the_last_one():
    frozen, changing = CLOSE.to_numpy(copy=True), CLOSE.to_numpy(copy=True)
    frozen.flags.writeable = False
    model, other = (oos.OnReturns(oos.AR(2)).fit(frozen[:100]) for _ in range(2))
    for y in (frozen[:101], frozen[:90], frozen[::2], frozen[1::2], changing[:99], changing[:100]):
        changing[97] += 1000
        assert_allclose(model.predict(y, 1), other.predict(y.copy(), 1), rtol=1e-14)


def test_a_bad_row_late_in_a_walk_forward_keeps_its_position():
    with pytest.raises(oos.InputError, match="-1 at position 50"):
        oos.walk_forward(oos.OnReturns(oos.Mean()), np.r_[CLOSE[:50], -1, 1], start=40)


def test_d_is_chosen_from_the_rows_of_each_fit():
    level = np.log(CLOSE)
    model = oos.OnFracDiff(oos.AR(2)).fit(level[:250])
    first = model.d_
    assert first == oos.min_d(level[:250]).d
    assert model.refit(level).d_ == oos.min_d(level).d != first


def test_features_stay_aligned_after_the_warm_up():
    X = pd.DataFrame({"tomorrow": oos.log_returns(CLOSE).shift(-1)})
    model = oos.OnReturns(oos.Regression(LinearRegression(), lags=0))
    frame = oos.walk_forward(model, CLOSE, start=650, X=X).frame
    assert_allclose(frame["forecast"], frame["actual"])


def test_a_filter_must_keep_the_length():
    with pytest.raises(oos.InputError, match="keep the length"):
        oos.walk_forward(oos.OnFiltered(oos.Naive(), np.diff), CLOSE, start=650)
