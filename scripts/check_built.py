"""`make check-built`: takes one feed through all six built functions, as Lambda would run them."""

import json
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import boto3

from scripts.lambda_runtime import running
from scripts.loopback_aws import TOKEN, loopback_aws
from source_monitor.runtime.environment import expand_variables
from source_monitor_cli.local.aws.queue import Message
from source_monitor_cli.local.demo.catalogue import PUBLICATIONS
from source_monitor_cli.local.demo.show import demo_site
from source_monitor_cli.local.event_sources import scheduled_event, sqs_event
from source_monitor_cli.local.functions import Function, functions_of
from source_monitor_cli.local.http_api import Reply, call_api
from source_monitor_cli.local.server import LoopbackServer
from source_monitor_cli.local.template import Template

_PATIENCE_SECONDS = 90


class Stack:
    def __init__(self, functions: dict[str, Function], variables: dict[str, str]) -> None:
        self._functions = functions
        self._variables = variables

    def request(self, method: str, path: str, body: object = None) -> bytes:
        headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
        content = b"" if body is None else json.dumps(body).encode()
        reply = call_api(self._functions["api"], method, path, headers.items(), content)
        if reply.status >= 300:
            sys.exit(f"{method} {path} answered {reply.status}: {reply.body!r}")
        return reply.body

    def json(self, method: str, path: str, body: object = None) -> Any:
        return json.loads(self.request(method, path, body))

    def run_until(self, what: str, has_happened: Callable[[], object]) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not has_happened():
            if time.monotonic() > deadline:
                sys.exit(f"Waited in vain until {what}")
            self._functions["schedule"].invoke(scheduled_event())
            time.sleep(1)
            for function in self._functions.values():
                if trigger := function.trigger("SQS"):
                    self._deliver(function, trigger["Queue"], trigger["BatchSize"])
        print(f"ok: {what}", flush=True)

    def _deliver(self, function: Function, queue_arn: str, batch_size: int) -> None:
        sqs, url = (
            boto3.client("sqs"),
            expand_variables(self._variables)[f"SOURCE_MONITOR_{function.name.upper()}_QUEUE_URL"],
        )
        while received := sqs.receive_message(QueueUrl=url, MaxNumberOfMessages=batch_size).get("Messages"):
            messages = [Message(message["Body"], id=message["MessageId"], receive_count=1) for message in received]
            if (answer := function.invoke(sqs_event(queue_arn, messages))) != {"batchItemFailures": []}:
                sys.exit(f"{function.name} answered {answer}")
            for message in received:
                sqs.delete_message(QueueUrl=url, ReceiptHandle=message["ReceiptHandle"])


def check(stack: Stack, feed_url: str, webhook_url: str, deliveries: list[bytes]) -> None:
    stack.run_until("api served the dashboard", lambda: b"<html" in stack.request("GET", "/").lower())
    stack.request("POST", "/v1/webhooks", {"url": webhook_url})
    source = stack.json("POST", "/v1/sources", {"feed_url": feed_url, "fetch_now": False, "auto_scrape": True})
    path = f"/v1/sources/{source['id']}"

    def items() -> Any:
        return stack.json("GET", f"{path}/items")["data"]

    stack.run_until("schedule sent the source, and fetch stored its items", items)
    stack.run_until("scrape extracted an article", lambda: any(i["scrape_status"] == "success" for i in items()))
    stack.request("POST", f"{path}/health-check")
    stack.run_until("maintenance ran a check", lambda: stack.json("GET", f"{path}/logs?kind=health_check")["data"])
    stack.run_until("notify delivered an event", lambda: any(b"item.created" in body for body in deliveries))
    stack.run_until("notify indexed the items, and api found them", lambda: stack.json("GET", "/v1/items")["data"])


def main(build: Path, python: Path) -> None:
    deliveries: list[bytes] = []

    def receive(method: str, target: str, headers: list[tuple[str, str]], body: bytes) -> Reply:
        deliveries.append(body)
        return Reply(204, [], b"")

    with ExitStack() as opened:
        variables = opened.enter_context(loopback_aws({"AllowPrivateNetworks": "true"}))
        variables |= {"SOURCE_MONITOR_TICK_SECONDS": "1", "SOURCE_MONITOR_EVENT_SETTLE_SECONDS": "3"}
        functions = functions_of(Template())
        for function in functions.values():
            function.handler = opened.enter_context(running(function, build, python, variables))
        receiver = opened.enter_context(LoopbackServer(0))
        opened.enter_context(receiver.serving(receive))
        feed_url = opened.enter_context(demo_site()).feed_url(PUBLICATIONS[0])
        check(Stack(functions, variables), feed_url, receiver.url, deliveries)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), Path(sys.argv[2]).absolute())
