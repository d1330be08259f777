"""The replay as a part of `make bench`, which names a trace in the variable TRACE."""

import os
import sys
from pathlib import Path
from typing import Any

from benchmarks.freshness.runs import compare, sweep_efforts
from benchmarks.freshness.traces import generated_trace, read_trace


def measure() -> dict[str, Any]:
    if not (path := os.environ.get("TRACE")):
        print("No TRACE= was given, so freshness is replayed on a generated trace.", file=sys.stderr)
    trace = read_trace(Path(path)) if path else generated_trace()
    figures = compare(trace)
    return figures | {"efforts": sweep_efforts(trace, figures), "feeds": len(trace.feeds), "generated": not path}
