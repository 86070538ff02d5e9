"""Print a site as one PDF, with a browser that the reader already has."""

import io
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from playwright.sync_api import Browser, Error, Page, sync_playwright
from pypdf import PdfReader

from outofsample.book.one_page import one_page
from outofsample.errors import BuildError, InputError

NUMBER_CONTENTS = """(numbers) => document.querySelectorAll("#contents a").forEach(
    (link) => link.dataset.page = numbers[link.hash.slice(1)])"""


@contextmanager
def chromium() -> Iterator[Browser]:
    """Start the browser that ``OOS_BROWSER`` names, or else Chromium, Chrome or Edge."""
    named = os.environ.get("OOS_BROWSER")
    programs = [named] if named else ["chromium", "chromium-browser"]
    ways: list[tuple[str | None, str | None]] = [
        (path, None) for path in map(shutil.which, programs) if path
    ]
    if not named:
        ways += [(None, channel) for channel in ("chrome", "msedge", "chromium")]
    with sync_playwright() as playwright:
        browser = None
        for path, channel in ways:
            with suppress(Error):
                browser = playwright.chromium.launch(executable_path=path, channel=channel)
                break
        if browser is None:
            raise InputError(
                f"OOS_BROWSER is {named!r}, which did not start as Chromium, Chrome or Edge."
                if named
                else "A PDF needs Chromium, Chrome or Edge, and none would start. Install one, "
                "or give its path in OOS_BROWSER."
            )
        yield browser


def printed(site: Path) -> bytes:
    """Return the site's pages as a PDF with bookmarks, working links and numbered contents."""
    joined = site.absolute() / "print.html"
    joined.write_text(one_page(site), encoding="utf-8")
    try:
        with chromium() as browser:
            page = browser.new_page()
            page.goto(joined.as_uri(), timeout=0)
            page.evaluate("async () => { await window.MathJax?.startup.promise }")
            # CSS in Chromium cannot ask on which page a link lands, so a first printing tells it.
            draft = PdfReader(io.BytesIO(_print(page)))
            numbers = {
                name.lstrip("/"): (draft.get_destination_page_number(place) or 0) + 1
                for name, place in draft.named_destinations.items()
            }
            page.evaluate(NUMBER_CONTENTS, numbers)
            return _print(page, final=True)
    except Error as error:
        raise BuildError(f"The browser could not print the book: {error.message}") from None
    finally:
        joined.unlink()


def _print(page: Page, *, final: bool = False) -> bytes:
    return page.pdf(prefer_css_page_size=True, print_background=True, outline=final, tagged=final)
