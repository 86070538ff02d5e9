"""Open a source: a bundled name, a file or a Yahoo ticker."""

import importlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from outofsample.data.catalog import Dataset, catalog
from outofsample.data.files.formats import read_grid
from outofsample.data.files.grid import grid_of
from outofsample.data.files.layout import Table, find_table
from outofsample.data.options import Options
from outofsample.data.yahoo.prices import ticker_of, yahoo_prices
from outofsample.errors import InputError

Source: TypeAlias = str | os.PathLike[str]


def bundled(source: Source) -> Dataset | None:
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"source must be a bundled name, a path or 'yahoo:TICKER', not {type(source).__name__}."
        )
    return catalog().get(source) if isinstance(source, str) else None


def name_of(source: Source) -> str:
    dataset = bundled(source)
    return dataset.title if dataset else ticker_of(source) or Path(source).name


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Begin any InputError raised inside with the name of what was being read."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None


def read_table(source: Source, options: Options) -> Table:
    if dataset := bundled(source):
        grid = grid_of(_bundled_frame(dataset))
    elif ticker := ticker_of(source):
        grid = grid_of(*yahoo_prices(ticker))
    else:
        grid = read_grid(_file(source), options)
    return find_table(grid, options)


def _bundled_frame(dataset: Dataset) -> pd.DataFrame:
    if dataset.wheel:
        return pd.read_csv(dataset.file)
    frame: pd.DataFrame = importlib.import_module(f"arch.data.{dataset.name}").load()
    return frame


def _file(source: Source) -> Path:
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path raises on an unknown ~name)
    if os.path.isdir(path):  # noqa: PTH112 (Path raises on an over-long name)
        raise InputError("It is a folder, and no file. Pass one of its files, or use oos study.")
    if not os.path.isfile(path):  # noqa: PTH113
        series = ", ".join(entry.name for entry in catalog().values() if not entry.table)
        raise InputError(
            f"There is no file at {path}, and the bundled series are {series}. "
            "To download a ticker, write it like yahoo:BTC-USD."
        )
    return path
