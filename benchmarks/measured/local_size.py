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
_SOURCES_READ, _SEARCHES = 50, 10
_TOKEN = "benchmark-token"


def measure(sources: int = _SOURCES) -> dict[str, Any]:
    with TemporaryDirectory() as temporary:
        empty, full = Path(temporary, "empty"), Path(temporary, "full")
        fill_folder(full, sources, _ITEMS_EACH, _LOGS_EACH)
        # The first start builds the search index, as it does after an upgrade or a restore.
        first = {folder.name: _start_and_read(folder) for folder in (empty, full)}
        # The two take turns, so that a change in the machine's load falls on both.
        runs = [{folder.name: _start_and_read(folder) for folder in (empty, full)} for _ in range(_STARTS)]
        return {
            folder.name: {
                "start_seconds": median(run[folder.name]["start_seconds"] for run in runs),
                "peak_mb": max(run[folder.name]["peak_mb"] for run in runs),
                "first_peak_mb": first[folder.name]["peak_mb"],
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
        titles = [next(client.items.list(source["id"]))["title"] for source in sources[:_SEARCHES]]
        for title in titles or ["nothing"]:
            if bool(list(client.search.items(f'"{title}"', limit=50))) != bool(titles):
                raise RuntimeError(f"The search for {title} went wrong")
        (peak_kb,) = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    return {"start_seconds": start_seconds, "peak_mb": int(peak_kb) / 1024}


def _wait_until_idle(client: Client) -> None:
    """The background jobs that a start sets off count towards its memory."""
    while True:
        time.sleep(1)
        status: Any = client.status()
        is_busy = any(queue["waiting"] + queue["in_flight"] for queue in status["queues"].values())
        if status["search"]["complete"] and not is_busy:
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
