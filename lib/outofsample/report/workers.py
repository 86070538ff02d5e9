"""Examine the series of a study side by side, but for those that an earlier run finished.

Files are read and verdicts stored in this process alone, so workers need no shared disk.
"""

from collections.abc import Mapping
from contextlib import closing
from functools import partial

from tqdm import tqdm

from outofsample.errors import InputError
from outofsample.progress import is_hidden, without_progress
from outofsample.report.gather import Failure
from outofsample.report.parcel import Parcel
from outofsample.report.pools import in_processes, on_cluster
from outofsample.report.settings import Entrants, Settings
from outofsample.report.shelf import Shelf, key_for
from outofsample.report.subject import Subject
from outofsample.report.verdict import Verdict, examine
from outofsample.report.versions import code_versions


def examine_all(
    subjects: Mapping[str, Subject],
    settings: Settings,
    entrants: Entrants,
    *,
    jobs: int,
    scheduler: str | None,
    shelf: Shelf,
) -> tuple[dict[str, Verdict | Failure], int]:
    """Return the outcome for each series, and how many of them were on the shelf."""
    parcel, versions = Parcel.of(entrants), code_versions()
    keys = {
        name: key_for(subject, settings, parcel.fingerprint, versions)
        for name, subject in subjects.items()
    }
    done: dict[str, Verdict | Failure] = {
        name: kept for name, key in keys.items() if (kept := shelf.get(key))
    }
    resumed, waiting = len(done), [subjects[name] for name in keys if name not in done]
    if not waiting:
        return done, resumed
    task = partial(_examine, settings=settings, parcel=parcel, versions=versions)
    if scheduler is not None:
        outcomes = on_cluster(task, waiting, scheduler)
    else:
        # The last of many still gets a process: it may be left because it killed the one before.
        outcomes = in_processes(task, waiting, 1 if len(subjects) == 1 else jobs)
    bar = tqdm(desc="Series", total=len(keys), initial=resumed, leave=False, disable=is_hidden())
    with bar, closing(outcomes):
        for name, outcome in outcomes:
            if isinstance(outcome, Verdict):
                shelf.put(keys[name], outcome)
            done[name] = outcome
            bar.update()
    shelf.tidy()
    return done, resumed


def _examine(
    subject: Subject, settings: Settings, parcel: Parcel, versions: dict[str, str]
) -> Verdict | Failure:
    for name, version in code_versions().items():
        if version != versions[name]:
            raise InputError(
                f"A worker has {name} {version}, but this process has {versions[name]}. Install "
                "the same versions on both, and restart them."
            )
    try:
        with without_progress():
            return examine(subject, settings, parcel.opened())
    except Exception as error:  # a model that fails on one series may work on the rest
        return Failure.of(error)
