"""The domains' meters, in memory."""

from collections.abc import Iterable

from source_monitor.domain.times import Instant


class Domains:
    """Stands in for the product's store of domains. No simulated site asks for a hold."""

    def __init__(self) -> None:
        self.meter_writes = 0
        self._next_free: dict[str, Instant] = {}
        self._on_until: dict[str, Instant] = {}

    def holds_on(self, domains: Iterable[str], now: Instant) -> dict[str, Instant]:
        return {}

    def with_meter_on(self, domains: Iterable[str], now: Instant) -> set[str]:
        return {domain for domain in domains if self._on_until.get(domain, 0) > now}

    def pass_meter(self, domain: str, gap: float, now: Instant, latest: Instant, on_until: Instant | None) -> bool:
        self.meter_writes += 1
        if (turn := max(self._next_free.get(domain, now), now)) > latest:
            return False
        self._next_free[domain] = turn + gap
        if on_until:
            self._on_until[domain] = on_until
        return True
