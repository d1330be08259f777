"""The dashboard's files and an upload, in API Gateway's payload format 2.0 as its guide shows it.

The events are written out here, so that a fault in local mode's gateway cannot hide one in the handler.
"""

import base64
import gzip
import json
import re

import pytest

from tests.support.jobs import work

HOST = "abc123.execute-api.eu-west-1.amazonaws.com"
OPML = (
    '<?xml version="1.0" encoding="{}"?><opml><body><outline text="Café" xmlUrl="http://127.0.0.1:9/a"/></body></opml>'
)


def invoke(stack, method, path, headers=None, **fields):
    http = {"method": method, "path": path, "protocol": "HTTP/1.1", "sourceIp": "192.0.2.1", "userAgent": "agent"}
    event = {
        "version": "2.0",
        "routeKey": "$default",
        "rawPath": path,
        "rawQueryString": "",
        "headers": {"host": HOST, "x-forwarded-proto": "https", "x-forwarded-port": "443"} | (headers or {}),
        "requestContext": {"domainName": HOST, "http": http, "routeKey": "$default", "stage": "$default"},
        "isBase64Encoded": False,
    }
    # Lambda passes on only what JSON can hold.
    return json.loads(json.dumps(stack.aws.functions["api"].invoke(event | fields)))


def test_the_page_and_its_three_files_reach_a_browser_whole_and_compressed(stack):
    page = invoke(stack, "GET", "/")
    paths = re.findall(r'"(/assets/[^"]+)"', page["body"])
    assert (page["statusCode"], page["isBase64Encoded"], len(paths)) == (200, False, 3)
    assert "JavaScript; if this stays" in page["body"]
    for path in paths:
        plain, packed = invoke(stack, "GET", path), invoke(stack, "GET", path, {"accept-encoding": "gzip, deflate, br"})
        assert (plain["isBase64Encoded"], packed["isBase64Encoded"]) == (False, True)
        assert (packed["headers"]["Content-Encoding"], packed["headers"]["Vary"]) == ("gzip", "Accept-Encoding")
        assert gzip.decompress(base64.b64decode(packed["body"])).decode() == plain["body"] != ""


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "UTF-16", "UTF-8"])
def test_an_upload_is_read_whether_the_gateway_passes_it_as_base64_or_as_text(stack, encoding):
    document, is_text = OPML.format(encoding), encoding == "UTF-8"
    content_type = "text/xml" if is_text else "application/octet-stream"
    answer = invoke(
        stack,
        "POST",
        "/v1/imports",
        {"authorization": f"Bearer {stack.aws.token}", "content-type": content_type},
        body=document if is_text else base64.b64encode(document.encode(encoding)).decode(),
        isBase64Encoded=not is_text,
        rawQueryString="tag=new&tag=%22Tech%2C+Science%22",
        queryStringParameters={"tag": 'new,"Tech, Science"'},
    )
    assert answer["statusCode"] == 202
    work(stack)
    assert [(each["name"], each["tags"]) for each in stack.listing("/v1/sources")] == [
        ("Café", ["new", "Tech, Science"])
    ]
