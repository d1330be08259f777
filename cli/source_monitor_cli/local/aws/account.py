"""A fresh AWS inside this process, holding the template's resources."""

import functools
import os
import secrets
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from botocore.awsrequest import AWSPreparedRequest, AWSResponse
from moto.core.base_backend import BackendDict
from moto.core.botocore_stubber import BotocoreStubber, MockRawResponse
from moto.secretsmanager.models import secretsmanager_backends

from source_monitor.runtime.environment import expand_variables
from source_monitor_cli.local.aws.bucket import Bucket
from source_monitor_cli.local.aws.dynamodb import DynamoDb
from source_monitor_cli.local.aws.lock import AccountLock
from source_monitor_cli.local.aws.moto_patches import patched_moto
from source_monitor_cli.local.aws.queue import Queue
from source_monitor_cli.local.aws.routing import Answer, Call, Hook, isolated_environment, routed
from source_monitor_cli.local.aws.sqs import Sqs
from source_monitor_cli.local.data_folder import DataFolder, Row
from source_monitor_cli.local.errors import LocalModeError
from source_monitor_cli.local.functions import functions_of
from source_monitor_cli.local.template import ACCOUNT, REGION, Template


class LocalAws:
    def __init__(self, template: Template, folder: DataFolder | None, overrides: Mapping[str, str]) -> None:
        self.template = template
        self.lock = AccountLock()
        self.functions = functions_of(template)
        self.dynamodb = DynamoDb(template, folder)
        self.sqs = Sqs(template)
        self.bucket = Bucket(template, folder)
        self.token = _token(overrides.get("SOURCE_MONITOR_API_TOKEN"), folder, "token")
        self.read_token = _token(overrides.get("SOURCE_MONITOR_READ_TOKEN"), folder, "read-token")
        self.environment = expand_variables(template.section("Globals")["Function"]["Environment"]["Variables"])
        self.environment |= {name: value for name, value in overrides.items() if value}
        self.closed = False
        # Set when workers may outlive the context: botocore then stays cut off for the rest of the process.
        self.abandoned = False
        self._hooks: list[Hook] = []
        self._create_secrets()
        self._create_destinations()

    def queue(self, role: str, *, dead: bool = False) -> Queue:
        return self.sqs.queues[f"{role.title()}{'Dead' if dead else ''}Queue"]

    def rows(self, table: str) -> list[Row]:
        """Every row of the table with this logical id, as DynamoDB's API would give them."""
        with self.lock.held():
            return self.dynamodb.rows(table)

    def expire(self, now: float) -> None:
        """Deletes the rows whose TTL has passed, and the objects that a lifecycle rule has ended."""
        with self.lock.held():
            self.dynamodb.expire(now)
            self.bucket.expire(now)

    @contextmanager
    def intercepted(self, hook: Hook) -> Iterator[None]:
        """Passes each call through `hook(call, apply)`, which runs outside the lock and returns the answer."""
        self._hooks.append(hook)
        try:
            yield
        finally:
            self._hooks.remove(hook)

    @contextmanager
    def recorded(self) -> Iterator[list[Call]]:
        calls: list[Call] = []

        def record(call: Call, apply: Callable[[], Answer]) -> Answer:
            calls.append(call)
            return apply()

        with self.intercepted(record):
            yield calls

    def dispatch(self, call: Call, apply: Callable[[], Answer]) -> Answer:
        def apply_alone() -> Answer:
            with self.lock.held(call.timeout_seconds):
                if self.closed:
                    raise LocalModeError("Local mode has stopped.")
                answer = apply()
                if call.service == "s3":
                    self.bucket.write_through(call)
                return answer

        # The SDK's idempotency token makes a repeated transaction apply once.
        step = functools.cache(apply_alone) if call.operation == "TransactWriteItems" else apply_alone
        for hook in self._hooks[:]:
            step = functools.partial(hook, call, step)
        return step()

    def _create_secrets(self) -> None:
        for logical_id, token in (("ApiToken", self.token), ("ReadToken", self.read_token)):
            backend = secretsmanager_backends[ACCOUNT][REGION]
            backend.create_secret(self.template.name(logical_id), token, None, None, None, None, None, [], False)

    def _create_destinations(self) -> None:
        # Imported here because most runs have neither, and they are slow to load.
        if topic_arn := self.environment.get("SOURCE_MONITOR_ALERT_TOPIC_ARN"):
            from moto.sns.models import sns_backends

            sns_backends[ACCOUNT][REGION].create_topic(topic_arn.rpartition(":")[2])
        if (bus := self.environment.get("SOURCE_MONITOR_EVENT_BUS_NAME", "default")) != "default":
            from moto.events.models import events_backends

            events_backends[ACCOUNT][REGION].create_event_bus(bus)


@contextmanager
def local_aws(
    parameters: Mapping[str, object] | None = None,
    *,
    environment: Mapping[str, str] | None = None,
    data: Path | None = None,
) -> Iterator[LocalAws]:
    """While this is open, every botocore client reaches the new account, and os.environ is what the functions get.

    `parameters` are the stack's, and `environment` overrides the template's variables.
    """
    with ExitStack() as stack:
        stack.enter_context(isolated_environment())
        stack.enter_context(patched_moto())
        folder = DataFolder(data) if data else None
        _forget_last_account()
        aws = None
        try:
            aws = LocalAws(Template(parameters), folder, environment or {})
            for name in [name for name in os.environ if name.startswith("SOURCE_MONITOR_")]:
                del os.environ[name]
            os.environ.update(aws.environment)
            stack.enter_context(routed(aws.dispatch, {"dynamodb": aws.dynamodb.call, "sqs": aws.sqs.call}, _send))
            yield aws
        finally:
            if aws:
                with aws.lock.held():
                    aws.closed = True
                    aws.bucket.close()
                if aws.abandoned:
                    _NEVER_CLOSED.push(stack.pop_all())
            if folder:
                folder.close()
            _forget_last_account()


_NEVER_CLOSED = ExitStack()


def _forget_last_account() -> None:
    BackendDict.reset()
    if wiring := sys.modules.get("source_monitor.runtime.wiring"):
        wiring.current_context.cache_clear()


def _token(chosen: str | None, folder: DataFolder | None, file_name: str) -> str:
    return (chosen or "").strip() or (folder.token(file_name) if folder else secrets.token_hex(24))


def _send(request: AWSPreparedRequest) -> AWSResponse:
    if s3_endpoint := os.environ.get("AWS_ENDPOINT_URL_S3"):
        request.url = request.url.replace(s3_endpoint, "https://s3.amazonaws.com", 1)
    status, headers, body = BotocoreStubber().process_request(request) or (400, {}, "Local mode has no such service")
    return AWSResponse(request.url, status, headers, MockRawResponse(body))
