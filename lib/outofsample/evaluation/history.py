"""A series and its features, handed out one origin at a time."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from outofsample.errors import InputError
from outofsample.inputs import Floats, as_columns, row_label, unbroken_span
from outofsample.models.driver import Driver
from outofsample.models.protocol import Features, History


@dataclass(frozen=True)
class Timeline:
    """`y` runs to its last value. Its rows before `first` are a NaN warm-up."""

    y: pd.Series
    values: Floats
    X: Features
    first: int

    @classmethod
    def of(cls, y: ArrayLike, X: ArrayLike | pd.DataFrame | None, driver: Driver) -> "Timeline":
        columns = as_columns(y)
        if columns.shape[1] != 1:
            raise InputError(
                f"y must be one series, but has {columns.shape[1]} columns. Select one, such as "
                "prices['close'], and pass any others as X."
            )
        index = y.index if isinstance(y, pd.Series | pd.DataFrame) else pd.RangeIndex(len(columns))
        if not index.is_unique:
            raise InputError(f"y repeats {index[index.duplicated()][0]}. Keep one row a date.")
        if X is not None and not driver.takes_features:
            raise InputError(f"{driver.name} takes no features. Leave out X.")
        span = unbroken_span(columns[:, 0], y)
        values = columns[: span.stop, 0].copy()
        series = pd.Series(values, index[: span.stop], name=getattr(y, "name", None))
        values.flags.writeable = False
        features = (
            None if X is None else _aligned(X, index, isinstance(y, pd.Series | pd.DataFrame))
        )
        return cls(series, values, features, int(span.start))

    def known(self, rows: int, window: int | None, as_array: bool) -> tuple[History, Features]:
        """Return what is known after `rows` rows, or only the last `window` of them."""
        first = self.first if window is None else max(self.first, rows - window)
        history = self.values[first:rows] if as_array else self.y.iloc[first:rows]
        return history, None if self.X is None else self.X.iloc[first:rows]


def _aligned(X: ArrayLike | pd.DataFrame, index: pd.Index, by_label: bool) -> pd.DataFrame:
    values = as_columns(X)
    names = pd.DataFrame(X).columns if isinstance(X, pd.Series | pd.DataFrame) else None
    if not (by_label and isinstance(X, pd.Series | pd.DataFrame)):
        if len(values) != len(index):
            raise InputError(f"X has {len(values)} rows and y has {len(index)}. They must match.")
        return pd.DataFrame(values, index, names)
    if not X.index.is_unique:
        raise InputError(f"X repeats {X.index[X.index.duplicated()][0]}. Keep one row a date.")
    # X may start late, since features have a warm-up. After that it must have every date.
    present = index.isin(X.index)
    absent = np.flatnonzero(~present[present.argmax() :]) + present.argmax()
    if absent.size:
        date = row_label(index.to_series(), int(absent[0]))
        raise InputError(
            f"X has no row for {date}, nor for {absent.size - 1} other dates of y. Put it on "
            "those dates with oos.as_known(X, y.index, delay=...), which waits until each value "
            "was known. Filling forward could hand over a month's value as the month begins."
        )
    return pd.DataFrame(values, X.index, names).reindex(index)
