"""Build the site with Jupyter Book, and put it in place only once it is whole."""

import hashlib
import importlib.metadata
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from filelock import FileLock

from outofsample.book import pages
from outofsample.book.cache import toolchain
from outofsample.book.execute import Run
from outofsample.book.files import digest
from outofsample.book.handouts import handouts
from outofsample.book.layout import Book
from outofsample.book.processes import Helpers
from outofsample.book.replay import Replay
from outofsample.data.storage import write_whole
from outofsample.errors import BuildError, InputError, needs_extra

STAMP = ".oos-site"
PDF = "out-of-sample.pdf"
JUPYTER_BOOK = "import outofsample.book; from jupyter_book.cli.main import main; main()"
MATHJAX = "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"


def require_replaceable(out: Path) -> None:
    """Refuse to replace an ``html`` folder that a build did not make."""
    site = out / "html"
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Give --out a folder.")
    if site.exists() and not (site / STAMP).exists() and (site.is_file() or any(site.iterdir())):
        raise InputError(f"{site} holds files that oos did not make. Move it, or pass --out.")


def require_printer() -> None:
    """Find out that no PDF can be made before the chapters run, not after."""
    try:
        from outofsample.book.pdf import chromium
    except ModuleNotFoundError:
        raise InputError(needs_extra("--pdf", "pdf")) from None
    with chromium():
        pass


def publish(
    book: Book, runs: Sequence[Run], replays: Mapping[str, Replay], out: Path, *, pdf: bool
) -> Path:
    """Publish to ``out/html``, unless it is already up to date, and return its front page."""
    sources = _sources(book, runs, replays)
    downloads = {
        f"_sources/chapters/{run.chapter.path.stem}.ipynb": pages.download(
            run.chapter, replays.get(run.chapter.name)
        )
        for run in runs
    }
    contents = {name: hashlib.sha256(content).hexdigest() for name, content in sources.items()}
    stamp = digest(contents, downloads, toolchain())
    site, work = out / "html", out / ".oos-work"
    work.mkdir(parents=True, exist_ok=True)
    with FileLock(work / "lock"):
        is_current = _read(site / STAMP) == stamp.encode()
        fresh = site if is_current else work / "fresh"
        if not is_current:
            print("Building the site", flush=True)
            structure = digest(sorted(sources), [run.outputs for run in runs], toolchain())
            built = _run_sphinx(work / "sphinx", sources, structure)
            additions = dict(handouts(replays)) | downloads | {STAMP: stamp, ".nojekyll": ""}
            _assemble(fresh, built, additions)
        # It lies in the site, so that it goes when the pages that it shows are replaced.
        if pdf and not (fresh / PDF).exists():
            from outofsample.book.pdf import printed

            print("Printing the PDF", flush=True)
            write_whole(fresh / PDF, printed(fresh))
        if not is_current:
            _swap(fresh, site, work / "previous")
    return site / "index.html"


def _sources(book: Book, runs: Sequence[Run], replays: Mapping[str, Replay]) -> dict[str, bytes]:
    written = [
        *(book.root / name for name in ("_config.yml", "_toc.yml", "index.md")),
        *(path for path in (book.root / "docs").rglob("*") if path.is_file()),
    ]
    sources = {path.relative_to(book.root).as_posix(): path.read_bytes() for path in written}
    chapters = [run.chapter for run in runs]
    for chapter in chapters:
        page = pages.chapter_page(chapter, replays.get(chapter.name))
        sources[f"chapters/{chapter.path.stem}.ipynb"] = page.encode()
    sources.update(pages.findings(chapters, replays))
    sources["generated/credits.md"] = pages.credits().encode()
    return sources


def _run_sphinx(folder: Path, sources: Mapping[str, bytes], structure: str) -> Path:
    """Build in `folder`, reusing the last build there when only wording has changed."""
    finished = folder / "finished"
    # After a failure Sphinx would not repeat its warnings, and after new results it would keep
    # the old figures.
    if _read(finished) != structure.encode():
        shutil.rmtree(folder, ignore_errors=True)
    finished.unlink(missing_ok=True)
    for name, content in sources.items():
        if _read(folder / "source" / name) != content:
            write_whole(folder / "source" / name, content)
    options = ["--path-output", ".", "--warningiserror", "--keep-going", "--quiet"]
    with Helpers() as helpers:
        sphinx = helpers.python(
            *("-c", JUPYTER_BOOK, "build", "source", *options),
            env={},
            cwd=folder,
            stderr=subprocess.STDOUT,
        )
        log = sphinx.communicate()[0]
    if sphinx.returncode:
        log = re.sub(r"\x1b\[[\d;]*m", "", log).replace(str(folder.resolve() / "source"), ".")
        problems = [line for line in log.splitlines() if re.search("WARNING|ERROR|CRITICAL", line)]
        raise BuildError("The site did not build:\n" + ("\n".join(problems) or log))
    write_whole(finished, structure)
    return folder / "_build" / "html"


def _assemble(fresh: Path, built: Path, additions: Mapping[str, str | bytes]) -> None:
    shutil.rmtree(fresh, ignore_errors=True)
    shutil.copytree(built, fresh)
    mathjax = importlib.metadata.distribution("sphinx-mathjax-offline").locate_file(MATHJAX)
    # Among the sources' static files, it would be loaded twice on every page.
    shutil.copy(str(mathjax), fresh / "_static")
    for name, content in additions.items():
        write_whole(fresh / name, content)


def _swap(fresh: Path, site: Path, previous: Path) -> None:
    require_replaceable(site.parent)
    shutil.rmtree(previous, ignore_errors=True)
    try:
        if site.exists():
            site.rename(previous)
        fresh.rename(site)
    finally:
        if previous.exists() and not site.exists():
            previous.rename(site)
    shutil.rmtree(previous, ignore_errors=True)


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None
