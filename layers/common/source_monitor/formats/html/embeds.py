"""Rewrites what only a script or a frame would show, so that sanitising leaves a link or an image in its place."""

import html
import re

from source_monitor.formats import values
from source_monitor.formats.xml.references import References

_REST = r"""(?=[\s/>])(?P<rest>(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^>=]++|=)*+)>?"""
_WORTH_A_LOOK = ("<iframe", "<embed", "<object", "<noscript", "data-", "srcset")
_MEDIA = re.compile(rf"<(?P<name>iframe|embed|object|img|/?noscript){_REST}", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""([^\s/=]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S*+)))?""")
_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-lazyload", "data-echo", "data-url")
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_PLACEHOLDER = re.compile(r"placeholder|lazy|blank|spacer|loading|transparent|pixel|1x1|\.gif$|\.svg$", re.IGNORECASE)
_INVISIBLE_SIZES = ("0", "1", "0px", "1px")
_resolved = References().resolved


def with_embeds_restored(markup: str) -> str:
    """Not a sanitiser: its result goes to one."""
    lowered = markup.lower()
    return _MEDIA.sub(_Restorer().rewritten, markup) if any(sign in lowered for sign in _WORTH_A_LOOK) else markup


class _Restorer:
    def __init__(self) -> None:
        self._latest_url = ""
        self._in_noscript = False

    def rewritten(self, tag: re.Match[str]) -> str:
        name = tag["name"].lower()
        if name.endswith("noscript"):
            # Nothing here runs scripts, so its content is what a reader should get.
            self._in_noscript = name == "noscript"
            return ""
        pairs = reversed(_ATTRIBUTE.findall(tag["rest"]))
        given = {key.lower(): _resolved("".join(value)).strip() for key, *value in pairs}
        return self._image(tag, given) if name == "img" else self._link(given) + tag[0]

    def _image(self, tag: re.Match[str], given: dict[str, str]) -> str:
        url = _real_source(given)
        if self._in_noscript and url == self._latest_url:
            return ""
        self._latest_url = url
        # Of two attributes with one name, HTML takes the first.
        return tag[0] if url == given.get("src", "") else f'<img src="{html.escape(url)}"{tag["rest"]}>'

    def _link(self, given: dict[str, str]) -> str:
        candidates = (given.get(name, "") for name in ("src", "data", *_LAZY_SOURCES))
        url = next(
            (each for each in candidates if values.absolute(each, "https://base.invalid/", values.WEB_SCHEMES)), ""
        )
        is_tracker = given.get("width") in _INVISIBLE_SIZES or given.get("height") in _INVISIBLE_SIZES
        # An object repeats its address in the embed inside it.
        if not url or is_tracker or url == self._latest_url:
            return ""
        self._latest_url = url
        return f'<p><a href="{html.escape(url)}">{html.escape(given.get("title") or url)}</a></p>'


def _real_source(given: dict[str, str]) -> str:
    source = given.get("src", "")
    is_missing = not source or source.lower().startswith(("data:", "about:", "#"))
    if not is_missing and not _PLACEHOLDER.search(source):
        return source
    first_of_sets = (given.get(name, "").partition(" ")[0].rstrip(",") for name in _SOURCE_SETS if is_missing)
    candidates = (*(given.get(name, "") for name in _LAZY_SOURCES), *first_of_sets)
    return next((url for url in candidates if url and not url.lower().startswith("data:")), source)
