"""Resolves a host and connects to the very address that was checked, so DNS cannot swap in a private one."""

import socket
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from ipaddress import ip_address

from source_monitor.adapters.web.addresses import is_public
from source_monitor.adapters.web.deadline import Deadline
from source_monitor.adapters.web.sockets import TimedSocket
from source_monitor.domain.causes import Cause
from source_monitor.domain.errors import FetchConnectionError, FetchError, FetchTimeoutError
from source_monitor.domain.settings import Settings, variable_name
from source_monitor.domain.urls import Origin


class Dialer:
    def __init__(self, settings: Settings, deadline: Deadline) -> None:
        self._settings = settings
        self._deadline = deadline

    def open(self, target: Origin) -> TimedSocket:
        addresses = self._resolve(target.host)
        allowed = [address for address in addresses if self._settings.allow_private_networks or is_public(address)]
        if not allowed:
            raise _private_address_error(target.host)
        return self._connect(target, allowed)

    def open_proxy(self, proxy: Origin, target: Origin) -> TimedSocket:
        """Connects to the proxy, which may be private because the operator chose it.

        The proxy may pick any of the target's addresses, so all of those must be public.
        """
        if not self._settings.allow_private_networks and not all(map(is_public, self._resolve(target.host))):
            raise _private_address_error(target.host)
        try:
            return self._connect(proxy, self._resolve(proxy.host))
        except FetchError as error:
            raise FetchConnectionError(Cause.PROXY, f"The proxy could not be reached ({error.cause}).") from None

    def _resolve(self, host: str) -> list[str]:
        with suppress(ValueError):
            return [str(ip_address(host))]
        # A look-up cannot be interrupted, so it gets a thread, which ends when the resolver answers or gives up.
        found: Future[list[str]] = Future()
        threading.Thread(target=_look_up, args=(host, found), name="dns", daemon=True).start()
        try:
            addresses = found.result(self._deadline.seconds_left)
        except TimeoutError:
            message = f"The look-up of {host} got no answer within {self._deadline.limit}."
            raise FetchTimeoutError(Cause.DNS, message) from None
        if not addresses:
            raise FetchConnectionError(Cause.DNS, f"No address was found for the host name {host}.")
        # IPv4 addresses are tried first, since Lambda has no route for IPv6.
        return sorted(dict.fromkeys(addresses), key=lambda address: ":" in address)

    def _connect(self, origin: Origin, addresses: list[str]) -> TimedSocket:
        end = time.monotonic() + min(self._settings.connect_timeout_seconds, self._deadline.seconds_left)
        errors: list[OSError] = []
        for address, following in zip(addresses, [*addresses[1:], None], strict=True):
            seconds = end - time.monotonic()
            if seconds <= 0:
                break
            try:
                # A silent address may take only half of the time, so that the next has its turn.
                return self._connect_to_address(address, origin.port, seconds / 2 if following else seconds)
            except OSError as error:
                errors.append(error)
        raise self._connection_error(origin, errors[0] if errors else TimeoutError())

    def _connect_to_address(self, address: str, port: int, seconds: float) -> TimedSocket:
        sock = TimedSocket(socket.AF_INET6 if ":" in address else socket.AF_INET)
        sock.deadline = self._deadline
        try:
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            sock.settimeout(seconds)
            sock.connect((address, port))
        except OSError:
            sock.close()
            raise
        return sock

    def _connection_error(self, origin: Origin, error: OSError) -> FetchError:
        if isinstance(error, ConnectionRefusedError):
            return FetchConnectionError(Cause.REFUSED, f"{origin.host} refused the connection on port {origin.port}.")
        if isinstance(error, ConnectionError):
            return FetchConnectionError(Cause.RESET, f"{origin.host} closed the connection without an answer.")
        if not isinstance(error, TimeoutError):
            return FetchConnectionError(Cause.UNREACHABLE, f"There is no route to {origin.host}.")
        if not self._deadline.seconds_left:
            return self._deadline.missed()
        limit = f"{self._settings.connect_timeout_seconds:g} s ({variable_name('connect_timeout_seconds')})"
        return FetchTimeoutError(Cause.CONNECT_TIMEOUT, f"{origin.host} did not accept a connection within {limit}.")


def _look_up(host: str, found: Future[list[str]]) -> None:
    try:
        found.set_result([str(info[4][0]) for info in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)])
    except (OSError, ValueError):
        found.set_result([])


def _private_address_error(host: str) -> FetchError:
    setting = variable_name("allow_private_networks")
    message = f"{host} is not on the public internet, and is refused unless {setting} is true."
    return FetchConnectionError(Cause.PRIVATE_ADDRESS, message)
