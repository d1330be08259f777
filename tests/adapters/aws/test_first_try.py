import json
import socket
from datetime import datetime
from types import SimpleNamespace

import botocore.auth
import pytest
from botocore.awsrequest import AWSRequest
from botocore.exceptions import ClientError

from source_monitor.adapters.aws.clients import Clients
from source_monitor_cli.local.aws.routing import isolated_environment
from source_monitor_cli.local.template import REGION
from tests.support.site import Reply, Site

KEY = {"TableName": "sources", "Key": {"id": {"S": "潮"}}}
FOUND = Reply(b'{"Item": {"body": {"B": "AP8="}}}')


def refusal(code, status=400):
    return Reply(json.dumps({"__type": f"com.amazonaws.dynamodb.v20120810#{code}"}).encode(), status)


def is_botocores(request):
    return "amz-sdk-request" in request.headers


@pytest.fixture
def dynamodb():
    with isolated_environment(), Site() as site, pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_ENDPOINT_URL", site.base)
        patch.setenv("no_proxy", "*")
        yield SimpleNamespace(site=site, setenv=patch.setenv)


@pytest.mark.parametrize("token", ["", "a/session+token="])
def test_its_signature_is_the_one_that_botocore_would_make(dynamodb, monkeypatch, token):
    dynamodb.setenv("AWS_SESSION_TOKEN", token)
    dynamodb.site.serve(FOUND, "/")
    clients = Clients()

    assert clients.of("dynamodb").get_item(**KEY)["Item"] == {"body": {"B": b"\x00\xff"}}

    (sent,) = dynamodb.site.requests
    assert (is_botocores(sent), json.loads(sent.body)) == (False, KEY)
    signed_at = datetime.strptime(sent.headers["X-Amz-Date"], "%Y%m%dT%H%M%S%z")
    monkeypatch.setattr(botocore.auth, "get_current_datetime", lambda: signed_at)
    headers = {name: sent.headers[name] for name in ("Content-Type", "X-Amz-Target")}
    same = AWSRequest("POST", dynamodb.site.url("/"), headers, sent.body)
    botocore.auth.SigV4Auth(clients.credentials(), "dynamodb", REGION).add_auth(same)
    for name in ("Authorization", "X-Amz-Security-Token"):
        assert sent.headers[name] == same.headers[name]


def test_an_unmet_condition_is_not_paid_for_twice(dynamodb):
    dynamodb.site.serve(refusal("ConditionalCheckFailedException"), "/")
    with pytest.raises(ClientError, match="ConditionalCheckFailedException"):
        Clients().of("dynamodb").update_item(**KEY)
    assert len(dynamodb.site.requests) == 1


@pytest.mark.parametrize(
    "trouble",
    [
        refusal("ThrottlingException"),
        refusal("InvalidSignatureException"),
        Reply(b"<html>Bad gateway", 502),
        Reply(b"", raw=True),
        Reply(b'{"It', headers={"Content-Length": "50"}),
    ],
)
def test_botocore_takes_over_after_any_trouble(dynamodb, trouble):
    dynamodb.site.serve(lambda request: FOUND if is_botocores(request) else trouble, "/")
    assert "Item" in Clients().of("dynamodb").get_item(**KEY)
    assert list(map(is_botocores, dynamodb.site.requests)) == [False, True]


def test_a_connection_that_was_closed_while_idle_is_replaced(dynamodb, monkeypatch):
    dynamodb.site.serve(Reply(FOUND.body, headers={"Connection": "keep-alive"}), "/")
    opened, connect = [], socket.create_connection
    monkeypatch.setattr(socket, "create_connection", lambda *given: opened.append(connect(*given)) or opened[-1])
    client = Clients().of("dynamodb")

    client.get_item(**KEY)
    client.get_item(**KEY)
    assert len(opened) == 1
    opened[0].shutdown(socket.SHUT_RD)
    client.get_item(**KEY)

    assert (len(opened), any(map(is_botocores, dynamodb.site.requests))) == (2, False)


def test_a_client_that_may_try_only_once_leaves_that_try_to_botocore(dynamodb):
    dynamodb.site.serve(refusal("InternalServerError", 500), "/")
    with pytest.raises(ClientError):
        Clients().of("dynamodb", single_try_seconds=20).get_item(**KEY)
    assert list(map(is_botocores, dynamodb.site.requests)) == [True]


def test_a_proxy_is_not_bypassed(dynamodb):
    with Site(routes={"/": FOUND}) as proxy:
        dynamodb.setenv("no_proxy", "")
        dynamodb.setenv("NO_PROXY", "")
        dynamodb.setenv("http_proxy", proxy.base)
        Clients().of("dynamodb").get_item(**KEY)
    assert (len(proxy.requests), dynamodb.site.requests) == (1, [])
