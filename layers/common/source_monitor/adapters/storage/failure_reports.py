"""Stores the failures that the outage job has yet to look into."""

import math
from collections.abc import Sequence

from source_monitor.adapters.storage.codec import Codec
from source_monitor.adapters.storage.control_row import ControlRow
from source_monitor.domain.outages import FailureReport
from source_monitor.domain.times import DAY, sortable

# Those that await a `source.down` have a partition of their own, so that no flood of others can bury them.
_AWAITING_DOWN, _OTHERS = "report#down", "report"
_REPORT = Codec(FailureReport)


class FailureReportStore:
    def add(self, report: FailureReport) -> None:
        report_row(report).save()

    def newest(self, limit: int) -> list[FailureReport]:
        """Up to `limit` that await a `source.down`, and as many others."""
        return [
            _REPORT.decode(row.value)
            for partition in (_AWAITING_DOWN, _OTHERS)
            for row in ControlRow.query(partition, scan_index_forward=False, limit=limit, consistent_read=True)
        ]

    def delete(self, reports: Sequence[FailureReport]) -> None:
        ControlRow.delete_all(map(report_row, reports))


def report_row(report: FailureReport) -> ControlRow:
    partition, key = _AWAITING_DOWN if report.awaits_down else _OTHERS, sortable(report.at) + report.source_id
    return ControlRow(partition, key, value=_REPORT.encode(report), expires_at=math.ceil(report.at + DAY))
