"""Resolves character and entity references. Text that is not a known reference stays as written."""

import html
import re
from functools import lru_cache
from html.entities import html5

_REFERENCE = re.compile(r"&(#[0-9]{1,10}|#[xX][0-9a-fA-F]{1,10}|[A-Za-z_][\w.-]{0,40});")
# Some writers number the two halves of an emoji, as UTF-16 has them.
_SURROGATE_PAIR = re.compile(r"&#(5[56]\d{3}|xd[89ab][0-9a-f]{2});&#(5[67]\d{3}|xd[c-f][0-9a-f]{2});", re.IGNORECASE)
_UNCOMMON = re.compile(r"&(?!lt;|gt;|quot;|amp;)")
_DECLARATION = re.compile(r"""<!ENTITY\s+([\w.-]{1,40})\s+(?:"([^"]{0,500})"|'([^']{0,500})')\s*>""")
_MAX_ENTITY_LENGTH = 500
MAX_EXPANDED_CHARACTERS = 1_000_000
# Some feeds write every letter as a numeric reference, so the results are cached.
_character = lru_cache(maxsize=4096)(html.unescape)


class References:
    """Knows HTML's entities, and those that a document's prolog declares with a short literal value."""

    def __init__(self, prolog: str = "") -> None:
        self._declared: dict[str, str] = {}
        self._allowance = MAX_EXPANDED_CHARACTERS
        for name, double_quoted, single_quoted in _DECLARATION.findall(prolog):
            value = self.resolved(double_quoted or single_quoted)
            if len(value) <= _MAX_ENTITY_LENGTH and f"{name};" not in html5:
                self._declared.setdefault(name, value)

    def resolved(self, text: str) -> str:
        if "&" not in text:
            return text
        if _UNCOMMON.search(text):
            # The three commonest references are replaced in bulk, since a call for each would dominate the cost.
            text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", '"')
            return _REFERENCE.sub(self._resolve_reference, _SURROGATE_PAIR.sub(_join_surrogates, text))
        return text.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", '"').replace("&amp;", "&")

    def _resolve_reference(self, reference: re.Match[str]) -> str:
        name = reference[1]
        if name.startswith("#"):
            return _character(reference[0])
        if name in self._declared and self._allowance > 0:
            self._allowance -= len(self._declared[name])
            return self._declared[name]
        return html5.get(f"{name};", reference[0])


def _join_surrogates(halves: re.Match[str]) -> str:
    numbers = (int(half) if half.isdigit() else int(half[1:], 16) for half in halves.groups())
    return "".join(map(chr, numbers)).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
