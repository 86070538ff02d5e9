"""Load prices by bundled name, file path or Yahoo ticker."""

import pandas as pd

from outofsample.data.columns import select_prices
from outofsample.data.instruments import choose
from outofsample.data.options import Options
from outofsample.data.panel import Closes, read_closes
from outofsample.data.rows import Date, between, tidy_rows
from outofsample.data.sources import Source, bundled, name_of, naming, read_table
from outofsample.errors import InputError


def load(
    source: Source,
    *,
    column: str | int | None = None,
    start: Date = None,
    end: Date = None,
    dayfirst: bool | None = None,
    decimal: str | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Load one price series.

    Rows are sorted, rows without a close are left out, and identical rows count once. Nothing
    is filled in. An adjusted close is preferred, and open, high and low are scaled with it.

    Parameters
    ----------
    source
        A bundled name (see :func:`datasets`), the path of a CSV, Excel or Parquet file, or
        ``"yahoo:TICKER"``.
    column
        The header of the price column, or its 0-based position in a file without a header.
        In a file of several tickers: a ticker, or a ticker and a header, as in ``"MSFT Open"``.
        Needed only when several columns could be the price.
    start, end
        The first and last date to keep, year first. Both are inclusive: ``end="2021"`` keeps
        all of 2021.
    dayfirst
        Whether 01/02/2024 is in February. Needed only when no date in the file shows it.
    decimal
        ``"."`` or ``","``. Needed only when no number in the file shows it.
    sheet
        The name or 0-based position of a sheet. Needed only when several hold prices.
    encoding
        The encoding of a text file, such as ``"cp1252"``. Needed only if headers look garbled.

    Returns
    -------
    pandas.DataFrame
        ``close``, with ``open``, ``high``, ``low`` and ``volume`` where known, on an ascending,
        unique ``DatetimeIndex``. ``attrs`` holds the series' ``name``, the ``column`` chosen,
        the numbers of ``blank_rows`` and ``repeated_rows`` left out, and ``notes``, a tuple of
        sentences on what was chosen and skipped.

    Examples
    --------
    >>> load("eurusd", start="2020-01-02", end="2020-01-03")
                 close
    date
    2020-01-02  1.1193
    2020-01-03  1.1147
    >>> load("btc").attrs["notes"]
    ("The price is column 'Adj Close'.", 'Left out 4 rows without a price.')
    """
    options = Options(dayfirst, decimal, sheet, encoding)
    return tidied(_rows(source, column, start, end, options), source)


def load_raw(
    source: Source,
    *,
    column: str | int | None = None,
    start: Date = None,
    end: Date = None,
    dayfirst: bool | None = None,
    decimal: str | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Load the same rows as :func:`load`, untidied: in file order, with blanks and repeats.

    The arguments are the same. Pass the result to :func:`quality` to see what is wrong.

    Examples
    --------
    >>> len(load_raw("btc")), len(load("btc"))
    (666, 662)
    """
    return _rows(source, column, start, end, Options(dayfirst, decimal, sheet, encoding))


def load_many(
    source: Source,
    *,
    column: str | int | None = None,
    start: Date = None,
    end: Date = None,
    dayfirst: bool | None = None,
    decimal: str | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Load the closes of every ticker in a wide or long file.

    The arguments are those of :func:`load`, but `column` names the price that every ticker
    has, such as ``"Open"``.

    Returns
    -------
    pandas.DataFrame
        A column for each ticker, on every date when one of them has a price. A ticker is NaN
        where it has none, as before its listing. ``attrs`` holds the ``name`` and ``notes``.

    Examples
    --------
    >>> load_many("ecb", start="2008-12-31", end="2009-01-02")[["USD", "SKK"]]
                   USD     SKK
    date
    2008-12-31  1.3917  30.126
    2009-01-02  1.3866     NaN
    """
    options, name = Options(dayfirst, decimal, sheet, encoding), name_of(source)
    with naming(name):
        panel = closes_in(source, column, options).side_by_side(start, end)
    panel.attrs["name"] = name
    return panel


def closes_in(source: Source, column: str | int | None, options: Options) -> Closes:
    return read_closes(read_table(source, options), column, _later_wins(source))


def tidied(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    """Turn what :func:`load_raw` gives into what :func:`load` does, with no second reading."""
    with naming(rows.attrs["name"]):
        if rows["close"].isna().all():
            raise InputError(f"Column {rows.attrs['column']!r} is blank on all those dates.")
        return tidy_rows(rows, _later_wins(source))


def _rows(
    source: Source, column: str | int | None, start: Date, end: Date, options: Options
) -> pd.DataFrame:
    dataset, name = bundled(source), name_of(source)
    with naming(name):
        if dataset and dataset.table and column is None:
            raise InputError(
                f"This is a table, not one series. Use oos.load_table({dataset.name!r}), "
                "or pass column= (--column)."
            )
        table = read_table(source, options)
        rows = between(select_prices(table, *choose(table, column)), start, end)
    rows.attrs["name"] = name if column is None else f"{name} ({rows.attrs['column']})"
    return rows


def _later_wins(source: Source) -> bool:
    dataset = bundled(source)
    return bool(dataset and dataset.later_row_wins)
