"""Files that commands read and write. A dash is the standard stream."""

import sys
from pathlib import Path

import typer

from source_monitor_cli.exits import CommandError


def read_file(name: str) -> bytes:
    if name == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise CommandError("Pipe its content in, or name a file")
        return sys.stdin.buffer.read()
    try:
        return Path(name).read_bytes()
    except OSError as error:
        advice = "; download it first, or for one feed use `source-monitor add`" if "://" in name else ""
        raise CommandError(f"Cannot read {name}: {error.strerror}{advice}") from None


def write_file(name: str, content: bytes) -> None:
    if name == "-":
        typer.echo(content, nl=False)
        return
    try:
        Path(name).write_bytes(content)
    except OSError as error:
        raise CommandError(f"Cannot write {name}: {error.strerror}") from None
