"""A small HTTP server, on 127.0.0.1 unless told otherwise, that hands each whole request to one function."""

import contextlib
import errno
import ipaddress
import re
import socket
import socketserver
import threading
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler
from typing import Any

from source_monitor_cli.local.errors import LocalModeError
from source_monitor_cli.local.http_api import MAX_PAYLOAD_BYTES, TOO_LARGE, Reply, problem

Responder = Callable[[str, str, list[tuple[str, str]], bytes], Reply]
LOOPBACK = "127.0.0.1"
_LINGER_SECONDS = 2


class _RefusedError(Exception):
    def __init__(self, reply: Reply) -> None:
        self.reply = reply


class _Handler(BaseHTTPRequestHandler):
    server: "LoopbackServer"
    protocol_version = "HTTP/1.1"
    default_request_version = "HTTP/1.0"
    disable_nagle_algorithm = True
    timeout = 120

    def handle(self) -> None:
        # A client that hangs up is nothing to report.
        with contextlib.suppress(OSError):
            super().handle()

    def _serve(self) -> None:
        try:
            body = self._read_body()
        except _RefusedError as refusal:
            self._refuse(refusal.reply)
        else:
            self._send(self.server.respond(self.command, self.path, self.headers.items(), body))

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = _serve  # noqa: N815

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        status = {501: 405, 505: 400}.get(code, code)
        self._refuse(problem(status, "method_not_allowed" if status == 405 else "bad_request", message or "Too long."))

    def log_message(self, format: str, *args: Any) -> None:
        """The console shows fetches, not requests."""

    def _read_body(self) -> bytes:
        limit = self.server.max_body_bytes
        if self.headers.get("Transfer-Encoding", "").lower() != "chunked":
            return self._read_sized(self.headers.get("Content-Length", "0"), 10, limit)
        body = bytearray()
        while chunk := self._read_sized(self._read_line().partition(";")[0], 16, limit - len(body)):
            body += chunk
            self._read_line()
        while self._read_line():
            pass
        return bytes(body)

    def _read_line(self) -> str:
        return self.rfile.readline(1024).decode("latin-1").strip()

    def _read_sized(self, length: str, base: int, limit: int) -> bytes:
        if not re.fullmatch(r"[0-9]{1,20}" if base == 10 else r"[0-9a-fA-F]{1,20}", length.strip()):
            raise _RefusedError(problem(400, "bad_request", "The length of the body is not a number."))
        if (size := int(length, base)) > limit:
            raise _RefusedError(TOO_LARGE)
        if len(content := self.rfile.read(size)) < size:
            raise _RefusedError(problem(400, "bad_request", "The body is shorter than its stated length."))
        return content

    def _refuse(self, reply: Reply) -> None:
        self._send(Reply(reply.status, [*reply.headers, ("Connection", "close")], reply.body))
        # Closing on a client that is still sending would reset the connection before it reads the refusal.
        self.connection.shutdown(socket.SHUT_WR)
        self.connection.settimeout(_LINGER_SECONDS)
        while self.connection.recv(1 << 20):
            pass

    def _send(self, reply: Reply) -> None:
        self.send_response_only(reply.status)
        self.send_header("Date", self.date_time_string())
        for name, value in reply.headers:
            if name.lower() != "content-length":
                self.send_header(name, value.encode().decode("latin-1"))
        has_body = reply.status not in (204, 304)
        if has_body:
            self.send_header("Content-Length", str(len(reply.body)))
        self.end_headers()
        if has_body and self.command != "HEAD":
            self.wfile.write(reply.body)


class LoopbackServer(socketserver.ThreadingTCPServer):
    """Holds its port from the start, and answers while `serving` is open. Port 0 picks a free one."""

    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 256
    respond: Responder

    def __init__(self, port: int, host: str = LOOPBACK, max_body_bytes: int = MAX_PAYLOAD_BYTES) -> None:
        self.max_body_bytes = max_body_bytes
        self.address_family, address = _resolve(host, port)
        try:
            super().__init__(address, _Handler)
        except OSError as error:
            is_the_port = error.errno in (errno.EADDRINUSE, errno.EACCES)
            place, flag = (f"port {port}", "--port") if is_the_port else (host, "--host")
            raise LocalModeError(f"Cannot listen on {place}: {error.strerror}. Choose another with {flag}.") from error
        bound = ipaddress.ip_address(str(self.server_address[0]))
        self.is_exposed = not bound.is_loopback
        self.url = f"http://{_reachable_host(bound)}:{self.server_address[1]}"

    @contextlib.contextmanager
    def serving(self, respond: Responder) -> Iterator[None]:
        self.respond = respond
        threading.Thread(target=self.serve_forever, args=(0.1,), name="server", daemon=True).start()
        try:
            yield
        finally:
            self.shutdown()


def _resolve(host: str, port: int) -> tuple[socket.AddressFamily, Any]:
    try:
        found = socket.getaddrinfo(host.strip("[] "), port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise LocalModeError(
            f"--host takes an address of this machine with no port, such as 0.0.0.0, and {host!r} is none."
        ) from error
    # IPv4 is preferred, so that localhost means 127.0.0.1.
    family, *_, address = min(found, key=lambda each: each[0] != socket.AF_INET)
    return family, address


def _reachable_host(bound: ipaddress.IPv4Address | ipaddress.IPv6Address) -> str:
    """The address that stands for all of a machine's addresses is not one to connect to."""
    if bound.version == 4:
        return LOOPBACK if bound.is_unspecified else str(bound)
    return "[::1]" if bound.is_unspecified else f"[{bound}]"
