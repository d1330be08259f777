"""The names of webhooks and output feeds. No two may share one, and a stack with no sources can have some already."""

from collections.abc import Iterable

from source_monitor.adapters.storage.codec import Codec
from source_monitor.domain.output_feeds import OutputFeed
from source_monitor.domain.subscriptions import Receiver
from source_monitor_cli.backup.row_kinds import CURSORS, OUTPUT_FEEDS, text_of
from source_monitor_cli.backup.store import CONTROL, BackupError, Store
from source_monitor_cli.local.disk.row_json import Row

_RECEIVER, _FEED = Codec(Receiver), Codec(OutputFeed)


def ids_by_name(control_rows: Iterable[Row]) -> dict[str, str]:
    return {name: text_of(row, "sk") for row in control_rows if (name := _name_of(row))}


def require_free_names(archived: dict[str, str], store: Store) -> None:
    rows = (row for partition in (CURSORS, OUTPUT_FEEDS) for page in store.pages(CONTROL, partition) for row in page)
    if taken := sorted(name for name, its_id in ids_by_name(rows).items() if archived.get(name, its_id) != its_id):
        raise BackupError(
            f"The backup has its own {' and '.join(taken)}, and a name is used only once. "
            f"Remove or rename the namesakes in {store.name} first."
        )


def _name_of(row: Row) -> str | None:
    if text_of(row, "pk") == OUTPUT_FEEDS:
        return f"output feed {_FEED.decode(text_of(row, 'x')).search.name}"
    name = _RECEIVER.decode(text_of(row, "x")).name if text_of(row, "pk") == CURSORS else None
    return name and f"webhook {name}"
