import os
import sqlite3
import stat
import time

import boto3
import pytest
from botocore.config import Config
from botocore.exceptions import ConnectTimeoutError

from source_monitor_cli.local.aws.account import local_aws
from source_monitor_cli.local.aws.routing import AwsError
from source_monitor_cli.local.errors import LocalModeError
from source_monitor_cli.local.http_api import Reply
from source_monitor_cli.local.server import LoopbackServer

KEY = {"id": {"S": "a"}}


def table(name):
    return os.environ[f"SOURCE_MONITOR_{name}_TABLE"]


def test_the_users_credentials_and_endpoints_are_never_used(monkeypatch):
    reached = []
    with LoopbackServer(0) as server, server.serving(lambda *request: reached.append(request) or Reply(400, [], b"")):
        monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
        monkeypatch.setenv("AWS_PROFILE", "production")
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", "theirs")
        with local_aws() as aws:
            assert boto3.Session().get_credentials().access_key == "local"
            boto3.client("s3").put_object(Bucket=aws.bucket.name, Key="k", Body=b"")
            insistent = boto3.client("secretsmanager", endpoint_url=server.url)
            with pytest.raises(insistent.exceptions.ClientError):
                insistent.list_secrets()
            assert aws.bucket.keys() == ["k"]
    assert reached == []
    assert os.environ["AWS_PROFILE"] == "production"


def test_each_account_starts_empty():
    for _ in range(2):
        with local_aws() as aws:
            assert (aws.rows("SourcesTable"), aws.bucket.keys()) == ([], [])
            boto3.client("dynamodb").put_item(TableName=table("SOURCES"), Item=KEY)
            boto3.client("s3").put_object(Bucket=aws.bucket.name, Key="k", Body=b"")


def test_the_topic_and_the_bus_exist_when_their_parameters_are_set():
    with local_aws({"AlertEmail": "ops@example.com", "EventBusName": "feeds"}):
        assert boto3.client("sns").publish(TopicArn=os.environ["SOURCE_MONITOR_ALERT_TOPIC_ARN"], Message="m")[
            "MessageId"
        ]
        entry = {"EventBusName": "feeds", "Source": "s", "DetailType": "t", "Detail": "{}"}
        assert boto3.client("events").put_events(Entries=[entry])["FailedEntryCount"] == 0


@pytest.mark.parametrize("applied", [False, True])
def test_a_hook_can_fail_a_call_before_or_after_it_applies(aws, applied):
    def throttle(call, apply):
        if applied:
            apply()
        raise AwsError("ProvisionedThroughputExceededException", "Slow down")

    dynamodb = boto3.client("dynamodb")
    with (
        aws.intercepted(throttle),
        aws.recorded() as calls,
        pytest.raises(dynamodb.exceptions.ProvisionedThroughputExceededException),
    ):
        dynamodb.put_item(TableName=table("SOURCES"), Item=KEY)
    assert [(call.service, call.operation, call.params["Item"]) for call in calls] == [("dynamodb", "PutItem", KEY)]
    assert aws.rows("SourcesTable") == [KEY] * applied


def test_a_repeated_write_applies_twice_but_a_repeated_transaction_once(aws):
    dynamodb = boto3.client("dynamodb")
    add = {"UpdateExpression": "ADD c :one", "ExpressionAttributeValues": {":one": {"N": "1"}}}
    with aws.intercepted(lambda call, apply: apply() and apply()):
        dynamodb.update_item(TableName=table("SOURCES"), Key=KEY, **add)
        dynamodb.transact_write_items(TransactItems=[{"Update": {"TableName": table("SOURCES"), "Key": KEY, **add}}])
    assert aws.rows("SourcesTable")[0]["c"] == {"N": "3"}


def test_a_call_whose_client_gave_up_does_not_apply_later(aws):
    hasty = boto3.client(
        "dynamodb", config=Config(connect_timeout=0.01, read_timeout=0.01, retries={"total_max_attempts": 1})
    )
    with aws.lock.held(), pytest.raises(ConnectTimeoutError):
        hasty.put_item(TableName=table("SOURCES"), Item=KEY)
    assert aws.rows("SourcesTable") == []


def test_rows_objects_and_tokens_come_back_from_the_data_folder(tmp_path):
    kept = KEY | {"b": {"B": b"\xff"}, "m": {"M": {"$base64": {"L": [{"BS": [b"\0"]}, {"S": "é"}]}}}}
    with local_aws(data=tmp_path) as aws:
        token, dynamodb, s3 = aws.token, boto3.client("dynamodb"), boto3.client("s3")
        for item in (kept, {"id": {"S": "gone"}}):
            dynamodb.put_item(TableName=table("SOURCES"), Item=item)
        dynamodb.delete_item(TableName=table("SOURCES"), Key={"id": {"S": "gone"}})
        for key in ("sources/kept", "sources/gone", "imports/old"):
            s3.put_object(Bucket=aws.bucket.name, Key=key, Body=b"\x89PNG", ContentType="image/png")
        s3.delete_objects(Bucket=aws.bucket.name, Delete={"Objects": [{"Key": "sources/gone"}]})
        aws.expire(time.time() + 29 * 86_400)
        assert aws.bucket.keys() == ["imports/old", "sources/kept"]
        aws.expire(time.time() + 31 * 86_400)
    with local_aws(data=tmp_path) as aws:
        assert (aws.rows("SourcesTable"), aws.bucket.keys(), aws.token) == ([kept], ["sources/kept"], token)
        restored = boto3.client("s3").get_object(Bucket=aws.bucket.name, Key="sources/kept")
        assert (restored["Body"].read(), restored["ContentType"]) == (b"\x89PNG", "image/png")
    assert stat.S_IMODE((tmp_path / "token").stat().st_mode) == 0o600


def test_a_restart_frees_the_leases_of_dead_workers(tmp_path):
    due, lease = {"n": {"N": "9999999999"}}, {"lt": {"S": "token"}, "lu": {"N": "9999999999"}}
    search_index = {"pk": {"S": "search"}, "sk": {"S": "-"}}
    with local_aws(data=tmp_path):
        for name, item in (("SOURCES", KEY | lease), ("JOBS", KEY | lease), ("JOBS", {"id": {"S": "waiting"}})):
            boto3.client("dynamodb").put_item(TableName=table(name), Item=item | due)
        boto3.client("dynamodb").put_item(TableName=table("CONTROL"), Item=search_index | lease)
    with local_aws(data=tmp_path) as aws:
        assert aws.rows("ControlTable") == [search_index]
        assert aws.rows("SourcesTable") == [KEY | due | {"fu": {"BOOL": True}}]
        freed, waiting = aws.rows("JobsTable")
        assert set(freed) == {"id", "n"}
        assert float(freed["n"]["N"]) <= time.time()
        assert waiting["n"] == due["n"]


def test_data_from_a_newer_release_is_refused(tmp_path):
    database = sqlite3.connect(tmp_path / "data.sqlite3")
    database.execute("PRAGMA user_version = 999")
    database.close()
    with pytest.raises(LocalModeError, match="newer"), local_aws(data=tmp_path):
        pass


def test_a_damaged_data_file_is_refused_and_left_as_it_is(tmp_path):
    (tmp_path / "data.sqlite3").write_text("not a database" * 100)
    with pytest.raises(LocalModeError, match="Cannot open"), local_aws(data=tmp_path):
        pass
    assert (tmp_path / "data.sqlite3").read_text() == "not a database" * 100
