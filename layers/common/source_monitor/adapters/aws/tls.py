"""One TLS context for all connections to AWS.

botocore reloads the trusted authorities for each new connection, and a worker's first message opens dozens.
"""

import ssl
import threading
from collections.abc import Iterable
from typing import Any, Self


class SharedContext(ssl.SSLContext):
    """Loads the bundle that botocore chose, and so obeys AWS_CA_BUNDLE, but only for the first connection."""

    def __new__(cls) -> Self:
        return super().__new__(cls, ssl.PROTOCOL_TLS_CLIENT)

    def __init__(self) -> None:
        self._loaded = False
        self._loading = threading.Lock()
        super().set_alpn_protocols(["http/1.1"])

    def load_verify_locations(self, *args: Any, **kwargs: Any) -> None:
        with self._loading:
            if not self._loaded:
                super().load_verify_locations(*args, **kwargs)
                self._loaded = True

    def set_alpn_protocols(self, alpn_protocols: Iterable[str]) -> None:
        """Ignores urllib3's call for each connection, since OpenSSL forbids changing a context that is in use."""

    def serve(self, client: Any) -> None:
        """botocore has no option for this, so the context is put among its pool manager's arguments."""
        client._endpoint.http_session._manager.connection_pool_kw["ssl_context"] = self
