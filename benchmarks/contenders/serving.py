"""A contender's loop: runs each request from standard input, and writes its cost to the descriptor in argv."""

import json
import os
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any


def serve(work: Callable[[Any], object]) -> None:
    with os.fdopen(int(sys.argv[1]), "w", buffering=1) as replies:
        for line in sys.stdin:
            request = json.loads(line)
            cpu, wall = time.process_time(), time.perf_counter()
            result = work(request)
            sys.stdout.flush()
            cost = {"cpu_seconds": time.process_time() - cpu, "wall_seconds": time.perf_counter() - wall}
            totals = {"cpu_seconds_since_start": time.process_time(), "peak_mb": _peak_mb()}
            print(json.dumps({"result": result} | cost | totals), file=replies)


def _peak_mb() -> float:
    # getrusage would report the parent's peak, which survives an exec.
    (kilobytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kilobytes) / 1024
