"""What a failed fetch keeps of the response. A server may echo our credentials, so they are masked."""

import base64
from dataclasses import replace
from urllib.parse import quote, unquote, urlsplit

from source_monitor.domain.errors import Failure
from source_monitor.domain.logs import Evidence
from source_monitor.domain.source import SourceConfig
from source_monitor.domain.source_rules import MAX_HEADER_BYTES
from source_monitor.domain.text import clip
from source_monitor.domain.urls import MASK
from source_monitor.domain.web import Response

_BODY_BYTES = 1024
_HEADERS_KEPT = 30
_HEADER_BYTES = 200
# Masking anything shorter would shred the text and hide nothing.
_SHORTEST_SECRET = 4


def evidence_of(response: Response, config: SourceConfig) -> Evidence:
    secrets = _secrets(config)
    headers = {
        clip(name, _HEADER_BYTES): MASK if name == "set-cookie" else clip(_masked(value, secrets), _HEADER_BYTES)
        for name, value in list(response.headers.items())[:_HEADERS_KEPT]
    }
    # Read well past the cut, so that it cannot leave the first half of a secret.
    body = response.read(_BODY_BYTES + 4 * MAX_HEADER_BYTES).decode(errors="replace")
    return Evidence(headers, clip(_masked(body, secrets), _BODY_BYTES))


def without_credentials(failure: Failure, config: SourceConfig) -> Failure:
    return replace(failure, message=_masked(failure.message, _secrets(config)))


def _secrets(config: SourceConfig) -> list[str]:
    values = list(config.custom_headers.values())
    # The token of "Bearer x", and each value of "a=x; b=y".
    values += [part.split(" ")[-1].split("=", 1)[-1] for value in values for part in value.split(";")]
    url = urlsplit(config.feed_url)
    if url.password:
        basic = base64.b64encode(f"{unquote(url.username or '')}:{unquote(url.password)}".encode()).decode()
        values += [url.password, unquote(url.password), basic]
    spellings = {spelling for value in values for spelling in (value, quote(value, safe=""))}
    return sorted((each for each in spellings if len(each) >= _SHORTEST_SECRET), key=len, reverse=True)


def _masked(text: str, secrets: list[str]) -> str:
    for secret in secrets:
        text = text.replace(secret, MASK)
    return text
