"""Makes the first try of a call to DynamoDB with half of botocore's CPU, and leaves all trouble to botocore.

Such calls are most of what a poll costs. A try that brings neither a result nor an unmet condition is dropped, and
botocore then makes the call as if nothing had happened, with its own retries and errors.
"""

import hashlib
import http.client
import ssl
import time
from collections import defaultdict, deque
from contextlib import suppress
from types import SimpleNamespace
from typing import Any
from urllib.parse import urlsplit

from botocore.auth import SIGV4_TIMESTAMP, SigV4Auth
from botocore.httpsession import get_cert_path
from botocore.parsers import JSONParser
from urllib3.util.wait import wait_for_read

_OPERATIONS = ("GetItem", "PutItem", "UpdateItem", "Query", "BatchGetItem", "BatchWriteItem")
_UNMET_CONDITION = "ConditionalCheckFailedException"


def try_first(client: Any, tls: ssl.SSLContext) -> None:
    first_try = _FirstTry(client, tls)
    for operation in _OPERATIONS:
        client.meta.events.register(f"before-call.dynamodb.{operation}", first_try.answer)


class _FirstTry:
    def __init__(self, client: Any, tls: ssl.SSLContext) -> None:
        self._config, self._session, self._tls = client.meta.config, client._endpoint.http_session, tls
        self._idle: defaultdict[str, deque[http.client.HTTPConnection]] = defaultdict(deque)

    def answer(self, model: Any, params: dict[str, Any], request_signer: Any, **_: object) -> tuple[Any, Any] | None:
        """Handles botocore's event `before-call`, to which an answer of None means "go on"."""
        url, credentials = params["url"], request_signer._credentials
        if credentials is None or self._session._proxy_config.proxy_url_for(url) or urlsplit(url).path != "/":
            return None
        signer = SigV4Auth(credentials.get_frozen_credentials(), "dynamodb", request_signer.region_name)
        headers = _signed(signer, urlsplit(url).netloc, params["headers"], params["body"])
        if (reply := self._post(url, headers, params["body"])) is None:
            return None
        parsed = JSONParser().parse(reply, model.output_shape)
        if reply["status_code"] != http.client.OK and parsed.get("Error", {}).get("Code") != _UNMET_CONDITION:
            return None
        return SimpleNamespace(**reply), parsed

    def _post(self, url: str, headers: dict[str, str], body: bytes) -> dict[str, Any] | None:
        connection = None
        try:
            connection = self._idle_connection(url) or self._connect(url)
            connection.request("POST", "/", body, headers)
            response = connection.getresponse()
            reply = {"status_code": response.status, "headers": response.headers, "body": response.read()}
        except (OSError, http.client.HTTPException):
            if connection:
                connection.close()
            return None
        self._idle[url].append(connection)
        return reply

    def _idle_connection(self, url: str) -> http.client.HTTPConnection | None:
        with suppress(IndexError):
            while connection := self._idle[url].pop():
                # An idle connection has something to read only if the other side has closed it.
                if connection.sock and not wait_for_read(connection.sock, timeout=0):
                    return connection
                connection.close()
        return None

    def _connect(self, url: str) -> http.client.HTTPConnection:
        parts, timeout = urlsplit(url), self._config.connect_timeout
        connection: http.client.HTTPConnection
        if parts.scheme == "https":
            self._tls.load_verify_locations(get_cert_path(self._session._verify))
            connection = http.client.HTTPSConnection(parts.netloc, timeout=timeout, context=self._tls)
        else:
            connection = http.client.HTTPConnection(parts.netloc, timeout=timeout)
        connection.connect()
        connection.sock.settimeout(self._config.read_timeout)
        return connection


def _signed(signer: Any, host: str, headers: dict[str, str], body: bytes) -> dict[str, str]:
    """Every call is a POST to "/" with the same few headers, so its canonical request needs no normalising."""
    request = SimpleNamespace(context={"timestamp": time.strftime(SIGV4_TIMESTAMP, time.gmtime())})
    # In the order of their names, as the signature requires.
    signed = {
        "content-type": headers["Content-Type"],
        "host": host,
        "x-amz-date": request.context["timestamp"],
        **({"x-amz-security-token": signer.credentials.token} if signer.credentials.token else {}),
        "x-amz-target": headers["X-Amz-Target"],
    }
    names, lines = ";".join(signed), "".join(f"{name}:{value}\n" for name, value in signed.items())
    canonical = f"POST\n/\n\n{lines}\n{names}\n{hashlib.sha256(body).hexdigest()}"
    signature = signer.signature(signer.string_to_sign(request, canonical), request)
    authorization = f"AWS4-HMAC-SHA256 Credential={signer.scope(request)}, SignedHeaders={names}, Signature={signature}"
    return {name.title(): value for name, value in signed.items()} | headers | {"Authorization": authorization}
