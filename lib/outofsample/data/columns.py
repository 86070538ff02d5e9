"""Pick one ticker's close, and whatever else of a price bar is there."""

import numpy as np
import pandas as pd

from outofsample.data.files.damage import refuse_damaged
from outofsample.data.files.layout import Table
from outofsample.data.instruments import Instrument
from outofsample.data.roles import CLOSES, RANGE, role_of
from outofsample.data.values.cells import refuse
from outofsample.data.values.numbers import is_unit, read_numbers
from outofsample.data.wording import listed
from outofsample.errors import InputError
from outofsample.inputs import Floats

BAR = (*RANGE, "close", "volume")
NOT_VOLUME = {"avg", "average", "ma", "change", "implied", "ratio", "%"}


def select_prices(table: Table, instrument: Instrument, chosen: int | None) -> pd.DataFrame:
    """Return `close`, with `open`, `high`, `low` and `volume` where they belong to it."""
    roles = _roles(table, instrument)
    if chosen is None:
        chosen = default_close(table, instrument)
    if chosen is None:
        choices = table.choices(instrument.columns)
        example = f", after the ticker: '{instrument.ticker} ...'" if instrument.ticker else ""
        raise InputError(
            f"No column is called close. Pass column= (--column) with one of {choices}{example}."
        )
    name = table.names[chosen]
    close, scale = read_close(table, instrument, chosen)
    prices, blank = {"close": close}, np.isnan(close)
    used = {chosen, _unadjusted(roles, chosen)}

    def read(position: int) -> Floats:
        used.add(position)
        column = table.column(position).iloc[instrument.rows]
        # A row without a price may hold a remark, such as a dividend, where the rest would be.
        remarks = blank.any() and column[blank].notna().any()
        return read_numbers(column.mask(blank) if remarks else column, table.decimal)

    notes = [
        f"The price is column {name!r}{f' of {instrument.ticker}' if instrument.ticker else ''}."
    ]
    if chosen in map(roles.get, CLOSES):
        prices |= {part: read(roles[part]) for part in RANGE if part in roles}
        if len(prices) > 1 and scale is not None and (scale[~blank] != 1).any():
            prices |= {part: prices[part] * scale for part in RANGE if part in prices}
            notes.append("Open, high and low were scaled with the adjusted close.")
        if "volume" in roles:
            prices["volume"] = read(roles["volume"])
    if unused := [table.names[i] for i in instrument.columns if i not in used]:
        notes.append(f"Columns not used: {listed(unused, 8)}.")
    dates, date_notes = table.stamps.index(instrument.rows)
    bars = pd.DataFrame({part: prices[part] for part in BAR if part in prices}, dates)
    label = str(name) if instrument.ticker in str(name) else f"{instrument.ticker} {name}"
    bars.attrs = {"column": label, "notes": (*notes, *table.notes, *date_notes)}
    return bars


def read_close(table: Table, instrument: Instrument, chosen: int) -> tuple[Floats, Floats | None]:
    """Return the prices in a column and, if they are adjusted, their ratio to the plain close."""
    cells = table.column(chosen).iloc[instrument.rows]
    prices = read_numbers(cells, table.decimal)
    refuse_damaged(cells, prices, table.short_lines[instrument.rows])
    if (plain := _unadjusted(_roles(table, instrument), chosen)) is None:
        return prices, None
    close = read_numbers(table.column(plain).iloc[instrument.rows], table.decimal)
    name = table.names[plain]
    refuse(
        cells,
        (~np.isnan(close) & np.isnan(prices)) | ((close == 0) & (prices != 0)),
        f"which does not go with its {name!r}. Complete the row, or pass column={name!r} "
        "(--column) for unadjusted prices.",
    )
    return prices, np.divide(prices, close, out=np.ones_like(close), where=close != 0)


def default_close(table: Table, instrument: Instrument) -> int | None:
    """Return the best kind of close, or else the only column of numbers."""
    roles = _roles(table, instrument)
    closes = [roles[role] for role in CLOSES if role in roles]
    if closes:
        twins = [i for i in instrument.columns if table.names[i] == table.names[closes[0]]]
        if len(twins) > 1:
            raise InputError(
                f"Two columns have the same header, {table.names[twins[0]]!r}. Rename one."
            )
        return closes[0]
    filled = [i for i in instrument.columns if i in table.values]
    return filled[0] if len(filled) == 1 and not roles else None


def _roles(table: Table, instrument: Instrument) -> dict[str, int]:
    roles: dict[str, int] = {}
    named = [(i, *role_of(table.names[i])) for i in instrument.columns]
    # An empty close must be reported, but an empty adjusted close or volume is merely absent.
    named = [(i, role, rest) for i, role, rest in named if i not in table.blanks or role == "close"]
    currencies = {rest for _, role, rest in named if role in CLOSES and is_unit(rest)}
    for own in ("", instrument.ticker, *(currencies if len(currencies) == 1 else ())):
        for i, role, rest in named:
            if role and rest == own:
                roles.setdefault(role, i)
    # Of "Volume BTC" and "Volume USD", the first counts what BTC/USD prices.
    for i, role, rest in sorted(named, key=lambda c: not instrument.ticker.startswith(c[2])):
        if role == "volume" and not NOT_VOLUME & set(rest.lower().split()):
            roles.setdefault("volume", i)
    return roles


def _unadjusted(roles: dict[str, int], chosen: int) -> int | None:
    """Find the plain close that stands beside an adjusted one."""
    if roles.get("adjusted") != chosen:
        return None
    return next((roles[role] for role in CLOSES[1:] if role in roles), None)
