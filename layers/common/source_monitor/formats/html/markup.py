"""HTML from outside: made safe to show, or reduced to its text."""

import re
from collections.abc import Mapping
from functools import lru_cache
from html import escape, unescape

import nh3

from source_monitor.formats import values
from source_monitor.formats.html.nesting import flattened

_TAGS = (nh3.ALLOWED_TAGS | {"audio", "video", "source", "track", "picture", "section", "tfoot"}) - {"area", "map"}
_HIDDEN = {"script", "style", "template", "title", "iframe", "noembed", "noframes", "textarea", "select"}
_ATTRIBUTES = {
    **nh3.ALLOWED_ATTRIBUTES,
    "*": {"dir", "lang", "title"},
    "audio": {"src"},
    "video": {"src", "poster", "width", "height"},
    "source": {"src", "type"},
    "track": {"src", "kind", "srclang", "label"},
    "time": {"datetime"},
}
_URL_ATTRIBUTES = frozenset({"href", "src", "poster", "cite"})
_BLOCKS = {
    *("article", "blockquote", "br", "dd", "div", "dt", "figcaption", "h1", "h2", "h3", "h4", "h5", "h6"),
    *("hr", "li", "p", "pre", "section", "td", "th", "tr"),
}
_TEXT_CLEANER = nh3.Cleaner(tags=_BLOCKS, clean_content_tags=_HIDDEN, attributes={"*": set()}, link_rel=None)
_BARE_TAG = re.compile(r"<[^<>]*>")
# nh3 writes every tag in this one way, and escapes "<" in text.
_WRITTEN_TAG = re.compile(r'<([a-z0-9]+)((?: [a-z-]+="[^"]*")*)>')
_WRITTEN_ATTRIBUTE = re.compile(r' ([a-z-]+)="([^"]*)"')


def sanitised(html: str, base_url: str) -> str:
    """Returns the HTML with absolute URLs, and with nothing that can run script or restyle the page around it."""
    return values.printable(_cleaner(base_url).clean(flattened(values.printable(html)))).strip()


def plain_text(html: str) -> str:
    """Returns the text on one line, with a space where a block or a line ended."""
    blocks = _TEXT_CLEANER.clean(flattened(values.printable(html)))
    return " ".join(values.printable(unescape(_BARE_TAG.sub(" ", blocks))).split())


def image_urls(sanitised_html: str) -> list[str]:
    images = (tag[2] for tag in _WRITTEN_TAG.finditer(sanitised_html) if tag[1] == "img")
    sources = (unescape(dict(_WRITTEN_ATTRIBUTE.findall(attributes)).get("src", "")) for attributes in images)
    return list(dict.fromkeys(url for url in sources if url.lower().startswith(("http://", "https://"))))


def with_image_urls(sanitised_html: str, replacements: Mapping[str, str]) -> str:
    """`replacements` is keyed by what `image_urls` returns."""

    def attribute(found: re.Match[str]) -> str:
        new_url = replacements.get(unescape(found[2])) if found[1] == "src" else None
        return f' src="{escape(new_url)}"' if new_url else found[0]

    def tag(found: re.Match[str]) -> str:
        return _WRITTEN_ATTRIBUTE.sub(attribute, found[0]) if found[1] == "img" else found[0]

    return _WRITTEN_TAG.sub(tag, sanitised_html)


@lru_cache(maxsize=16)
def _cleaner(base_url: str) -> nh3.Cleaner:
    public_base = values.public_base(base_url)

    def checked(_tag: str, attribute: str, value: str) -> str | None:
        if attribute not in _URL_ATTRIBUTES:
            return value
        return values.absolute(value, public_base, values.LINK_SCHEMES if attribute == "href" else values.WEB_SCHEMES)

    return nh3.Cleaner(
        tags=_TAGS,
        clean_content_tags=_HIDDEN,
        attributes=_ATTRIBUTES,
        attribute_filter=checked,
        url_schemes=values.LINK_SCHEMES,
        set_tag_attribute_values={"audio": {"controls": ""}, "video": {"controls": ""}},
    )
