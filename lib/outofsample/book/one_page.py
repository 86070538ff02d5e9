"""Join a site's pages into one, in reading order, with links that stay inside it."""

import posixpath
from collections.abc import Container, Iterator
from pathlib import Path
from urllib.parse import urlsplit

from bs4 import BeautifulSoup, Tag

FRONT_PAGE = "index.html"
SKELETON = """<!DOCTYPE html><html lang="en" data-theme="light"><head><meta charset="utf-8"></head>
<body><div class="bd-content bd-article-container"><div class="bd-article"></div></div></body>"""
#: Styles and MathJax. The other scripts would fold the solutions away.
HEAD = 'link[rel=stylesheet], script[src*="tex-svg"], script:-soup-contains("window.MathJax")'


def one_page(site: Path) -> str:
    """Return the whole book as a page that belongs beside the site's front page."""
    pages = dict(_in_order(site))
    book = BeautifulSoup(SKELETON, "html.parser")
    head, body = book.select("head, .bd-article")
    needed: dict[str, Tag] = {}
    for name, page in pages.items():
        parts = page.select(f"head :is({HEAD}), article.bd-article, nav.bd-docs-nav")
        for part in parts:
            _relocate(part, name, pages)
        needed |= {str(part): part for part in parts if part.name in ("link", "script")}
        (article,) = page.select("article.bd-article")
        article.attrs = {"id": _anchor(name, "")}
        body.append(article)
    heading, *subtitle = body.select("article:first-child :is(h1, .lede)")
    title = book.new_tag("title", string=heading.contents[0].text)
    print_style = book.new_tag("link", rel="stylesheet", href="_static/print.css")
    head.extend([title, *needed.values(), print_style])
    (contents,) = pages[FRONT_PAGE].select("nav.bd-docs-nav")
    contents.attrs = {"id": "contents"}
    [heading, *subtitle][-1].insert_after(contents)
    return str(book)


def _in_order(site: Path) -> Iterator[tuple[str, BeautifulSoup]]:
    name = FRONT_PAGE
    while True:
        page = BeautifulSoup((site / name).read_bytes(), "html.parser", from_encoding="utf-8")
        yield name, page
        if not (following := page.select_one("link[rel=next]")):
            return
        name = _from_root(name, str(following["href"]))


def _relocate(part: Tag, name: str, pages: Container[str]) -> None:
    """Make the ids and addresses in a part of the page `name` hold in the joined page."""
    for tag in (part, *part.find_all()):
        if tag.has_attr("id"):
            tag["id"] = _anchor(name, str(tag["id"]))
        for attribute in tag.attrs.keys() & {"href", "src"}:
            address = urlsplit(str(tag[attribute]))
            if address.scheme or address.netloc:
                continue
            target = _from_root(name, address.path) if address.path else name
            if tag.name != "a":
                tag[attribute] = target
            elif target in pages:
                tag[attribute] = f"#{_anchor(target, address.fragment)}"
            else:
                del tag[attribute]  # it would point into this machine's folders


def _from_root(name: str, relative: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(name), relative))


def _anchor(name: str, fragment: str) -> str:
    return f"{name.removesuffix('.html')}--{fragment}".replace("/", "-")
