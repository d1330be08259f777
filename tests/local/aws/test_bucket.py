import io

import boto3
import pytest
from boto3.s3.transfer import TransferConfig
from botocore.exceptions import ClientError
from moto.s3.models import s3_backends

from source_monitor_cli.local.template import ACCOUNT

MEGABYTE = 1024 * 1024


@pytest.fixture
def s3(aws):
    return boto3.client("s3")


def test_moto_keeps_no_object_between_calls(aws, s3):
    name = aws.bucket.name
    s3.put_object(Bucket=name, Key="a", Body=b"12345", ContentType="text/plain", Metadata={"by": "me"})
    s3.copy_object(Bucket=name, Key="b", CopySource={"Bucket": name, "Key": "a"})
    with pytest.raises(ClientError, match="PreconditionFailed"):
        s3.put_object(Bucket=name, Key="b", Body=b"", IfNoneMatch="*")
    part = s3.get_object(Bucket=name, Key="b", Range="bytes=1-2")
    assert (part["Body"].read(), part["ContentType"], part["Metadata"]) == (b"23", "text/plain", {"by": "me"})
    assert not s3_backends[ACCOUNT]["aws"].get_bucket(name).keys


def test_an_object_goes_up_and_comes_down_in_parts(aws, s3):
    body, received, config = bytes(range(256)) * 24_000, io.BytesIO(), TransferConfig(5 * MEGABYTE, 2, 5 * MEGABYTE)
    s3.upload_fileobj(io.BytesIO(body), aws.bucket.name, "large", Config=config)
    s3.download_fileobj(aws.bucket.name, "large", received, Config=config)
    assert received.getvalue() == body


def test_a_listing_pages_through_a_prefix(aws, s3):
    for key in ("a", "b/", "b/1", "b/2/x", "b/é", "b0"):
        s3.put_object(Bucket=aws.bucket.name, Key=key, Body=key.encode())
    pages = list(s3.get_paginator("list_objects_v2").paginate(Bucket=aws.bucket.name, Prefix="b/", MaxKeys=2))
    listed = [[(each["Key"], each["Size"]) for each in page["Contents"]] for page in pages]
    assert listed == [[("b/", 2), ("b/1", 3)], [("b/2/x", 5), ("b/é", 4)]]
    assert s3.list_objects_v2(Bucket=aws.bucket.name, Prefix="b/", Delimiter="/")["CommonPrefixes"] == [
        {"Prefix": "b/2/"}
    ]
