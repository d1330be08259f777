"""`make deploy` and backups use whichever AWS credentials a person has."""

import hashlib
import json
import os

import boto3

from source_monitor_cli.local.aws.routing import isolated_environment


def test_credentials_from_aws_login_are_read(tmp_path):
    session = "arn:aws:iam::123456789012:user/admin"
    (tmp_path / "config").write_text(f"[default]\nlogin_session = {session}\n")
    access = {"accessKeyId": "id", "secretAccessKey": "key", "sessionToken": "token", "accountId": "123456789012"}
    cached = {"accessToken": access | {"expiresAt": "2999-01-01T00:00:00Z"}, "tokenType": "aws_sigv4"}
    cached |= {"refreshToken": "unused", "dpopKey": "unused", "clientId": "unused"}
    (tmp_path / f"{hashlib.sha256(session.encode()).hexdigest()}.json").write_text(json.dumps(cached))
    with isolated_environment():
        del os.environ["AWS_ACCESS_KEY_ID"], os.environ["AWS_SECRET_ACCESS_KEY"]
        os.environ.update(AWS_CONFIG_FILE=str(tmp_path / "config"), AWS_LOGIN_CACHE_DIRECTORY=str(tmp_path))
        assert boto3.Session().get_credentials().get_frozen_credentials().access_key == "id"
