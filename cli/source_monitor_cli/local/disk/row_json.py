"""A row of DynamoDB as JSON text."""

import base64
import json
from typing import Any

Row = dict[str, Any]


def _encode_bytes(raw: bytes) -> dict[str, str]:
    return {"$base64": base64.b64encode(raw).decode()}


def _decode_bytes(value: dict[str, Any]) -> object:
    # A row's attribute named "$base64" cannot be mistaken for encoded bytes, since its value would be a dict.
    encoded = value.get("$base64")
    return base64.b64decode(encoded) if isinstance(encoded, str) else value


to_json = json.JSONEncoder(separators=(",", ":"), default=_encode_bytes).encode
from_json = json.JSONDecoder(object_hook=_decode_bytes).decode
