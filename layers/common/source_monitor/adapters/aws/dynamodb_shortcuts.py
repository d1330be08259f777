"""Spares botocore work that it would repeat in each call to DynamoDB. Those calls are most of a poll's CPU."""

import json
from base64 import b64encode
from functools import cache
from typing import Any

from botocore.serialize import JSONSerializer


class WireSerializer(JSONSerializer):  # type: ignore[misc]
    """pynamodb's requests already have the shape that DynamoDB reads, so they are not walked value by value."""

    def serialize_to_request(self, parameters: Any, operation_model: Any) -> Any:
        request = super().serialize_to_request({}, operation_model)
        request["body"] = _ENCODER.encode(parameters).encode()
        return request


_ENCODER = json.JSONEncoder(separators=(",", ":"), default=lambda binary: b64encode(binary).decode())


def take_shortcuts(client: Any) -> None:
    """botocore has no options for these, so they replace private parts of the client."""
    client._serializer = WireSerializer()
    # Every call has the same URL, which would be parsed each time to find its pool of connections.
    pools = client._endpoint.http_session._manager
    pools.connection_from_url = cache(pools.connection_from_url)
