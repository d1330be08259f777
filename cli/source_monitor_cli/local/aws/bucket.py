"""The template's bucket on moto. Every change is also saved to the data folder."""

from datetime import UTC, datetime
from typing import Any

from moto.s3.models import FakeKey, s3_backends

from source_monitor_cli.local.aws.routing import Call
from source_monitor_cli.local.data_folder import DataFolder
from source_monitor_cli.local.template import ACCOUNT, REGION, Template

_WRITES = {"PutObject", "CopyObject", "CompleteMultipartUpload", "DeleteObject", "DeleteObjects"}


class Bucket:
    """This class is not thread-safe, so the caller must make one call at a time."""

    def __init__(self, template: Template, folder: DataFolder | None) -> None:
        ((logical_id, properties),) = template.resources("AWS::S3::Bucket").items()
        self.name = template.name(logical_id)
        self._rules: list[dict[str, Any]] = properties["LifecycleConfiguration"]["Rules"]
        self._folder = folder
        self._backend = s3_backends[ACCOUNT]["aws"]
        self._bucket = self._backend.create_bucket(self.name, REGION)
        for key, stored_at, headers, body in folder.objects() if folder else ():
            restored = self._backend.put_object(self.name, key, body)
            restored.set_metadata(headers)
            restored.last_modified = datetime.fromtimestamp(stored_at, UTC).replace(tzinfo=None)

    def get(self, key: str) -> FakeKey | None:
        return self._backend.get_object(self.name, key)

    def keys(self) -> list[str]:
        return sorted(self._bucket.keys)

    def write_through(self, call: Call) -> None:
        """Saves what a call to S3 has just changed."""
        if call.operation in _WRITES:
            for target in call.params.get("Delete", {}).get("Objects", [call.params]):
                self._save(target["Key"])

    def expire(self, now: float) -> None:
        """Applies the bucket's lifecycle rules, which moto ignores."""
        for rule in self._rules:
            for key in [key for key in self._bucket.keys if key.startswith(rule["Prefix"])]:
                stored_at = self._bucket.keys[key].last_modified.replace(tzinfo=UTC).timestamp()
                if stored_at + rule["ExpirationInDays"] * 86_400 < now:
                    self._backend.delete_object(self.name, key)
                    self._save(key)

    def close(self) -> None:
        for key in self.keys():
            self._backend.delete_object(self.name, key)

    def _save(self, key: str) -> None:
        if not self._folder:
            return
        if stored := self.get(key):
            self._folder.save_object(key, dict(stored.metadata), stored.value)
        else:
            self._folder.delete_object(key)
