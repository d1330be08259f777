"""Sorts the start of a page into what it says and what it loads, so that an article about a block page is not one."""

import re
from contextlib import suppress
from dataclasses import dataclass
from html.parser import HTMLParser

from source_monitor.domain.web import SNIFFED_BYTES, Response

_HTML_TAG = re.compile(r"<(?:!doctype\s+html|html|head|body|meta|script|form|div|h1|p)[\s>]")
_ENCLOSING = ("form", "script", "style", "svg", "title")


@dataclass(frozen=True)
class PageOutline:
    """All in lower case."""

    source: str
    is_html: bool
    title: str
    text: str
    # A line for each id, loaded address and inline script, which starts with the tag's name.
    machinery: str
    has_password_form: bool
    # The page has no title and no text, and does not go on past what was read.
    is_bare: bool


def outline_of(response: Response) -> PageOutline:
    start = response.read(SNIFFED_BYTES + 1)
    source = start[:SNIFFED_BYTES].decode("utf-8-sig", errors="replace").lower()
    reader = _Reader()
    with suppress(AssertionError):  # How html.parser refuses a broken `<![` section.
        # The parser drops an element that the cut leaves open.
        reader.feed(source + "</script></title>")
        reader.close()
    title, text = " ".join("".join(reader.title).split()), " ".join(" ".join(reader.text).split())
    is_json = source.lstrip().startswith(("{", "["))
    return PageOutline(
        source=source,
        is_html=not is_json and _HTML_TAG.search(source) is not None,
        title=title,
        text=text,
        machinery="\n".join(reader.machinery),
        has_password_form=reader.has_password_form,
        is_bare=len(start) <= SNIFFED_BYTES and not title and not text,
    )


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.title: list[str] = []
        self.text: list[str] = []
        self.machinery: list[str] = []
        self.has_password_form = False
        self._inside: set[str] = set()
        self._title_is_read = False
        self._script_is_prose = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value.strip() for name, value in attrs if value}
        if tag in _ENCLOSING:
            self._inside.add(tag)
        if tag == "input" and values.get("type") == "password" and "form" in self._inside:
            self.has_password_form = True
        self._script_is_prose = values.get("type") == "application/ld+json"
        names = ["id", "src", "action"]
        if values.get("rel") == "stylesheet":
            names.append("href")
        if values.get("http-equiv") == "refresh":
            names.append("content")
        self.machinery += [f"{tag} {values[name]}" for name in names if name in values]

    def handle_endtag(self, tag: str) -> None:
        self._inside.discard(tag)
        self._title_is_read |= tag == "title" and "svg" not in self._inside

    def handle_data(self, data: str) -> None:
        if "script" in self._inside:
            if not self._script_is_prose:
                self.machinery.append("script " + " ".join(data.split()))
        elif "title" in self._inside:
            if not self._title_is_read and "svg" not in self._inside:
                self.title.append(data)
        elif "style" not in self._inside:
            self.text.append(data)
