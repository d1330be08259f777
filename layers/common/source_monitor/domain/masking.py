"""What a source's secrets are, and how they are taken out of any text that is shown to someone.

They are its header values, its URL's password, and the values of query parameters such as `token`.
"""

import base64
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, Self
from urllib.parse import unquote, urlsplit

from source_monitor.domain.escapes import Span, spans_under_escapes, unescaped
from source_monitor.domain.urls import MASK, is_secret_parameter, secret_parameters

# Masking anything shorter would shred the text and hide nothing.
_SHORTEST_IN_A_RESPONSE = 4
# A shorter value may be an ordinary word, as in `?key=news`, which articles must keep.
_SHORTEST_IN_CONTENT = 8
# A preview or a snippet has this where its text was cut, which may be in the middle of a secret.
_CUT = "…"
_SHORTEST_AT_A_CUT = 4
# These hold a site's address, a media type or a language, all of which items have for their own reasons.
_PLAIN_HEADER = re.compile(r"accept(?:-.*)?|cache-control|content-type|host|origin|pragma|referer|sec-.*", re.I)
_PARAMETER_NAME = re.compile(r"[?&;]([\w.\[\]%-]{1,100}+)=")
_PARAMETER_VALUE = re.compile(r"""[^&#\s"<>]++""")
_PASSWORD = re.compile(r"""://[^\s/?#:"<>]*+:([^\s/?#"<>]+)@""")
# A refused address may have any character in its password, and may lack its scheme or the rest of its host.
_DOUBTFUL_PASSWORD = re.compile(
    r"""//[^\s/:\[]*+:(?P<to_last_at>.*)@|//[^\s/:\[]*+:(?P<cut_short>(?![0-9]*+(?:[/?#\s",;]|$))\S++)"""
    r"""|(?<![^\s,;"'<(=/])(?!mailto:|(?:feed|https?):)[\w.@%+-]++:(?!//)(?P<no_scheme>\S{1,2048})@""",
    re.IGNORECASE,
)


class SourceSecrets(NamedTuple):
    values: frozenset[str] = frozenset()
    # Those of the values that no article would hold by chance.
    distinctive: frozenset[str] = frozenset()

    @classmethod
    def of(cls, feed_url: str, headers: Mapping[str, str], *, with_query: bool = True) -> Self:
        parameters = secret_parameters(feed_url) if with_query else []
        private = [*_password_forms(feed_url), *(value for _, value in parameters)]
        plain: list[str] = []
        for name, value in headers.items():
            (plain if _PLAIN_HEADER.fullmatch(name) else private).extend(_parts_of_header(name, value))
        # With its name in front, even a short value is no ordinary word.
        named = _spellings((f"{name}={value}" for name, value in parameters), 0)
        return cls(
            _spellings([*private, *plain], _SHORTEST_IN_A_RESPONSE), _spellings(private, _SHORTEST_IN_CONTENT) | named
        )

    def joined(self, other: Self) -> Self:
        return type(self)(self.values | other.values, self.distinctive | other.distinctive)

    def mask_response(self, text: str) -> str:
        """For what a server answered to a failed request, and for messages that quote it."""
        return _mask_values(text, self.values)

    def mask_content(self, text: str) -> str:
        """For what a feed published, where ordinary words and other sites' links must stay whole."""
        return _mask_values(text, self.distinctive)


def mask_urls(text: str) -> str:
    """Masks the password and the secret parameters of every URL in a text, whichever source it belongs to."""
    return _with_masks(text, spans_under_escapes(text, _secrets_of_urls))


def mask_refused_text(text: str) -> str:
    """Masks whatever may be a password in an address or a line that was refused. In doubt, it masks too much."""
    return _with_masks(text, [found.span(found.lastgroup or 0) for found in _DOUBTFUL_PASSWORD.finditer(text)])


def _password_forms(feed_url: str) -> list[str]:
    url = urlsplit(feed_url)
    if not url.password or url.password == MASK:
        return []
    basic = f"{unquote(url.username or '')}:{unquote(url.password)}"
    return [url.password, base64.b64encode(basic.encode()).decode()]


def _parts_of_header(name: str, value: str) -> list[str]:
    """Besides the whole value, the token of "Bearer x" and each value of "a=x; b=y"."""
    if name.lower() == "user-agent":
        return [value]
    last_words = [part.strip().split(" ")[-1] for part in value.split(";")]
    return [value, *last_words, *(word.split("=", 1)[-1].strip('"') for word in last_words)]


def _spellings(values: Iterable[str], shortest: int) -> frozenset[str]:
    forms = (form for value in values for form in (value, unescaped(value)))
    return frozenset(_plus_as_space(form) for form in forms if len(form) >= shortest and MASK not in form)


def _plus_as_space(text: str) -> str:
    """A form writes a space as a plus, and a server reads a plus in a query as a space."""
    return text.replace("+", " ")


def _mask_values(text: str, values: frozenset[str]) -> str:
    def find(layer: str) -> Iterator[Span]:
        layer = _plus_as_space(layer)
        for value in values:
            end = 0
            while (start := layer.find(value, end)) >= 0:
                end = start + len(value)
                yield start, end
            yield from _pieces_at_cuts(layer, value)

    return _with_masks(text, spans_under_escapes(text, find)) if values else text


def _pieces_at_cuts(text: str, value: str) -> Iterator[Span]:
    """The start of a value that a cut text ends in, the end of one that it starts with, or its middle."""
    start, end = int(text.startswith(_CUT)), len(text) - text.endswith(_CUT)
    if start and end < len(text) and end - start >= _SHORTEST_AT_A_CUT and text[start:end] in value:
        yield start, end
    if end < len(text) and (size := _overlap(text[:end][-len(value) :], value)):
        yield end - size, end
    if start and (size := _overlap(value, text[start : start + len(value)])):
        yield start, start + size


def _overlap(first: str, second: str) -> int:
    """The length of the longest end of `first` that `second` starts with, or 0 if that is too short to tell much."""
    place = -1
    while (place := first.find(second[:_SHORTEST_AT_A_CUT], place + 1)) >= 0:
        if second.startswith(first[place:]):
            return len(first) - place if len(first) - place >= _SHORTEST_AT_A_CUT else 0
    return 0


def _secrets_of_urls(text: str) -> Iterator[Span]:
    yield from (found.span(1) for found in _PASSWORD.finditer(text))
    end = 0
    while name := _PARAMETER_NAME.search(text, end):
        end = name.end()
        if is_secret_parameter(unquote(name[1])) and (value := _PARAMETER_VALUE.match(text, end)):
            end = value.end()
            yield value.span()


def _with_masks(text: str, spans: list[Span]) -> str:
    pieces, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    return "".join([*pieces, text[position:]])
