"""`python -m benchmarks.freshness [TRACE.json]` prints a table, and then the same figures as one line of JSON."""

import argparse
import json
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.freshness.runs import compare, sweep_efforts
from benchmarks.freshness.tables import comparison_rows
from benchmarks.freshness.traces import generated_trace, read_trace


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.freshness", description="Replay publication times.")
    parser.add_argument("trace", nargs="?", type=Path, help="without one, a trace is generated")
    parser.add_argument("--efforts", action="store_true", help="also replay other values of poll_effort")
    arguments = parser.parse_args()
    try:
        trace = read_trace(arguments.trace) if arguments.trace else generated_trace()
    except (OSError, ValueError, KeyError, TypeError) as error:
        parser.error(f"cannot use {arguments.trace} as a trace: {error!r}")
    with ProcessPoolExecutor() as pool:
        figures = compare(trace, pool.map) | {"feeds": len(trace.feeds), "generated": not arguments.trace}
        if arguments.efforts:
            figures["efforts"] = sweep_efforts(trace, figures, pool.map)
    for first, *rest in comparison_rows(figures):
        print(first.ljust(40), *(cell.rjust(22) for cell in rest))
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
