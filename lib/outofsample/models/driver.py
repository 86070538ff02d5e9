"""The one place that calls a model."""

import copy
import inspect
from functools import partial
from typing import Any

import numpy as np

from outofsample.errors import InputError
from outofsample.inputs import Floats
from outofsample.models.protocol import Features, History, Model


class Driver:
    """Holds a private copy of a model, and calls it with the arguments that it takes."""

    def __init__(self, model: Model, h: int) -> None:
        self.name = type(model).__name__
        if isinstance(model, type):
            raise InputError(f"Pass a model, such as {model.__name__}(), and not its class.")
        if not (
            callable(getattr(model, "fit", None)) and callable(getattr(model, "predict", None))
        ):
            raise InputError(f"A model needs fit and predict methods, which {self.name} lacks.")
        self._fit_takes = list(inspect.signature(model.fit).parameters)
        predict_takes = inspect.signature(model.predict).parameters
        if self._fit_takes[:2] in (["X", "y"], ["x", "y"]):
            raise InputError(f"{self.name} fits on a table. Wrap it: oos.Regression(estimator).")
        self.model: Any = copy.deepcopy(model)
        self.h = h
        self.takes_arrays = bool(getattr(model, "takes_arrays", False))
        required = [p for p in predict_takes.values() if p.default is p.empty and p.name != "X"]
        first, *others = [*predict_takes, ""]
        self._sees_history = first != "h" and (
            "h" in others or sum(p.kind is not p.VAR_KEYWORD for p in required) > 1
        )
        self._h_by_name = "h" in others
        # A wrapper answers for the model inside it.
        self.can_skip_fits = self._sees_history and getattr(model, "can_skip_fits", True)
        self._predict_takes_features = "X" in predict_takes
        self.takes_features = "X" in self._fit_takes or self._predict_takes_features
        self._refit = getattr(self.model, "refit", self.model.fit)
        self._fit_takes_h = "h" in self._fit_takes
        self._answers_at_once = answers_at_once(model)
        self._fitted = False
        self._unused_fit = False

    def fit(self, y: History, X: Features, *, extends: bool) -> None:
        """Fit afresh. If `y` only `extends` the last history, the model may take a shortcut."""
        method = self._refit if extends and self._fitted else self.model.fit
        if X is not None and "X" in self._fit_takes:
            method(y, X=X, **({"h": self.h} if self._fit_takes_h else {}))
        elif self._fit_takes_h:
            method(y, h=self.h)
        else:
            method(y)
        self._fitted = self._unused_fit = True

    def predict(self, y: History, X: Features) -> Floats:
        predict = self.model.predict if X is None else partial(self.model.predict, **self._with(X))
        if self._h_by_name:
            steps = predict(y, h=self.h)
        elif self._sees_history:
            steps = predict(y, self.h)
        elif self._unused_fit:
            steps = predict(self.h)
        else:
            raise InputError(
                f"{self.name}.predict(h) cannot see the rows since its last fit. "
                "Use refit_every=1, or give it the form predict(y, h)."
            )
        self._unused_fit = False
        return self._checked(steps)

    def predict_with_seeds(self, y: History, X: Features) -> tuple[Floats, Floats | None]:
        """Return the forecast, and a row for each of an ensemble's seeds, or else None."""
        if self._answers_at_once:
            steps, each = self.model.predict_with_seeds(y, self.h, X)
        else:
            steps, each = self.predict(y, X), None
            if hasattr(self.model, "predict_each"):
                each = self.model.predict_each(y, h=self.h, **self._with(X))
        if each is not None and np.shape(each)[1:] != (self.h,):
            raise InputError(
                f"{self.name}.predict_each must return the shape (seeds, {self.h}), but gave "
                f"{np.shape(each)}."
            )
        return self._checked(steps), None if each is None else np.asarray(each, dtype=float)

    def _checked(self, steps: Any) -> Floats:
        forecasts = np.asarray(steps, float).ravel()
        if len(forecasts) != self.h:
            raise InputError(
                f"{self.name}.predict must return steps 1 to {self.h}, but gave shape "
                f"{np.shape(steps)}."
            )
        return forecasts

    def _with(self, X: Features) -> dict[str, Features]:
        return {"X": X} if X is not None and self._predict_takes_features else {}


def answers_at_once(model: object) -> bool:
    """Say whether one call of ``predict_with_seeds`` gives ``predict`` and ``predict_each``.

    The library's own ensembles have that method, which halves their work. It does not speak for a
    subclass that has replaced either of the two.
    """
    for kind in type(model).__mro__:
        if defined := vars(kind).keys() & {"predict", "predict_each", "predict_with_seeds"}:
            return "predict_with_seeds" in defined
    return False
