"""Lets one thread use the memory that another has freed."""

import ctypes
import sys

_M_ARENA_MAX = -8


def share_memory_between_threads() -> None:
    """glibc gives threads heaps of their own, so even threads that take turns with large documents would add up.

    Call this before starting any. One heap is no slower, since Python's threads mostly run one at a time.
    """
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 1)
