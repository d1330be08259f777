"""Stands in for API Gateway's throttle on the routes that have one of their own, which are those open to strangers."""

import threading
import time
from collections.abc import Callable

from source_monitor_cli.local.functions import Function
from source_monitor_cli.local.http_api import Reply, problem


class _TokenBucket:
    def __init__(self, rate: float, burst: float, now: float) -> None:
        self._rate, self._burst, self._tokens, self._filled_at = rate, burst, burst, now

    def take(self, now: float) -> bool:
        self._tokens = min(self._tokens + (now - self._filled_at) * self._rate, self._burst)
        self._filled_at = now
        if self._tokens < 1:
            return False
        self._tokens -= 1
        return True


class RouteThrottles:
    def __init__(self, function: Function, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._lock = clock, threading.Lock()
        routes = (event["Properties"] for event in function.properties["Events"].values())
        self._by_path_prefix = {
            route["Path"].partition("{")[0]: _TokenBucket(
                float(limits["ThrottlingRateLimit"]), float(limits["ThrottlingBurstLimit"]), clock()
            )
            for route in routes
            if (limits := route.get("RouteSettings"))
        }

    def refusal_of(self, target: str) -> Reply | None:
        with self._lock:
            for prefix, bucket in self._by_path_prefix.items():
                if target.startswith(prefix) and not bucket.take(self._clock()):
                    return problem(429, "too_many_requests", "This route takes no more requests just now.")
        return None
