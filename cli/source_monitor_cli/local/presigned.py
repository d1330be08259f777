"""Stands in for S3 by serving the presigned links to which the API redirects."""

import hmac
import os
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qsl, unquote

from botocore.auth import S3SigV4QueryAuth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from source_monitor_cli.local.aws.account import LocalAws
from source_monitor_cli.local.http_api import Reply, problem
from source_monitor_cli.local.template import REGION

S3_PATH = "/_s3"


def serve_presigned(aws: LocalAws, origin: str, method: str, target: str) -> Reply:
    path, _, query = target.partition("?")
    params = dict(parse_qsl(query))
    if method != "GET" or not _is_signed(origin + path, query, params) or _has_expired(params):
        return problem(403, "forbidden", "The link has expired, or its signature is wrong.")
    with aws.lock.held():
        stored = aws.bucket.get(unquote(path.removeprefix(f"{S3_PATH}/{aws.bucket.name}/")))
        if stored is None:
            return problem(404, "not_found", "The bucket holds no such object.")
        headers = {name.lower(): value for name, value in stored.metadata.items() if "amz" not in name.lower()}
        body = stored.value
    headers |= {name.removeprefix("response-"): value for name, value in params.items() if name.startswith("response-")}
    # Here the bucket shares the dashboard's origin, unlike on AWS, so a browser must run nothing in an object.
    headers |= {"content-security-policy": "default-src 'none'; sandbox", "x-content-type-options": "nosniff"}
    return Reply(200, list(headers.items()), body)


def with_relative_link(reply: Reply, origin: str) -> Reply:
    """A link is signed for `origin`, but the caller may know this server by another name, or through a proxy."""
    signed = f"{origin}{S3_PATH}/"
    headers = [
        (name, value.removeprefix(origin) if value.startswith(signed) else value) for name, value in reply.headers
    ]
    return Reply(reply.status, headers, reply.body)


def _is_signed(url: str, query: str, params: dict[str, str]) -> bool:
    if not {"X-Amz-Date", "X-Amz-Expires", "X-Amz-Signature"} <= params.keys():
        return False
    signed_query = "&".join(pair for pair in query.split("&") if not pair.startswith("X-Amz-Signature="))
    request = AWSRequest("GET", f"{url}?{signed_query}")
    request.context["timestamp"] = params["X-Amz-Date"]
    credentials = Credentials(os.environ["AWS_ACCESS_KEY_ID"], os.environ["AWS_SECRET_ACCESS_KEY"])
    signer = S3SigV4QueryAuth(credentials, "s3", REGION)
    expected = signer.signature(signer.string_to_sign(request, signer.canonical_request(request)), request)
    return hmac.compare_digest(expected.encode(), params["X-Amz-Signature"].encode())


def _has_expired(params: dict[str, str]) -> bool:
    signed_at = datetime.fromisoformat(params["X-Amz-Date"])
    return signed_at + timedelta(seconds=int(params["X-Amz-Expires"])) < datetime.now(UTC)
