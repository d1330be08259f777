import json

import botocore.session
from botocore.serialize import JSONSerializer

from source_monitor.adapters.aws.dynamodb_shortcuts import WireSerializer


def test_a_request_reads_the_same_as_the_one_that_botocore_would_make():
    operation = botocore.session.get_session().get_service_model("dynamodb").operation_model("BatchWriteItem")
    item = {
        "id": {"S": 'é "潮" 🌊'},
        "n": {"N": "1.5"},
        "body": {"B": bytes(range(256))},
        "more": {"L": [{"BOOL": False}, {"NULL": True}, {"BS": [b"", b"\xff"]}, {"M": {"a": {"SS": ["b"]}}}]},
    }
    parameters = {"RequestItems": {"items": [{"PutRequest": {"Item": item}}]}, "ReturnConsumedCapacity": "TOTAL"}

    ours, theirs = (kind().serialize_to_request(parameters, operation) for kind in (WireSerializer, JSONSerializer))

    assert json.loads(ours.pop("body")) == json.loads(theirs.pop("body"))
    assert ours == theirs
