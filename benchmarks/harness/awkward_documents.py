"""Feeds of the shapes that make parsers take quadratic time, or many times the document's size in memory."""

from collections.abc import Callable

_LONG_LINK = f"https://www.publication.example/{'a' * 2000}/"
_JSON_START = '{"version": "https://jsonfeed.org/version/1.1", "items": [{"id": "1", "content_html": "'


def _rss(fields: str, fault: str = "") -> str:
    site = f"<title>Awkward{fault}</title><link>https://www.publication.example/</link>"
    return f"<rss><channel>{site}<item><guid>1</guid><link>{_LONG_LINK}</link>{fields}</item></channel></rss>"


def _html(html: str, fault: str = "") -> str:
    return _rss(f"<description><![CDATA[{html}]]></description>", fault)


def _filled(unit: str, size: int) -> str:
    return unit * (size // len(unit.encode()))


# For each shape, the size at which its memory is measured, and its one-entry feed of about a given size in bytes.
SHAPES: dict[str, tuple[int, Callable[[int], str]]] = {
    "text in a table": (4_000_000, lambda size: _html("<table>" + _filled("x<br>", size))),
    "misnested tags": (4_000_000, lambda size: _html(_filled("<sup><div>x</sup>", size))),
    "reopened formatting": (2_000_000, lambda size: _html(f'<p><b title="{"t" * 9000}">' + _filled("<p>x", size))),
    "relative images": (2_000_000, lambda size: _html(_filled('<img src="a">', size))),
    "XML comment": (16_000_000, lambda size: _rss(f"<description>x<!--{_filled('a ', size)}--></description>")),
    "HTML comment": (16_000_000, lambda size: _html(f"x<!--{_filled('a ', size)}-->")),
    "short words and an emoji": (32_000_000, lambda size: _html(f"<p>🐟{_filled('ab ', size)}</p>")),
    "references in broken XML": (
        16_000_000,
        lambda size: _rss(f"<description>{_filled('&#233;', size)}</description>", "&"),
    ),
    "empty elements": (3_900_000, lambda size: _rss(_filled("<a/>", size))),
    "long JSON string": (32_000_000, lambda size: f'{_JSON_START}🐟{_filled("ab ", size)}"}}]}}'),
}


def awkward_document(shape: str, size: int) -> bytes:
    return SHAPES[shape][1](size).encode()
