"""Keep each verdict on disk, so that a study can resume."""

import os
from contextlib import suppress
from pathlib import Path

import joblib
import pandas as pd

from outofsample.data.storage import cache_folder
from outofsample.errors import InputError
from outofsample.report.subject import Subject
from outofsample.report.verdict import Verdict

LARGEST_CACHE = "2G"


class Shelf:
    """Verdicts on disk, each under a fingerprint of everything that it depends on."""

    def __init__(self, cache: bool | str | os.PathLike[str]) -> None:
        folder = cache_folder() / "studies" if cache is True else cache or None
        try:
            self._memory = joblib.Memory(folder and Path(folder).expanduser(), verbose=0)
            self._kept = self._memory.cache(_kept, ignore=["verdict"])
        except OSError as error:
            raise InputError(
                f"Verdicts cannot be kept in {folder} ({error.strerror}). Set OOS_CACHE to a "
                "writable folder, or pass cache=False (--no-cache)."
            ) from None

    def get(self, key: str) -> Verdict | None:
        # joblib logs a damaged entry and calls the function, which then has nothing to give.
        with suppress(LookupError):
            found: Verdict = self._kept(key)
            return found
        return None

    def put(self, key: str, verdict: Verdict) -> None:
        self._kept(key, verdict)

    def tidy(self) -> None:
        self._memory.reduce_size(LARGEST_CACHE)


def _kept(key: str, verdict: Verdict | None = None) -> Verdict:
    if verdict is None:
        raise LookupError(key)
    return verdict


def key_for(subject: Subject, *others: object) -> str:
    """Fingerprint a subject by its plain values, since equal pandas objects need not hash alike."""
    close, data = subject.close, subject.soundness
    dates = pd.DatetimeIndex(close.index.append(subject.next_dates))
    described = repr(subject), str(dates.dtype), data.text, str(data.facts), data.table.to_csv()
    instants = dates.tz_localize(None).to_numpy()
    return str(joblib.hash([described, close.to_numpy().tobytes(), instants.tobytes(), others]))
