"""The one way out to the web: a deadline, caps on size and redirects, and no private addresses."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from http import HTTPStatus
from http.cookiejar import CookieJar

from requests import PreparedRequest
from requests.structures import CaseInsensitiveDict
from urllib3 import HTTPResponse

from source_monitor.adapters.web.bodies import BodyReader
from source_monitor.adapters.web.deadline import Deadline
from source_monitor.adapters.web.dialing import Dialer
from source_monitor.adapters.web.faults import EXCHANGE_ERRORS, fault_of, proxy_refusal
from source_monitor.adapters.web.headers import incoming, keep_cookies, outgoing
from source_monitor.adapters.web.locations import redirect_target, wire_url
from source_monitor.adapters.web.sockets import SharedTls, TimedSocket
from source_monitor.adapters.web.transport import exchange
from source_monitor.domain.causes import Cause
from source_monitor.domain.errors import ConfigurationFaultError, UnexpectedResponseError
from source_monitor.domain.settings import Settings, variable_name
from source_monitor.domain.urls import Origin, has_userinfo, is_usable, origin_of, with_userinfo_of
from source_monitor.domain.web import Redirect, Request, Response

_REDIRECTS = frozenset({301, 302, 303, 307, 308})


class Visit:
    """Requests that share one deadline and one cookie jar. A visit is not thread-safe."""

    def __init__(self, settings: Settings, tls: SharedTls, deadline: Deadline) -> None:
        self._settings = settings
        self._tls = tls
        self._deadline = deadline
        self._dialer = Dialer(settings, deadline)
        self._cookies = CookieJar()

    @property
    def seconds_left(self) -> float:
        return self._deadline.seconds_left

    def forget_cookies(self) -> None:
        self._cookies.clear()

    def send(self, request: Request) -> Response:
        """Returns an answer of any status, and raises a FetchError if there is none to be had."""
        url = _first_url(request)
        redirects: list[Redirect] = []
        while True:
            with self._send_one_hop(request, url) as answer:
                headers = incoming(answer)
                if request.body is not None or answer.status not in _REDIRECTS or not headers.get("location"):
                    body = BodyReader(answer, self._deadline).read(self._settings, request.size_limit)
                    final_url = url if redirects else _without_userinfo(request.url)
                    return Response(answer.status, headers, final_url, tuple(redirects), *body)
            # A redirect's body is never read.
            redirects.append(self._checked_redirect(url, answer.status, headers["location"], len(redirects)))
            url = redirects[-1].target

    def _checked_redirect(self, url: str, status: int, location: str, followed: int) -> Redirect:
        if followed >= self._settings.max_redirects:
            limit = f"{self._settings.max_redirects} ({variable_name('max_redirects')})"
            message = f"There were more redirects than the limit of {limit}."
            raise UnexpectedResponseError(Cause.TOO_MANY_REDIRECTS, message, http_status=status)
        try:
            return Redirect(status, redirect_target(url, location))
        except ValueError:
            message = f"{origin_of(url).host} redirects to something that is not a valid http or https address."
            raise UnexpectedResponseError(Cause.BAD_REDIRECT, message, http_status=status) from None

    @contextmanager
    def _send_one_hop(self, request: Request, url: str) -> Iterator[HTTPResponse]:
        if not self.seconds_left:
            raise self._deadline.missed()
        target = origin_of(url)
        prepared = PreparedRequest()
        prepared.method, prepared.url = "GET" if request.body is None else "POST", url
        prepared.headers = CaseInsensitiveDict(outgoing(request, url, self._cookies))
        prepared.prepare_body(request.body, files=None)
        sock = self._open(target, request.proxy_url)
        with ExitStack() as stack:
            try:
                answer = stack.enter_context(exchange(prepared, sock, self._tls, request.proxy_url))
            except EXCHANGE_ERRORS as error:
                raise fault_of(error, target.host, self._deadline) from None
            if request.proxy_url and answer.status == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED:
                raise proxy_refusal(answer.status, target.host)
            keep_cookies(answer, url, self._cookies)
            yield answer

    def _open(self, target: Origin, proxy_url: str | None) -> TimedSocket:
        if not proxy_url:
            return self._dialer.open(target)
        if not is_usable(proxy_url):
            raise ConfigurationFaultError(Cause.PROXY, "The proxy's address is not a valid http or https URL.")
        return self._dialer.open_proxy(origin_of(proxy_url), target)


class WebClient:
    """A process needs only one client, which its threads may share."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._tls = SharedTls()

    @contextmanager
    def visit(
        self, timeout_setting: str = "fetch_timeout_seconds", source_seconds: float | None = None
    ) -> Iterator[Visit]:
        yield Visit(self._settings, self._tls, Deadline(self._settings, timeout_setting, source_seconds))

    def send(self, request: Request, timeout_setting: str = "fetch_timeout_seconds") -> Response:
        with self.visit(timeout_setting) as visit:
            return visit.send(request)


def _first_url(request: Request) -> str:
    try:
        return wire_url(request.url)
    except ValueError:
        raise UnexpectedResponseError(Cause.BAD_URL, "The URL is not a valid http or https address.") from None


def _without_userinfo(url: str) -> str:
    return with_userinfo_of(url, "") if has_userinfo(url) else url
