"""`source-monitor up` polling 1,000 feeds for the first time and then again, while its API is asked for pages."""

import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles
from typing import Any

import requests

from benchmarks.harness.documents import document
from benchmarks.harness.sites import Sites, running_sites

_FEEDS = 1000
_SITES = 250
_TOKEN = "benchmark-token"
_TIMEOUT_SECONDS = 600
_PAUSE_SECONDS = 0.25


class _Api:
    def __init__(self, url: str, session: requests.Session) -> None:
        self._url, self._session = url, session
        session.trust_env = False
        session.headers["Authorization"] = f"Bearer {_TOKEN}"

    def call(self, method: str, path: str, **options: Any) -> Any:
        response = self._session.request(method, self._url + path, timeout=30, **options)
        response.raise_for_status()
        return response.json()

    def sources(self) -> Iterator[dict[str, Any]]:
        query = {"limit": 200}
        while True:
            page = self.call("GET", "/v1/sources", params=query)
            yield from page["data"]
            if not page["next_cursor"]:
                return
            query["cursor"] = page["next_cursor"]


def measure() -> dict[str, Any]:
    with running_sites() as sites, requests.Session() as session:
        urls = [sites.add(feed % _SITES, document(feed)) for feed in range(_FEEDS)]
        console = sites.folder / "console"
        with _running_local_mode(sites, console) as url:
            api = _Api(url, session)
            api.call("POST", "/v1/imports", data="\n".join(urls), headers={"Content-Type": "text/plain"})
            first = _time_api_until(api, console, "20 new")
            api.call("POST", "/v1/sources/bulk", json={"action": "fetch", "all": True})
            again = _time_api_until(api, console, "unchanged")
            if [source["health_status"] for source in api.sources()] != ["healthy"] * _FEEDS:
                raise RuntimeError("The sweep left sources that are not healthy")
    return {"first_fetch": first, "not_modified": again}


def _time_api_until(api: _Api, console: Path, result: str) -> dict[str, float]:
    """Times API requests until the console has shown `result` for every feed."""
    began, latencies = time.perf_counter(), []
    while console.read_text().lower().count(result) < _FEEDS:
        asked = time.perf_counter()
        if asked - began > _TIMEOUT_SECONDS:
            raise RuntimeError(f"Local mode did not finish its sweep:\n{console.read_text()[-2000:]}")
        api.call("GET", "/v1/sources", params={"limit": 50})
        latencies.append(1000 * (time.perf_counter() - asked))
        time.sleep(_PAUSE_SECONDS)
    return {
        "seconds": time.perf_counter() - began,
        "api_median_ms": median(latencies),
        "api_p95_ms": quantiles(latencies, n=20, method="inclusive")[-1],
        "api_max_ms": max(latencies),
    }


@contextmanager
def _running_local_mode(sites: Sites, console: Path) -> Iterator[str]:
    # The import's pace and the tick are sped up, or their waits would be measured instead of the work.
    environment = sites.trust | {
        "SOURCE_MONITOR_ALLOW_PRIVATE_NETWORKS": "true",
        "SOURCE_MONITOR_API_TOKEN": _TOKEN,
        "SOURCE_MONITOR_IMPORT_FETCHES_PER_MINUTE": "60000",
        # The feeds name websites that do not exist, so no icon is looked for.
        "SOURCE_MONITOR_FAVICONS_ENABLED": "false",
        "XDG_STATE_HOME": str(sites.folder),
        "PYTHONUNBUFFERED": "1",
    }
    program = Path(sys.executable).with_name("source-monitor")
    command = [str(program), "up", "--port", "0", "--tick", "2", "--data", str(sites.folder / "data")]
    with console.open("w") as output, subprocess.Popen(command, stdout=output, env=environment) as process:
        try:
            while not (found := re.search(r"API +(http://\S+)\n", console.read_text())):
                if process.poll() is not None:
                    raise RuntimeError("Local mode did not start")
                time.sleep(0.1)
            yield found[1]
        finally:
            process.terminate()
