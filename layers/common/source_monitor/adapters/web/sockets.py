"""Sockets that keep a deadline. An ordinary timeout restarts with each read, so a slow server could outlast it."""

import os
import socket
import ssl
import threading
from collections.abc import Iterable
from typing import Any

import certifi

from source_monitor.adapters.web.deadline import Deadline
from source_monitor.domain.causes import Cause
from source_monitor.domain.errors import FetchConnectionError


class TimedSocket(socket.socket):
    deadline: Deadline

    def recv_into(self, *args: Any, **kwargs: Any) -> int:
        self.settimeout(self.deadline.timeout())
        return super().recv_into(*args, **kwargs)

    def sendall(self, *args: Any) -> None:
        self.settimeout(self.deadline.timeout())
        super().sendall(*args)


class _TimedTlsSocket(ssl.SSLSocket):
    deadline: Deadline

    def read(self, *args: Any, **kwargs: Any) -> bytes:
        self.settimeout(self.deadline.timeout())
        return super().read(*args, **kwargs)

    def send(self, *args: Any, **kwargs: Any) -> int:
        self.settimeout(self.deadline.timeout())
        return super().send(*args, **kwargs)


class _TimedContext(ssl.SSLContext):
    sslsocket_class = _TimedTlsSocket

    def wrap_socket(self, sock: Any, *args: Any, **kwargs: Any) -> ssl.SSLSocket:
        sock.settimeout(sock.deadline.timeout())  # A handshake counts its timeout once, not for each read.
        wrapped = super().wrap_socket(sock, *args, **kwargs)
        assert isinstance(wrapped, _TimedTlsSocket)
        wrapped.deadline = sock.deadline
        return wrapped

    def set_alpn_protocols(self, alpn_protocols: Iterable[str]) -> None:
        """Ignores urllib3's call for each connection, since OpenSSL forbids changing a context that is in use."""


class SharedTls:
    """One TLS context, made on first use, since loading the trusted authorities costs more than several requests."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._context: ssl.SSLContext | None = None

    def context(self) -> ssl.SSLContext:
        with self._lock:
            self._context = self._context or _new_context()
            return self._context


def _new_context() -> ssl.SSLContext:
    context = _TimedContext(ssl.PROTOCOL_TLS_CLIENT)
    ssl.SSLContext.set_alpn_protocols(context, ["http/1.1"])
    try:
        context.load_verify_locations(os.environ.get("SSL_CERT_FILE") or certifi.where())
    except OSError:
        raise FetchConnectionError(Cause.TLS, "SSL_CERT_FILE does not name a readable file of certificates.") from None
    return context
