"""Stores tasks: the items that wait for a source's scrape job or image job."""

from collections.abc import Sequence
from contextlib import suppress

from source_monitor.adapters.storage.codec import Codec
from source_monitor.adapters.storage.control_row import ControlRow
from source_monitor.adapters.storage.rows import ConditionFailedError, conditionally
from source_monitor.domain.jobs import JobKind, Task
from source_monitor.domain.times import sortable

_TASK = Codec(Task)
_DELETED_AT_ONCE = 1000


class TaskList:
    """Tasks are sorted by `not_before`, so those that wait for a retry come after those that are due."""

    def __init__(self, kind: JobKind, source_id: str) -> None:
        self._partition = f"{kind}#{source_id}"

    def add(self, tasks: Sequence[Task]) -> None:
        ControlRow.put_all([ControlRow(self._partition, _key(task), value=_TASK.encode(task)) for task in tasks])

    def first(self, limit: int) -> list[Task]:
        return [_TASK.decode(row.value) for row in ControlRow.query(self._partition, limit=limit, consistent_read=True)]

    def remove(self, task: Task) -> None:
        """Deletes the task, unless its row was written again meanwhile."""
        with suppress(ConditionFailedError):
            conditionally(
                lambda: ControlRow(self._partition, _key(task)).delete(ControlRow.value == _TASK.encode(task))
            )

    def delete_some(self) -> int:
        tasks = self.first(_DELETED_AT_ONCE)
        ControlRow.delete_all(ControlRow(self._partition, _key(task)) for task in tasks)
        return len(tasks)


def _key(task: Task) -> str:
    return sortable(task.not_before) + task.item_id
