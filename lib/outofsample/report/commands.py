"""What ``oos report`` and ``oos study`` print and write."""

import sys
import textwrap
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from outofsample.errors import InputError
from outofsample.report import files
from outofsample.report.pages.chapters import checked_address
from outofsample.report.verdict import Verdict, verdict

STUDY_FILES = (Path("study.html"), Path("study.csv"))
WIDTH = 96
Q_VALUES = (
    'In brackets is the q-value, which must be below 0.05. "yes" means that a model or rule won,\n'
    'and "signal" that there is one, but no model was shown to profit from it.'
)


def report(
    source: str, out: Sequence[Path], book: str | None, *, as_json: bool, **options: Any
) -> None:
    _check_outputs(out, book, "verdict")
    with redirect_stdout(sys.stderr):
        found = verdict(source, **options)
    _print(files.json_text(found) if as_json else _answers(found))
    _write(found, out or ([] if as_json else [files.page_name(found.subject.name)]), book)


def study(
    sources: Sequence[str], out: Sequence[Path], book: str | None, *, as_json: bool, **options: Any
) -> None:
    from outofsample.report.pages.tables import by_reason, study_table  # slow to import
    from outofsample.report.study import study

    out = out or ([] if as_json else STUDY_FILES)
    _check_outputs(out, book, "study")
    with redirect_stdout(sys.stderr):
        found = study([source for source in sources if source.strip()], **options)
    for names, reason in by_reason(found.table["error"]).items():
        print(f"oos: {names}: {reason}", file=sys.stderr)
    if not found.verdicts:
        raise InputError("No series could be examined, for the reasons above.")
    if found.resumed:
        print(f"Took {found.resumed:,} of the verdicts from an earlier run.", file=sys.stderr)
    if as_json:
        _print(files.json_text(found))
    else:
        _print(f"{study_table(found).to_string()}\n{Q_VALUES}\n\n{found}\n")
    _write(found, out, book)


def _check_outputs(out: Sequence[Path], book: str | None, kind: str) -> None:
    """Fail before the work, and not after it."""
    checked_address(book)
    for path in out:
        files.require_free(path.expanduser(), kind)


def _answers(found: Verdict) -> str:
    def indented(text: str) -> str:
        return textwrap.fill(text, WIDTH, initial_indent="  ", subsequent_indent="  ")

    parts = ["\n".join([found.subject.name, *map(indented, found.subject.notes)])]
    parts += [f"{asked} {it.short}\n{indented(it.text)}" for asked, it in found.answers().values()]
    return "\n\n".join(parts) + "\n"


def _print(text: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    if not encoding.lower().startswith("utf"):
        text = (
            text.translate(str.maketrans("−“”", '-""')).encode(encoding, "replace").decode(encoding)
        )
    sys.stdout.write(text)


def _write(found: Any, out: Sequence[Path], book: str | None) -> None:
    for path in out:
        print(f"Wrote {found.save(path, book=book)}", file=sys.stderr)
