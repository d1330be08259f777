"""Flattens HTML that is nested so deeply that parsing it would take quadratic time."""

import re
from collections import Counter

MAX_DEPTH = 200
# A parser reopens each unclosed formatting tag in every later paragraph, so few may stay open.
_MAX_OPEN_FORMATTING = 12
_MAX_ATTRIBUTES = 200
# Fewer tags and characters than these are cheap in any shape.
_FEW_TAGS = 400
_FEW_CHARACTERS = 20_000

_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)|<(?P<raw>script|style|textarea|title|iframe|xmp)(?=[\s/>])[^>]*+>.*?(?:</(?P=raw)|\Z)"
    r"""|<(?P<closing>/?)(?P<name>[a-z][^\s/>]*+)(?P<rest>(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^>=]++|=)*+)>?""",
    re.IGNORECASE | re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""[^\s/=]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|\S*+))?""")
_FORMATTING = frozenset("a b big code em font i nobr s small strike strong tt u".split())  # noqa: SIM905
_FOREIGN = frozenset({"svg", "math"})
_SHAPES = frozenset({"circle", "ellipse", "line", "path", "polygon", "polyline", "rect", "stop", "use"})
# These elements are empty or end where the next one starts, so they never add depth.
_NEVER_DEEP = frozenset("br col hr img input li link meta p source tbody td th tr track wbr".split())  # noqa: SIM905


def flattened(html: str) -> str:
    """Drops start tags beyond the limits and keeps their text. Not a sanitiser: its result goes to one."""
    if len(html) < _FEW_CHARACTERS and html.count("<") < _FEW_TAGS:
        return html
    return _MARKUP.sub(_DepthLimiter().kept, html)


class _DepthLimiter:
    def __init__(self) -> None:
        self._open: list[str] = []
        self._foreign = False
        self._formatting: Counter[str] = Counter()

    def kept(self, markup: re.Match[str]) -> str:
        if not markup["name"]:
            return markup[0]
        name, rest = markup["name"].lower(), markup["rest"]
        if len(rest) > 2 * _MAX_ATTRIBUTES and _ATTRIBUTE.subn("", rest, _MAX_ATTRIBUTES)[1] == _MAX_ATTRIBUTES:
            return " "
        if markup["closing"]:
            self._close(name)
            return markup[0]
        is_empty = self._foreign and rest.endswith("/") and name in _SHAPES
        return markup[0] if is_empty or self._try_to_open(name) else " "

    def _try_to_open(self, name: str) -> bool:
        # Inside SVG and MathML, every element nests.
        self._foreign = name in _FOREIGN or (self._foreign and not _FOREIGN.isdisjoint(self._open))
        if name in _FORMATTING and not self._foreign:
            # A link ends the one before it.
            self._formatting[name] = 1 if name == "a" else self._formatting[name] + 1
            if name != "a" and self._formatting.total() > _MAX_OPEN_FORMATTING:
                self._formatting[name] -= 1
                return False
        elif self._foreign or name not in _NEVER_DEEP:
            if len(self._open) >= MAX_DEPTH:
                return False
            self._open.append(name)
        return True

    def _close(self, name: str) -> None:
        if self._open and self._open[-1] == name:
            self._open.pop()
        elif self._formatting[name]:
            self._formatting[name] -= 1
        elif name != "span" and name in self._open[-4:]:
            # A block's end also ends the few elements that were left open in it.
            while self._open.pop() != name:
                pass
