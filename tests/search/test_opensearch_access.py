"""How requests to OpenSearch are signed, allowed and survived. These need no cluster."""

import base64
import hashlib
import hmac
import json
from fnmatch import fnmatch
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
import requests
from botocore.credentials import ReadOnlyCredentials

from source_monitor.adapters.search.opensearch_http import OpenSearchIndex
from source_monitor.domain.query import EVERYTHING
from source_monitor.domain.search import SearchUnavailableError
from source_monitor.domain.search_index import Contents
from source_monitor_cli.local.functions import functions_of
from source_monitor_cli.local.template import ACCOUNT, Template
from tests.support.permissions import granted_to
from tests.support.searching import publish, search_status, searching_stack
from tests.support.site import Reply, Site, entry
from tests.support.stack import running_stack

SECRET_ARN = f"arn:aws:secretsmanager:us-east-1:{ACCOUNT}:secret:search-AbCdEf"


def signature_by_the_specification(request, key, scope, signed_names):
    parts, headers = urlsplit(request.url), {name.lower(): value for name, value in request.headers.items()}
    listed = "".join(f"{name}:{({'host': parts.netloc} | headers)[name]}\n" for name in signed_names.split(";"))
    canonical = [
        request.method,
        parts.path,
        parts.query,
        listed,
        signed_names,
        hashlib.sha256(request.body).hexdigest(),
    ]
    text = ["AWS4-HMAC-SHA256", headers["x-amz-date"], scope, hashlib.sha256("\n".join(canonical).encode()).hexdigest()]
    derived = f"AWS4{key}".encode()
    for part in (*scope.split("/"), "\n".join(text)):
        derived = hmac.digest(derived, part.encode(), "sha256")
    return derived.hex()


@pytest.mark.parametrize("host", ["search-a-b.eu-west-1.es.amazonaws.com", "search-a-b.aos.eu-west-1.on.aws"])
def test_a_request_to_amazons_is_signed_for_its_region(monkeypatch, host):
    sent, answer = [], SimpleNamespace(status_code=200, json=dict)
    monkeypatch.setattr(requests.Session, "send", lambda _, request, **options: sent.append(request) or answer)
    clients = SimpleNamespace(credentials=lambda: ReadOnlyCredentials("id", "key", "token"))
    OpenSearchIndex(f"https://{host}", "items", clients, None).send("POST", "/_search?a=b", {"é": 1}, seconds=1)
    fields = dict(each.split("=") for each in sent[0].headers["Authorization"].partition(" ")[2].split(", "))
    scope = fields["Credential"].removeprefix("id/")
    assert (scope[8:], sent[0].headers["X-Amz-Security-Token"]) == ("/eu-west-1/es/aws4_request", "token")
    assert fields["Signature"] == signature_by_the_specification(sent[0], "key", scope, fields["SignedHeaders"])


def test_a_password_comes_from_the_secret_that_the_stack_names():
    def with_secret(call, apply):
        is_ours = call.params.get("SecretId") == SECRET_ARN
        return {"SecretString": json.dumps({"username": "reader", "password": "pä€"})} if is_ours else apply()

    with (
        Site() as cluster,
        running_stack({"SearchUrl": cluster.base, "SearchSecretArn": SECRET_ARN}) as stack,
        stack.aws.intercepted(with_secret),
        pytest.raises(SearchUnavailableError, match="HTTP 404"),
    ):
        stack.context.search_engine.newest(Contents(), EVERYTHING, (), 1)
    assert cluster.requests[0].headers["Authorization"] == "Basic " + base64.b64encode("reader:pä€".encode()).decode()


def test_a_password_can_be_in_the_url_where_there_is_no_secret():
    with Site(routes={"/items/_count": Reply(b"{}")}) as site:
        url = site.base.replace("//", "//reader:a%40b@")
        OpenSearchIndex(url, "items", None, None).send("POST", "/_count", seconds=5)
    assert site.requests[0].headers["Authorization"] == "Basic " + base64.b64encode(b"reader:a@b").decode()


def test_a_cluster_that_refuses_holds_up_only_the_index():
    with Site() as cluster, searching_stack(search_url=cluster.base) as stack:
        receiver = stack.site(routes={"/hook": Reply()})
        stack.ok("POST", "/v1/webhooks", {"url": receiver.url("/hook")})
        publish(stack, entry(1))
        stack.run(3600)
        assert len(receiver.requests) == 1
        assert search_status(stack)["complete"] is False
        assert search_status(stack)["lag_seconds"] > 3000


@pytest.mark.parametrize(
    ("function", "methods"), [("api", ["Post"]), ("notify", ["Delete", "Post", "Put"]), ("fetch", [])]
)
def test_only_the_reader_and_the_writer_may_reach_the_index(function, methods):
    template = Template({"SearchUrl": "https://search.example", "SearchSecretArn": SECRET_ARN})
    granted = granted_to(template, functions_of(template)[function])
    index = f"arn:aws:es:eu-west-1:{ACCOUNT}:domain/mine/source-monitor-items-stack/_search"
    assert sorted(action for action, arn in granted if fnmatch(index, arn)) == [f"es:ESHttp{each}" for each in methods]
    assert (("secretsmanager:GetSecretValue", SECRET_ARN) in granted) == bool(methods)
