"""Prints a table of background jobs, or one job in full."""

from collections.abc import Iterable

from source_monitor_cli.client import Job
from source_monitor_cli.output.lines import Span, Style, say_fields
from source_monitor_cli.output.table import Column, say_table
from source_monitor_cli.output.words import listed, moment, relative

_STYLES: dict[str, Style] = {"done": "green", "failed": "red"}


def say_jobs(jobs: Iterable[Job]) -> int:
    columns = [Column("ID"), Column("STATUS"), Column("WHEN"), Column("RESULT", may_cut=True)]
    return say_table(
        columns,
        (
            [each["id"], _status(each), relative(each["finished_at"] or each["requested_at"]), result_of(each)]
            for each in jobs
        ),
    )


def say_job(job: Job) -> None:
    say_fields(
        ("ID", job["id"]),
        ("Kind", f"{job['kind']}, on the {job['queue']} queue"),
        ("Source", job["source_id"]),
        ("Status", _status(job)),
        ("Result", result_of(job)),
        ("Requested", moment(job["requested_at"])),
        ("Finished", moment(job["finished_at"])),
    )


def result_of(job: Job) -> str:
    return job["detail"] or listed(*(f"{name.replace('_', ' ')}: {count:,}" for name, count in job["counts"].items()))


def _status(job: Job) -> Span:
    return job["status"], _STYLES.get(job["status"], "")
