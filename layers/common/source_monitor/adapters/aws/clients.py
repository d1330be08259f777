"""One boto3 client for each AWS service, made on first use, with timeouts that fit inside a lease."""

import threading
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError

from source_monitor.adapters.aws.dynamodb_shortcuts import take_shortcuts
from source_monitor.adapters.aws.first_try import try_first
from source_monitor.adapters.aws.tls import SharedContext

AWS_ERRORS = (BotoCoreError, ClientError)

_CONNECTIONS = 40


class Clients:
    def __init__(self) -> None:
        self._session: Any = boto3.Session()
        self._made: dict[tuple[str, float | None], Any] = {}
        self._tls = SharedContext()
        # A boto3 session is not thread-safe, so clients are made one at a time.
        self._lock = threading.Lock()

    def of(self, service: str, *, single_try_seconds: float | None = None) -> Any:
        """With `single_try_seconds`, the client tries once for that long, and leaves retries to its caller."""
        key = (service, single_try_seconds)
        with self._lock:
            if key not in self._made:
                self._made[key] = self._new_client(service, single_try_seconds)
            return self._made[key]

    def credentials(self) -> Any:
        """For signing a request to a service that boto3 has no client for."""
        with self._lock:
            if (found := self._session.get_credentials()) is None:
                raise NoCredentialsError
            return found.get_frozen_credentials()

    def _new_client(self, service: str, single_try_seconds: float | None) -> Any:
        client = self._session.client(service, config=_config(service, single_try_seconds))
        self._tls.serve(client)
        if service == "dynamodb":
            take_shortcuts(client)
            if not single_try_seconds:
                try_first(client, self._tls)
        return client


def _config(service: str, single_try_seconds: float | None) -> Config:
    return Config(
        connect_timeout=single_try_seconds / 2 if single_try_seconds else 2,
        read_timeout=single_try_seconds / 2 if single_try_seconds else 5,
        retries={"mode": "standard", "total_max_attempts": 1 if single_try_seconds else 4},
        max_pool_connections=_CONNECTIONS,
        # pynamodb builds DynamoDB's requests, and checking them again costs CPU on every poll.
        parameter_validation=service != "dynamodb",
        signature_version="s3v4" if service == "s3" else None,
        # Otherwise a presigned link names S3's global host, which redirects for a new bucket and so voids the link.
        s3={"addressing_style": "virtual"},
    )
