"""Read the closes of all a table's tickers, and put them side by side."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from outofsample.data.columns import default_close, read_close
from outofsample.data.files.layout import Table
from outofsample.data.instruments import Instrument, find_instruments
from outofsample.data.roles import key_of
from outofsample.data.rows import Date, between, without_repeats
from outofsample.data.wording import counted, listed
from outofsample.errors import InputError


@dataclass(frozen=True)
class Closes:
    """Each ticker's closes, or its fault. Blanks may remain, and rows are in file order."""

    by_ticker: dict[str, pd.Series | InputError]
    notes: list[str]
    repeated: int

    def are_one_bar(self) -> bool:
        """Tell by their values whether the first four are an open, a high, a low and a close.

        Two of those always enclose the others, which keep changing places. Tickers seldom do.
        """
        parts = [close for close in self.by_ticker.values() if isinstance(close, pd.Series)][:4]
        if len(parts) < 4 or not all(part.index.equals(parts[0].index) for part in parts):
            return False
        bars = np.column_stack(parts)
        bars = bars[~np.isnan(bars).any(axis=1)]
        if len(bars) < 2:
            return False
        low, one, other, high = bars[:, bars.mean(axis=0).argsort()].T
        enclosed = (low <= np.minimum(one, other)) & (np.maximum(one, other) <= high)
        return bool(enclosed.mean() > 0.9 and np.diff(one > other).mean() > 0.2)

    def side_by_side(self, start: Date, end: Date) -> pd.DataFrame:
        priced = {}
        for ticker, close in self.by_ticker.items():
            if isinstance(close, InputError):
                raise InputError(f"{ticker}: {close}")
            if close.count():
                priced[ticker] = close
        if not priced:
            raise InputError("Every price in it is blank. Export it again.")
        if len({close.index.dtype for close in priced.values()}) > 1:
            raise InputError("It mixes daily and intraday series. Load them one at a time.")
        # Copying gathers the columns into one block, on which the later steps are quick.
        panel = pd.concat(priced, axis="columns", sort=False).copy().sort_index()
        panel = between(panel.dropna(how="all"), start, end).dropna(axis="columns", how="all")
        notes = list(self.notes)
        if blank := [ticker for ticker in self.by_ticker if ticker not in panel]:
            notes.append(f"Left out {listed(blank, 8)}, with no price on those dates.")
        if self.repeated:
            notes.append(f"Left out {counted(self.repeated, 'repeated price')}.")
        panel.attrs = {"notes": tuple(notes)}
        return panel


def read_closes(table: Table, column: str | int | None, later_wins: bool) -> Closes:
    """Read each ticker alone, so that a fault in one leaves the others."""
    series = _every_series(table, column)
    first = series[0][0]
    names = dict.fromkeys(table.names[chosen] for _, chosen in series if chosen is not None)
    if not names:
        raise _lacks(table, first, column)
    closes: dict[str, pd.Series | InputError] = {}
    repeated = 0
    for instrument, chosen in series:
        ticker = instrument.ticker or str(next(iter(names)))
        try:
            if ticker in closes:
                raise InputError(f"Two columns have the same header, {ticker!r}. Rename one.")
            if chosen is None:
                raise _lacks(table, instrument, column)
            values, _ = read_close(table, instrument, chosen)
            close = pd.Series(values, table.stamps.index(instrument.rows)[0])
            if not close.index.is_unique:
                priced = close.dropna().sort_index(kind="stable")
                close = without_repeats(priced, later_wins)
                repeated += len(priced) - len(close)
            closes[ticker] = close
        except InputError as error:
            closes[ticker] = error
    notes = [f"The prices are from {listed(names, 8)}.", *table.notes]
    return Closes(closes, notes + table.stamps.index(first.rows)[1], repeated)


def _every_series(table: Table, column: str | int | None) -> list[tuple[Instrument, int | None]]:
    instruments = find_instruments(table)
    first = instruments[0]
    if column is None and len(instruments) == 1 and default_close(table, first) is None:
        return [(Instrument(str(table.names[i]), [i], first.rows), i) for i in first.columns]
    return [(each, _price_column(table, each, column)) for each in instruments]


def _price_column(table: Table, instrument: Instrument, column: str | int | None) -> int | None:
    if column is None:
        return default_close(table, instrument)
    ticker = instrument.ticker
    wanted = {key_of(name) for name in (column, f"{ticker}{column}", f"{column}{ticker}")}
    return next((i for i in instrument.columns if key_of(table.names[i]) in wanted), None)


def _lacks(table: Table, instrument: Instrument, column: str | int | None) -> InputError:
    return InputError(
        f"It has no column called {column or 'close'}. Pass column= (--column) with one of "
        f"{table.choices(instrument.columns)}."
    )
