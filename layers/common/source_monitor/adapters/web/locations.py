"""URLs as they go on the wire, and as redirects name them."""

import string
from ipaddress import IPv6Address
from urllib.parse import quote, urljoin, urlsplit

from source_monitor.domain.urls import origin_of


def wire_url(url: str) -> str:
    """Returns the URL in ASCII, with no user, password or fragment. Raises ValueError unless it is a full HTTP URL."""
    parts, origin = urlsplit(url), origin_of(url)
    if "%" in origin.host:
        raise ValueError("an IPv6 zone names an interface of this machine")
    host = f"[{IPv6Address(origin.host)}]" if ":" in origin.host else origin.host
    port = f":{parts.port}" if parts.port else ""
    query = "?" + parts.query if "?" in url.partition("#")[0] else ""
    # Escapes that are already there stay as they are, since signed URLs depend on their spelling.
    target = quote((parts.path or "/") + query, safe=string.punctuation, errors="surrogateescape")
    return f"{origin.scheme}://{host}{port}{target}"


def redirect_target(url: str, location: str) -> str:
    """Resolves a Location header, and raises ValueError unless the result is an HTTP URL.

    Bytes outside ASCII are percent-encoded unchanged, whatever their charset.
    """
    return wire_url(urljoin(url, location.encode("latin-1").decode(errors="surrogateescape")))
