"""HTML from outside: made safe to show, or reduced to its text."""

import re
from collections.abc import Callable, Iterator, Mapping
from html import escape, unescape
from itertools import chain, pairwise

import nh3

from source_monitor.formats import values
from source_monitor.formats.html.embeds import with_embeds_restored
from source_monitor.formats.html.nesting import cheap_pieces
from source_monitor.formats.html.stitching import Stitcher
from source_monitor.formats.long_text import CUT_MARK, TextAllowance, joined

# MathML Core, without the elements inside which a browser goes back to HTML or loads something.
_MATH = {
    *("math", "menclose", "merror", "mfenced", "mfrac", "mi", "mmultiscripts", "mn", "mo", "mover", "mpadded"),
    *("mphantom", "mprescripts", "mroot", "mrow", "ms", "mspace", "msqrt", "mstyle", "msub", "msubsup", "msup"),
    *("mtable", "mtd", "mtext", "mtr", "munder", "munderover", "none", "semantics"),
}
_MEDIA = {"audio", "video", "source", "track", "picture"}
KEPT_TAGS = (nh3.ALLOWED_TAGS | _MEDIA | _MATH | {"section", "tfoot"}) - {"area", "map"}
_HIDDEN = {
    *("script", "style", "template", "title", "iframe", "noembed", "noframes", "textarea", "select"),
    *("annotation", "annotation-xml"),
}
_ATTRIBUTES = {
    **nh3.ALLOWED_ATTRIBUTES,
    "*": {"dir", "lang", "title"},
    "audio": {"src"},
    "video": {"src", "poster", "width", "height"},
    "source": {"src", "type"},
    "track": {"src", "kind", "srclang", "label"},
    "time": {"datetime"},
    "math": {"display"},
    "mi": {"mathvariant"},
}
_CLEANER = nh3.Cleaner(
    tags=KEPT_TAGS,
    clean_content_tags=_HIDDEN,
    attributes=_ATTRIBUTES,
    url_schemes=values.LINK_SCHEMES,
    set_tag_attribute_values={"audio": {"controls": ""}, "video": {"controls": ""}},
)
_URL_ATTRIBUTES = ("href", "src", "poster", "cite")
# Any address but a plain web URL.
_DOUBTFUL_URL = re.compile(
    rf"""[ :](?:{"|".join(_URL_ATTRIBUTES)})="(?!https?://[A-Za-z0-9.-]++(?:/[!#-~]{{0,2000}}+)?")"""
)
_BLOCKS = {
    *("article", "blockquote", "br", "dd", "div", "dt", "figcaption", "h1", "h2", "h3", "h4", "h5", "h6"),
    *("hr", "li", "p", "pre", "section", "td", "th", "tr"),
}
# Math's tags are kept since nh3 would drop their text with them, and a table's since its cells are none without it.
_TEXT_TAGS = _BLOCKS | _MATH | {"table", "thead", "tbody", "tfoot", "wbr"}
_TEXT_CLEANER = nh3.Cleaner(
    tags=_TEXT_TAGS, clean_content_tags=_HIDDEN, attributes={"*": set(), "wbr": {"title"}}, link_rel=None
)
_BLOCK_TAG = re.compile(rf"</?(?:{'|'.join(sorted(_BLOCKS))})>")
_OTHER_TAG = re.compile(r'<(?:[^>"]++|"[^"]*+")*+>')
_SPACES = re.compile(r"\s{2,}+|[^\S ]")
# In "0<x<1" a parser would see a tag, and lose all up to the next ">".
_LESS_THAN = re.compile(r"""<(?=[a-zA-Z][^<>"'=]*+<)""")
# Absolute addresses and repaired nesting can make HTML thousands of times longer. Past this, only its text is kept.
_GROWTH = 4
_GROWTH_CHARACTERS = 256 * 1024
# nh3 writes every tag in this one way, and escapes "<" in text.
_WRITTEN_TAG = re.compile(r'<([a-z0-9]+)((?: [a-z-]+="[^"]*")*)>')
_TAG_WITH_ATTRIBUTES = re.compile(r'<[a-z0-9]++ (?:[^>"]++|"[^"]*+")*+>')
# In MathML a name can have a prefix, as "xml:lang" does.
_WRITTEN_ATTRIBUTE = re.compile(r' ([a-z:-]+)="([^"]*)"')


def sanitised(html: str, base_url: str) -> str:
    """Returns the HTML with absolute URLs, and with nothing that can run script or restyle the page around it."""

    def clean(piece: str) -> str:
        return _with_urls_checked(_CLEANER.clean(with_embeds_restored(piece)), base_url)

    return "".join(_cleaned_pieces(html, clean)).strip()


def plain_text(html: str) -> str:
    """Returns the text on one line, with a space where a block or a line ended."""
    return joined(_text_pieces(html)).strip()


def _text_pieces(html: str) -> Iterator[str]:
    after_space = True
    for piece in _cleaned_pieces(html, _TEXT_CLEANER.clean):
        text = _SPACES.sub(" ", values.printable(unescape(_OTHER_TAG.sub("", _BLOCK_TAG.sub(" ", piece)))))
        if text := text.removeprefix(" ") if after_space else text:
            after_space = text.endswith(" ")
            yield text


def _cleaned_pieces(html: str, clean: Callable[[str], str]) -> Iterator[str]:
    stitcher, allowance = Stitcher(), TextAllowance()
    room = _GROWTH * len(html) + _GROWTH_CHARACTERS
    pieces = (_LESS_THAN.sub("&lt;", piece) for piece in cheap_pieces(values.printable(html)))
    for piece, following in pairwise(chain(pieces, [None])):
        assert piece is not None
        result, next_stitcher = stitcher.cleaned(piece, clean, is_last=following is None)
        if len(result) > room and clean != _TEXT_CLEANER.clean:
            clean = _TEXT_CLEANER.clean
            result, next_stitcher = stitcher.cleaned(piece, clean, is_last=following is None)
        room, result = room - len(result), values.printable(result)
        if not allowance.takes(result):
            yield stitcher.end_tags + CUT_MARK
            return
        yield result
        stitcher = next_stitcher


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


def _with_urls_checked(cleaned: str, base_url: str) -> str:
    """Makes each address absolute, or drops it if its scheme is not allowed there.

    nh3 could call us for each attribute, but each call would have to win the interpreter's lock from the other threads.
    """

    def attribute(found: re.Match[str]) -> str:
        name = found[1]
        if name.rpartition(":")[2] not in _URL_ATTRIBUTES:
            return found[0]
        schemes = values.LINK_SCHEMES if name == "href" else values.WEB_SCHEMES
        url = values.absolute(unescape(found[2]), values.public_base(base_url), schemes)
        return f' {name}="{_in_attribute(url)}"' if url else ""

    def tag(found: re.Match[str]) -> str:
        return _WRITTEN_ATTRIBUTE.sub(attribute, found[0]) if _DOUBTFUL_URL.search(found[0]) else found[0]

    return _TAG_WITH_ATTRIBUTES.sub(tag, cleaned)


def _in_attribute(text: str) -> str:
    """Escapes as nh3 does, which leaves an apostrophe alone."""
    return escape(text, quote=False).replace('"', "&quot;").replace("\xa0", "&nbsp;")
