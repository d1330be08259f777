"""Prints what applying a configuration file changes, its progress and its faults."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from source_monitor_cli.client import FieldDifference
from source_monitor_cli.output.lines import Style, note, say

if TYPE_CHECKING:
    from source_monitor_cli.client.configuration.plans import Change

_SIGNS: dict[str, tuple[str, Style]] = {"created": ("+", "green"), "updated": ("~", "yellow"), "deleted": ("-", "red")}
_FAULTS_SHOWN = 50


@contextmanager
def stages_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Takes a stage's name, how much of it is done, and its size or 0. Without a terminal it shows nothing."""
    # rich.progress is imported late, since it would make every other command start a third slower.
    from rich import progress
    from rich.console import Console

    columns = ("{task.description}", progress.BarColumn(), progress.MofNCompleteColumn())
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False, disable=not sys.stderr.isatty()
    ) as bar:
        task = bar.add_task("Reading the file", total=None)
        yield lambda stage, done, total: bar.update(task, description=stage, completed=done, total=total or done)


def say_changes(changes: Iterable["Change"]) -> None:
    for change in changes:
        if change.result in _SIGNS:
            sign, style = _SIGNS[change.result]
            say((f"{sign} {change.section.removesuffix('s')} ", style), change.label)
            for difference in change.differences:
                if change.result == "updated" or difference["after"] != change.label:
                    say(f"    {difference['field']}: {_difference(difference, is_new=change.result == 'created')}")


def say_counts(counts: Mapping[str, int], *, dry_run: bool) -> None:
    listed = ", ".join(f"{count:,} {result}" for result, count in counts.items())
    say(f"Dry run: would be {listed}" if dry_run else listed)


def say_faults(file: str, faults: Sequence[tuple[int, str]]) -> None:
    for line, detail in faults[:_FAULTS_SHOWN]:
        note((f"{file}, line {line}: ", "red"), detail)
    if len(faults) > _FAULTS_SHOWN:
        note(f"These are the first {_FAULTS_SHOWN}.")


def _difference(difference: FieldDifference, *, is_new: bool) -> str:
    before, after = (json.dumps(value, ensure_ascii=False) for value in (difference["before"], difference["after"]))
    return after if is_new else f"{after} (a secret changes)" if before == after else f"{before} -> {after}"
