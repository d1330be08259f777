"""What a large data folder costs `source-monitor up` in memory and in time to start, against an empty one."""

import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.harness.filled_folder import fill_folder
from source_monitor_cli.client import Client

_SOURCES, _ITEMS_EACH, _LOGS_EACH = 1000, 100, 200
_STARTS = 3
_SOURCES_READ = 50
_TOKEN = "benchmark-token"


def measure(sources: int = _SOURCES) -> dict[str, Any]:
    with TemporaryDirectory() as temporary:
        empty, full = Path(temporary, "empty"), Path(temporary, "full")
        fill_folder(full, sources, _ITEMS_EACH, _LOGS_EACH)
        # The two take turns, so that a change in the machine's load falls on both.
        runs = [{folder.name: _start_and_read(folder) for folder in (empty, full)} for _ in range(_STARTS)]
        return {
            folder.name: {
                "start_seconds": median(run[folder.name]["start_seconds"] for run in runs),
                "peak_mb": max(run[folder.name]["peak_mb"] for run in runs),
                "disk_mb": sum(file.stat().st_size for file in folder.iterdir()) / 2**20,
            }
            for folder in (empty, full)
        }


def _start_and_read(folder: Path) -> dict[str, float]:
    began = time.perf_counter()
    with _running(folder) as (process, client):
        sources = list(client.sources.list(limit=_SOURCES_READ))
        start_seconds = time.perf_counter() - began
        for source in sources:
            items, logs = list(client.items.list(source["id"])), list(client.logs.list(source["id"]))
            if len(items) != _ITEMS_EACH or len(logs) < _LOGS_EACH:
                raise RuntimeError(f"A source has {len(items)} items and {len(logs)} log entries")
        _wait_until_idle(client)
        (peak_kb,) = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    return {"start_seconds": start_seconds, "peak_mb": int(peak_kb) / 1024}


def _wait_until_idle(client: Client) -> None:
    """The background jobs that a start sets off count towards its memory."""
    while True:
        time.sleep(1)
        status: Any = client.status()
        if not any(queue["waiting"] + queue["in_flight"] for queue in status["queues"].values()):
            return


@contextmanager
def _running(folder: Path) -> Iterator[tuple[subprocess.Popen[bytes], Client]]:
    console = folder.with_suffix(".log")
    environment = {"SOURCE_MONITOR_API_TOKEN": _TOKEN, "XDG_STATE_HOME": str(folder.parent)}
    command = [str(Path(sys.executable).with_name("source-monitor")), "up", "--port", "0", "--data", str(folder)]
    with console.open("w") as output, subprocess.Popen(command, stdout=output, env=environment) as process:
        try:
            while not (found := re.search(r"API +(http://\S+)\n", console.read_text())):
                if process.poll() is not None:
                    raise RuntimeError("Local mode did not start")
                time.sleep(0.01)
            with Client(found[1], _TOKEN) as client:
                yield process, client
        finally:
            process.terminate()
