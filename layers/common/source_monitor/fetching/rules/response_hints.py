"""How long a server asks us to stay away. Header names are lower case; the caller caps the results."""

import re
from collections.abc import Mapping
from datetime import UTC
from email.utils import parsedate_to_datetime

from source_monitor.domain.times import Instant

_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?")
_DIRECTIVE = re.compile(r'([\w-]+)(?:\s*=\s*("[^"]*"|[^\s,;]*))?')
# What RFC 9111 has a cache take for a number too large to hold.
_LONGEST_SECONDS = float(2**31)


def retry_after_seconds(headers: Mapping[str, str], now: Instant) -> float | None:
    value = headers.get("retry-after", "")
    seconds = _seconds(value)
    return _seconds_until(value, headers, now) if seconds is None else seconds


def cache_seconds(headers: Mapping[str, str], now: Instant) -> float | None:
    """How much longer the answer stays fresh."""
    # Reversed, so that the first of a repeated directive counts.
    directives = dict(reversed(_DIRECTIVE.findall(headers.get("cache-control", "").lower())))
    # With a value, no-cache is about the headers that it names and not about the body.
    if "no-store" in directives or directives.get("no-cache") == "":
        return None
    if "max-age" in directives:
        lifetime = _seconds(directives["max-age"].strip('"'))
    else:
        lifetime = _seconds_until(headers.get("expires", ""), headers, now)
    if lifetime is None:
        return None
    return max(lifetime - (_seconds(headers.get("age", "")) or 0), 0.0)


def _seconds(text: str) -> float | None:
    return min(float(text), _LONGEST_SECONDS) if _NUMBER.fullmatch(text.strip(" \t")) else None


def _seconds_until(date: str, headers: Mapping[str, str], now: Instant) -> float | None:
    """By the server's own clock if it tells the time, since that clock may be wrong."""
    until, sent = _instant(date), _instant(headers.get("date", ""))
    return None if until is None else max(until - (now if sent is None else sent), 0.0)


def _instant(text: str) -> Instant | None:
    try:
        moment = parsedate_to_datetime(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError, IndexError):
        return None
