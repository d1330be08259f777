"""Rewrites what only a script or a frame would show, so that sanitising leaves a link or an image in its place."""

import html
import re

from source_monitor.formats import values
from source_monitor.formats.xml.references import References

_REST = r"""(?=[\s/>])(?P<rest>(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^>=]++|=)*+)>?"""
_WORTH_A_LOOK = ("<iframe", "<embed", "<object", "<noscript", "<lite-", "data-", "srcset", ":math")
_NAMES = "iframe|embed|object|param|lite-youtube|lite-vimeo|img|video|audio|source|/?noscript"
_MEDIA = re.compile(rf"<(?P<name>{_NAMES}){_REST}", re.IGNORECASE)
# HTML knows no prefixes, and journals write their formulas as <mml:math>.
_MATH_PREFIX = re.compile(r"(</?)(?:m|mml|math|mathml):(?=[a-z])")
_PLAYERS = {"lite-youtube": "https://www.youtube.com/watch?v=", "lite-vimeo": "https://vimeo.com/"}
_ATTRIBUTE = re.compile(r"""([^\s/=]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S*+)))?""")
_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-lazyload", "data-echo", "data-url")
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_PLACEHOLDER = re.compile(r"placeholder|lazy|blank|spacer|loading|transparent|pixel|1x1|\.gif$|\.svg$", re.IGNORECASE)
_INVISIBLE_SIZES = ("0", "1", "0px", "1px")
_resolved = References().resolved


def with_embeds_restored(markup: str) -> str:
    """Not a sanitiser: its result goes to one."""
    lowered = markup.lower()
    if not any(sign in lowered for sign in _WORTH_A_LOOK):
        return markup
    return _MEDIA.sub(_Restorer().rewritten, _MATH_PREFIX.sub(r"\1", markup) if ":math" in lowered else markup)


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
        if name == "img":
            return self._image(tag, given)
        if name in ("video", "audio", "source"):
            url = given.get("src") or given.get("data-src") or given.get("data-lazy-src")
            return _with_source(tag, url) if url and not given.get("src") else tag[0]
        if name == "param":
            given = {"src": given.get("value", "")} if given.get("name", "").lower() in ("movie", "src") else {}
        elif name in _PLAYERS and given.get("videoid"):
            given["src"] = _PLAYERS[name] + given["videoid"]
        return self._link(given) + tag[0]

    def _image(self, tag: re.Match[str], given: dict[str, str]) -> str:
        url = _real_source(given)
        if self._in_noscript and url == self._latest_url:
            return ""
        self._latest_url = url
        return tag[0] if url == given.get("src", "") else _with_source(tag, url)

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
        # A query may hold a token that changes, and in the text that would be an edit.
        label = given.get("title") or url.partition("?")[0]
        return f'<p><a href="{html.escape(url)}">{html.escape(label)}</a></p>'


def _with_source(tag: re.Match[str], url: str) -> str:
    # Of two attributes with one name, HTML takes the first.
    return f'<{tag["name"]} src="{html.escape(url)}"{tag["rest"]}>'


def _real_source(given: dict[str, str]) -> str:
    source = given.get("src", "")
    is_missing = not source or source.lower().startswith(("data:", "about:", "#"))
    says_it_is_lazy = "lazy" in given.get("class", "").lower() or "data-lazy-src" in given
    if not (is_missing or says_it_is_lazy or _PLACEHOLDER.search(source)):
        return source
    first_of_sets = (given[name].split(None, 1)[0].rstrip(",") for name in _SOURCE_SETS if given.get(name))
    # Each lazy loader has an attribute of its own.
    others = (url for name, url in given.items() if name.startswith("data-") and name.endswith("src"))
    candidates = (*(given.get(name, "") for name in _LAZY_SOURCES), *((*others, *first_of_sets) if is_missing else ()))
    return next((url for url in candidates if url and not url.lower().startswith("data:")), source)
