"""Runs a contender (a program whose CPU and memory are counted) in a process of its own."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

ROOT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Cost:
    result: Any
    cpu_seconds: float
    wall_seconds: float
    cpu_seconds_since_start: float
    peak_mb: float
    output: str


class Child:
    def __init__(self, requests: IO[str], replies: IO[str], output: IO[str]) -> None:
        self._requests, self._replies, self._output = requests, replies, output

    def ask(self, request: object) -> Cost:
        print(json.dumps(request), file=self._requests, flush=True)
        if not (reply := self._replies.readline()):
            raise RuntimeError(f"A contender died, having printed:\n{self._output.read()[-2000:]}")
        return Cost(**json.loads(reply), output=self._output.read())


@contextmanager
def child(contender: str, environment: Mapping[str, str]) -> Iterator[Child]:
    """The process gets only `environment`, so that the user's proxies, bundles and credentials play no part."""
    reading, writing = os.pipe()
    command = [sys.executable, "-m", f"benchmarks.contenders.{contender}", str(writing)]
    with (
        tempfile.NamedTemporaryFile() as log,
        Path(log.name).open() as output,
        os.fdopen(reading) as replies,
        subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=log, env=environment, cwd=ROOT, pass_fds=[writing], text=True
        ) as process,
    ):
        os.close(writing)
        assert process.stdin
        yield Child(process.stdin, replies, output)
