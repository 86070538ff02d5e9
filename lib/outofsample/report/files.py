"""Turn findings into JSON and CSV, and write them without harming any other file."""

import datetime
import json
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from outofsample.data.storage import write_whole
from outofsample.errors import InputError
from outofsample.report.versions import library_version
from outofsample.templates import inert

FORMAT_VERSION = 2
#: How each kind of file that is written here begins.
OPENINGS = {
    ".html": '<!doctype html>\n<html lang="en" data-format="outofsample.',
    ".json": '{\n  "format": "outofsample.',
    ".csv": "\ufeffseries,price_forecastable,",  # the mark tells a spreadsheet that it is UTF-8
}
SUFFIXES = {"verdict": (".html", ".json"), "study": (".html", ".json", ".csv")}


def document(kind: str, fields: Mapping[str, Any], *, whole_days: bool) -> dict[str, Any]:
    """Return the fields as JSON values, after those that name the format."""
    header = {"format": f"outofsample.{kind}", "version": FORMAT_VERSION}
    return {**header, "library": library_version(), **_plain(fields, whole_days)}


def json_text(findings: Any) -> str:
    return json.dumps(findings.to_dict(), indent=2, allow_nan=False) + "\n"


def csv_text(table: pd.DataFrame) -> str:
    """Write a table in which a spreadsheet takes no text for a formula."""
    cells = table.reset_index().map(lambda cell: inert(cell) if isinstance(cell, str) else cell)
    return "\ufeff" + cells.to_csv(index=False, lineterminator="\n")


def page_name(series: str) -> Path:
    """Name a page after its series.

    Examples
    --------
    >>> page_name("../S&P 500.csv").name
    'report-S-P-500-csv.html'
    """
    return Path("-".join(["report", *re.findall(r"\w+", series[:50])]) + ".html")


def is_report(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(100).startswith(tuple(text.encode() for text in OPENINGS.values()))


def require_free(path: Path, kind: str) -> None:
    """Refuse a place to write, unless nothing there could be lost."""
    if path.suffix.lower() not in SUFFIXES[kind]:
        raise InputError(f"The name {path.name!r} must end in {' or '.join(SUFFIXES[kind])}.")
    if path.exists() and not (path.is_file() and (not path.stat().st_size or is_report(path))):
        raise InputError(f"{path} exists and is not a report. Move it, or choose another name.")


def save(findings: Any, path: Path, book: str | None, *, kind: str) -> Path:
    """Write a verdict or a study in the form that the file's name asks for."""
    path = path.expanduser()
    require_free(path, kind)
    match path.suffix.lower():
        case ".json":
            text = json_text(findings)
        case ".csv":
            text = csv_text(findings.table)
        case _:
            from outofsample.report.pages.render import page  # Matplotlib is slow to import

            text = page(kind, findings, path.parent, book)
    write_whole(path, text)
    return path


def _plain(value: Any, whole_days: bool) -> Any:
    if isinstance(value, pd.DataFrame):
        value = value.reset_index().to_dict("records")
    if isinstance(value, Mapping):
        return {name: _plain(item, whole_days) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, whole_days) for item in value]
    if value is pd.NaT or value is pd.NA:
        return None
    if isinstance(value, datetime.datetime):
        return (value.date() if whole_days else value).isoformat()
    if isinstance(value, np.generic):
        value = value.item()
    return None if isinstance(value, float) and not math.isfinite(value) else value
