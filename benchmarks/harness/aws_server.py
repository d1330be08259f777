"""Local mode's moto behind a loopback port, so that a handler pays for botocore's signing, HTTP and parsing."""

import base64
import json
import re
from html import escape
from typing import Any
from urllib.parse import parse_qsl, unquote
from xml.etree import ElementTree

from botocore.awsrequest import AWSRequest
from moto.core.botocore_stubber import BotocoreStubber

from source_monitor_cli.local.aws.account import LocalAws
from source_monitor_cli.local.aws.routing import AwsError, Call
from source_monitor_cli.local.http_api import Reply
from source_monitor_cli.local.template import REGION


def respond(aws: LocalAws, method: str, target: str, headers: list[tuple[str, str]], body: bytes) -> Reply:
    # All services share the port, so only the signature says which one is meant.
    (service,) = re.findall(r"/([a-z0-9]+)/aws4_request", dict(headers)["Authorization"])
    if service == "s3":
        return _from_s3(aws, method, target, headers, body)
    call = Call(service, dict(headers)["X-Amz-Target"].partition(".")[2], json.loads(body, object_hook=_with_bytes))
    if service == "secretsmanager":
        is_full = call.params["SecretId"] == aws.template.ref("ApiToken")
        return Reply(200, [], json.dumps({"SecretString": aws.token if is_full else aws.read_token}).encode())
    backend = aws.dynamodb.call if service == "dynamodb" else aws.sqs.call
    try:
        status, answer = 200, aws.dispatch(call, lambda: backend(call))
    except AwsError as error:
        status, answer = 400, {"__type": error.code, "message": str(error), **error.response}
    content = json.dumps(answer, default=lambda data: base64.b64encode(data).decode()).encode()
    return Reply(status, [("Content-Type", "application/x-amz-json-1.0"), ("x-amzn-RequestId", "local")], content)


def _with_bytes(value: dict[str, Any]) -> dict[str, Any]:
    return {"B": base64.b64decode(value["B"])} if isinstance(value.get("B"), str) else value


def _from_s3(aws: LocalAws, method: str, target: str, headers: list[tuple[str, str]], body: bytes) -> Reply:
    forwarded = {name: value for name, value in headers if name.lower() != "host"}
    request = AWSRequest(method, f"https://s3.{REGION}.amazonaws.com{target}", forwarded, body).prepare()
    call = _s3_call(method, target, body)
    answer = aws.dispatch(call, lambda: {"reply": BotocoreStubber().process_request(request) or (404, {}, b"")})
    if call.operation == "ListObjectsV2":
        # Local mode lists by itself, and answers with values.
        keys = "".join(f"<Contents><Key>{escape(each['Key'])}</Key></Contents>" for each in answer.get("Contents", ()))
        return Reply(200, [], f"<ListBucketResult>{keys}</ListBucketResult>".encode())
    status, reply_headers, content = answer["reply"]
    listed = [(name, str(value)) for name, value in dict(reply_headers).items()]
    return Reply(int(status), listed, content.encode() if isinstance(content, str) else content or b"")


def _s3_call(method: str, target: str, body: bytes) -> Call:
    """Local mode keeps objects outside moto, so it must be told which a request is about."""
    path, _, query = target.partition("?")
    bucket, _, key = unquote(path).removeprefix("/").partition("/")
    if key:
        return Call("s3", f"{method.title()}Object", {"Bucket": bucket, "Key": key})
    if method == "GET":
        return Call("s3", "ListObjectsV2", {"Bucket": bucket, "Prefix": dict(parse_qsl(query)).get("prefix", "")})
    named = [{"Key": each.text} for each in ElementTree.fromstring(body).findall(".//{*}Key")]
    return Call("s3", "DeleteObjects", {"Bucket": bucket, "Delete": {"Objects": named}})
