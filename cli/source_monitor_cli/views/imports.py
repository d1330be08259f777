"""Prints an import's progress, total and rows."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from source_monitor_cli.client import Import, ImportRow
from source_monitor_cli.output.lines import Span, Style, say, wrapped
from source_monitor_cli.output.table import Column, say_table
from source_monitor_cli.output.words import counted, relative

_STYLES: dict[str, Style] = {"created": "green", "rejected": "red"}


@contextmanager
def progress_bar() -> Iterator[Callable[[Import], None]]:
    # rich.progress is imported late, since it would make every other command start a third slower.
    from rich import progress
    from rich.console import Console

    columns = ("Importing", progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False, disable=not sys.stderr.isatty()
    ) as bar:
        task = bar.add_task("", total=None)
        yield lambda seen: bar.update(task, total=seen["total"], completed=seen["processed"])


def say_total(total: Import) -> None:
    rows = counted(total["total"], "row")
    read = rows if total["status"] == "done" else f"{total['processed']:,} of {rows} ({total['status']})"
    created = "would be created" if total["dry_run"] else "created"
    say(
        f"Dry run of {read}: " if total["dry_run"] else f"{read}: ",
        (f"{total['created']:,} {created}", "green"),
        f", {counted(total['duplicate'], 'duplicate')}, ",
        (f"{total['rejected']:,} rejected", "red" if total["rejected"] else ""),
    )
    if total["tagged"]:
        say(f"{counted(total['tagged'], 'existing source')} {'would get' if total['dry_run'] else 'got'} further tags")
    if total["lacking_tags"]:
        say(f"Tags were not added to {counted(total['lacking_tags'], 'existing source')}")
    for text, rows_with_it in total["notes"].items():
        say((f"{text} ({counted(rows_with_it, 'row')})", "yellow"))


def say_imports(imports: Iterable[Import]) -> int:
    counts = (Column(title, is_number=True) for title in ("ROWS", "CREATED", "DUPLICATE", "REJECTED"))
    return say_table(
        [Column("ID"), Column("STARTED"), Column("STATUS"), *counts, Column("FILE", may_cut=True)],
        map(_import, imports),
    )


def _import(each: Import) -> list[Span]:
    status = f"{each['status']} (dry run)" if each["dry_run"] else each["status"]
    counts = (f"{count:,}" for count in (each["total"], each["created"], each["duplicate"], each["rejected"]))
    return [each["id"], relative(each["requested_at"]), status, *counts, each["name"] or ""]


def rejection(row: ImportRow) -> list[str]:
    """Returns the lines that say why a row was rejected. They are wrapped, since a cut could hide the reason."""
    what = row["text"] or row["feed_url"] or row["name"] or "(no address)"
    place = f"Row {row['number']} rejected" + (f", on line {row['line']}" if row["line"] else "")
    first, *rest = wrapped(f"{place}: {what}: {row['detail']}", indent=2)
    return [first, *(f"  {line}" for line in rest)]


def say_rows(rows: Iterable[ImportRow]) -> None:
    columns = [
        Column("ROW", is_number=True),
        Column("LINE", is_number=True),
        Column("RESULT"),
        Column("URL", may_cut=True),
        Column("DETAIL", may_cut=True),
    ]
    say_table(columns, map(_row, rows))


def _row(row: ImportRow) -> list[Span]:
    result = row["result"]
    return [
        str(row["number"]),
        str(row["line"] or ""),
        (result, _STYLES.get(result, "")),
        row["text"] or row["feed_url"],
        row["detail"] or row["source_id"] or "",
    ]
