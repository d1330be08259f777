"""Runs the measurements and the simulation, on both cores where they do not disturb each other."""

import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import Any

from benchmarks.freshness import measure as freshness
from benchmarks.measured import large_feeds, local_size, local_sweep, speed, tick, usage
from benchmarks.modelled.polls import worker_times
from benchmarks.search import measure as search
from benchmarks.simulation.outages.scenarios import simulate_outages
from benchmarks.simulation.scenarios import simulate, simulate_adaptive

_Parts = dict[str, Callable[[], dict[str, Any]]]
# A busy second core slows the first, so the comparisons with reader have the machine to themselves.
_ALONE: _Parts = {"speed": speed.measure, "usage": usage.measure, "search": search.measure}
_BESIDE_THE_SIMULATION: _Parts = {
    "local_sweep": local_sweep.measure,
    "local_size": local_size.measure,
    "growth": large_feeds.growth,
    "memory": large_feeds.memory,
    "tick": tick.measure,
    "freshness": freshness.measure,
    "outages": simulate_outages,
}


def run_all() -> dict[str, Any]:
    results = _run(_ALONE)
    times = worker_times(results)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        simulation = pool.submit(
            _run, {"simulation": partial(simulate, times), "adaptive_simulation": partial(simulate_adaptive, times)}
        )
        results |= _run(_BESIDE_THE_SIMULATION)
        results |= simulation.result()
    return results


def _run(parts: _Parts) -> dict[str, Any]:
    results = {}
    for name, measure in parts.items():
        began = time.monotonic()
        results[name] = measure()
        print(f"{name}: {time.monotonic() - began:.0f} s", file=sys.stderr, flush=True)
    return results
