"""What a model must offer."""

from typing import Any, Protocol, TypeAlias

import pandas as pd

from outofsample.inputs import Floats

History: TypeAlias = pd.Series | Floats
Features: TypeAlias = pd.DataFrame | None


class Model(Protocol):
    """Anything with these two methods is a model.

    ``fit(y)`` learns from a Series of the rows known so far. ``predict(y, h)`` is given the rows
    known at an origin, which may be later than the last fit, and returns steps 1 to `h` in the
    units of `y`. A model that is refitted at every origin may have just ``predict(h)``.

    These are optional:

    - a parameter ``X`` in both methods, for a frame of features on the dates of `y`;
    - a parameter ``h`` in ``fit``, for a model that trains for a horizon;
    - a method ``refit``, called like ``fit`` when `y` only adds rows to the last one. It must
      have the same effect as ``fit``, faster;
    - an attribute ``takes_arrays = True``, to get `y` as a read-only array, which is quicker;
    - a method ``predict_each(y, h)``, for an ensemble, with a row of steps for each of its seeds.
      It takes ``X`` if ``predict`` does, and may return None to say that there are no seeds.
    """

    def fit(self, *args: Any, **kwargs: Any) -> Any: ...

    def predict(self, *args: Any, **kwargs: Any) -> Any: ...
