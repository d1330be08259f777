"""Turns the HTTP libraries' errors into FetchErrors. Their own messages are dropped, as they quote URLs and headers."""

import http.client
import re
import ssl
from collections.abc import Iterator

import urllib3.exceptions

from source_monitor.adapters.web.deadline import Deadline
from source_monitor.domain.causes import Cause
from source_monitor.domain.errors import (
    ConfigurationFaultError,
    FetchConnectionError,
    FetchError,
    UnexpectedResponseError,
)

# Every error of requests is an OSError.
EXCHANGE_ERRORS = (OSError, ValueError, http.client.HTTPException, urllib3.exceptions.HTTPError)

# The keys are OpenSSL's X509_V_ERR codes.
_CERTIFICATE_FAULTS = {
    9: "is not valid yet",
    10: "has expired",
    18: "is self-signed",
    19: "comes from a self-signed authority that is not trusted",
    20: "comes from an unknown authority, or lacks its intermediate certificate",
    62: "is for a different host name",
    64: "is for a different host name",
}
_TUNNEL_REFUSAL = re.compile(r"Tunnel connection failed: (\d{3})")


def fault_of(error: BaseException, host: str, deadline: Deadline) -> FetchError:
    if not deadline.seconds_left:
        return deadline.missed()
    *wrappers, root = _unwrap(error)
    if tunnel := _TUNNEL_REFUSAL.match(str(root)):
        return proxy_refusal(int(tunnel[1]), host)
    if isinstance(root, ssl.SSLError):
        if any(isinstance(wrapper, urllib3.exceptions.ProxyError) for wrapper in wrappers):
            return FetchConnectionError(Cause.PROXY, _tls_fault(root, "the proxy"))
        return FetchConnectionError(Cause.TLS, _tls_fault(root, host))
    if isinstance(root, OSError):
        return FetchConnectionError(Cause.RESET, f"{host} closed the connection without an answer.")
    if isinstance(root, http.client.LineTooLong):
        return UnexpectedResponseError(Cause.BAD_RESPONSE, f"The headers from {host} are too long to be read.")
    return UnexpectedResponseError(Cause.BAD_RESPONSE, f"The answer from {host} is not valid HTTP.")


def proxy_refusal(status: int, host: str) -> FetchError:
    if status == http.HTTPStatus.PROXY_AUTHENTICATION_REQUIRED:
        return ConfigurationFaultError(Cause.PROXY, "The proxy needs credentials, or refused those given (HTTP 407).")
    return FetchConnectionError(Cause.PROXY, f"The proxy did not connect to {host} (HTTP {status}).")


def _unwrap(error: BaseException) -> Iterator[BaseException]:
    """Yields the error and those it wraps, which requests and urllib3 keep as an argument or as `reason`."""
    yield error
    for inner in (*error.args, getattr(error, "reason", None)):
        if isinstance(inner, BaseException):
            yield from _unwrap(inner)
            return


def _tls_fault(error: ssl.SSLError, party: str) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"The TLS certificate of {party} {_CERTIFICATE_FAULTS.get(error.verify_code, 'could not be verified')}."
    if isinstance(error, ssl.SSLEOFError):
        return f"The TLS handshake with {party} was cut off."
    return f"The TLS handshake with {party} failed: it offers no current version or cipher, or no TLS on this port."
