import pytest
from pypdf import PdfReader
from tiny_book import edit

PDF = "out-of-sample.pdf"
WORDS = r"""Plain words, $\frac{a}{b}$, and [the next chapter](02_second.ipynb).
#
# <a href="../_static/icon.svg">A file</a> and [a site](https://example.org/).
#
# ```{exercise}
# :label: colour
# Name a colour.
# ```
#
# ```{solution} colour
# :class: dropdown
# Vermilion.
# ```"""


def texts(path):
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


@pytest.mark.usefixtures("browser")
def test_the_pdf_is_the_whole_book_and_never_outlives_its_pages(book):
    edit(book.first, "Plain words.", WORDS)
    assert PDF in book.oos("build", "--pdf")
    contents, *pages = texts(book.site / PDF)
    assert contents == "Tiny First 2 Second 3"
    first, second = pages
    assert first.startswith("2 First") and second.startswith("3 Second")
    assert "Bitcoin totals 1,324." in first and "Vermilion." in first
    assert "frac" not in first  # MathJax has drawn it

    reader = PdfReader(book.site / PDF)
    assert [bookmark.title for bookmark in reader.outline] == ["Tiny", "First", "Second"]
    links = [link.get_object() for link in reader.pages[1]["/Annots"]]
    assert [link["/A"]["/URI"] for link in links if "/A" in link] == ["https://example.org/"]
    places = [reader.named_destinations[link["/Dest"]] for link in links if "/Dest" in link]
    assert [reader.get_destination_page_number(place) for place in places] == [2, 1]

    assert "Printing" not in book.oos("build", "--pdf")
    assert "PDF was out of date" in book.oos("build", "--no-solutions")
    assert not (book.site / PDF).exists()
    book.oos("build", "--no-solutions", "--pdf")
    assert "Name a colour." in texts(book.site / PDF)[1]
    assert "Vermilion" not in " ".join(texts(book.site / PDF))


def test_a_missing_browser_is_named_before_anything_runs(unbuilt, monkeypatch):
    monkeypatch.setenv("OOS_BROWSER", "no-such-browser")
    assert "OOS_BROWSER is 'no-such-browser'" in unbuilt.oos("build", "--pdf", expect=2)
    assert not (unbuilt.root / "_build").exists()
