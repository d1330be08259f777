"""One exchange through requests, on a socket that is already open.

It uses an adapter with no session, because a session reads .netrc and proxy variables and inflates redirects' bodies.
"""

import http.client
import logging
import re
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import IO, Any

from requests import PreparedRequest
from requests.adapters import HTTPAdapter
from urllib3 import HTTPConnectionPool, HTTPResponse, HTTPSConnectionPool
from urllib3.connection import HTTPConnection, HTTPSConnection

from source_monitor.adapters.web.headers import basic_credentials
from source_monitor.adapters.web.sockets import SharedTls, TimedSocket

# urllib3's warnings and debug lines quote whole URLs, whose queries may hold tokens.
logging.getLogger("urllib3").setLevel(logging.ERROR)

# Browsers have this limit too. http.client alone would accept 6 MB, and any number of interim answers.
_MAX_HEAD_BYTES = 256 * 1024
_INTERIM_STATUS = re.compile(rb"HTTP/\S+ 10[2-9]\b")
_HEADER_LINE = re.compile(rb"[!-9;-~]+:|[ \t]|\r?\n")


@contextmanager
def exchange(request: PreparedRequest, sock: TimedSocket, tls: SharedTls, proxy: str | None) -> Iterator[HTTPResponse]:
    """Yields the response with its body unread, and closes the connection afterwards."""
    with sock, closing(_Adapter(sock, tls)) as adapter:
        proxies = {"all": proxy} if proxy else {}
        with closing(adapter.send(request, stream=True, timeout=sock.deadline.timeout(), proxies=proxies)) as answer:
            yield answer.raw


class _HeadFilter:
    """Filters a response's status line and headers, to work around three faults of http.client.

    http.client takes 103 Early Hints for the answer, drops the headers after a malformed one, and accepts a cut head.
    """

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._at_status = True
        self._size = 0
        self.close = stream.close

    def readline(self, limit: int) -> bytes:
        line = self._next_line(limit)
        if self._at_status:
            self._at_status = False
            return b"HTTP/1.1 100 Continue\r\n" if _INTERIM_STATUS.match(line) else line
        while line.endswith(b"\n") and not _HEADER_LINE.match(line):
            line = self._next_line(limit)
        if not line:
            raise ConnectionResetError
        self._at_status = line in (b"\r\n", b"\n")
        return line

    def _next_line(self, limit: int) -> bytes:
        line = self._stream.readline(limit)
        self._size += len(line)
        if self._size > _MAX_HEAD_BYTES:
            raise http.client.LineTooLong("head")
        return line


class _FilteredResponse(http.client.HTTPResponse):
    def begin(self) -> None:
        stream, self.fp = self.fp, _HeadFilter(self.fp)  # type: ignore[assignment]
        try:
            super().begin()
        finally:
            self.fp = self.fp and stream


class _Connection(HTTPConnection):
    response_class = _FilteredResponse

    def __init__(self, *args: Any, opened: socket.socket, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._opened = opened

    def _new_conn(self) -> socket.socket:
        return self._opened


class _TlsConnection(_Connection, HTTPSConnection):
    pass


class _Adapter(HTTPAdapter):
    def __init__(self, sock: socket.socket, tls: SharedTls) -> None:
        super().__init__(pool_connections=1, pool_maxsize=1)
        self._sock = sock
        self._tls = tls
        self._pool: HTTPConnectionPool | None = None

    def get_connection_with_tls_context(self, *args: Any, **kwargs: Any) -> HTTPConnectionPool:
        pool = self._pool = super().get_connection_with_tls_context(*args, **kwargs)
        pool.conn_kw["opened"] = self._sock
        pool.ConnectionCls = _Connection
        if isinstance(pool, HTTPSConnectionPool):
            pool.conn_kw["ssl_context"] = self._tls.context()
            pool.ConnectionCls = _TlsConnection
        return pool

    def proxy_manager_for(self, proxy: str, **proxy_kwargs: Any) -> Any:
        context = self._tls.context() if proxy.startswith("https:") else None
        return super().proxy_manager_for(proxy, proxy_ssl_context=context, **proxy_kwargs)

    def proxy_headers(self, proxy: str) -> dict[str, str]:
        # The inherited method drops a token with no password, and fails on a password outside Latin-1.
        return basic_credentials("Proxy-Authorization", proxy)

    def cert_verify(self, *args: Any, **kwargs: Any) -> None:
        """The shared context verifies. The inherited method would have the bundle loaded for each connection."""

    def close(self) -> None:
        super().close()
        if self._pool:
            self._pool.close()
