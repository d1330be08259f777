"""Runs calls in threads, so that their waits for the network overlap."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

_Input = TypeVar("_Input")
_Output = TypeVar("_Output")

# This many threads hide DynamoDB's latency, yet stay within one partition's write limit.
WRITERS = 8


def map_in_threads(
    work: Callable[[_Input], _Output], inputs: Sequence[_Input], threads: int = WRITERS
) -> list[_Output]:
    """Results come in order. An exception is raised only after every input has had its turn."""
    if len(inputs) <= 1:
        return [work(each) for each in inputs]
    with ThreadPoolExecutor(min(threads, len(inputs))) as pool:
        futures = [pool.submit(copy_context().run, work, each) for each in inputs]
    return [future.result() for future in futures]
