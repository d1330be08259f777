"""Counts sources, a page at a time."""

from collections import Counter
from collections.abc import Sequence

from source_monitor.domain.fleet import Totals
from source_monitor.domain.source import Health, HealthStatus, Source

# Only the worst domains and the commonest tags are carried from page to page, so the smaller counts are lower bounds.
_KEYS_KEPT = 200


def totals_including(totals: Totals, sources: Sequence[Source]) -> Totals:
    failing = [(source.domain, error) for source in sources if (error := source.health.last_error)]
    active = [source.health for source in sources if source.config.active]
    errors = [health.last_error for health in active if health.last_error]
    return Totals(
        counted_at=totals.counted_at,
        total=totals.total + len(sources),
        inactive=totals.inactive + sum(not source.config.active for source in sources),
        with_warnings=totals.with_warnings + sum(bool(source.polling.warnings) for source in sources),
        by_health=_added(totals.by_health, [source.health.status.value for source in sources]),
        failing_by_category=_added(totals.failing_by_category, [error.category.value for _, error in failing]),
        failing_by_domain=_added(totals.failing_by_domain, [domain for domain, _ in failing]),
        by_tag=_added(totals.by_tag, [tag for source in sources for tag in source.config.tags]),
        down=totals.down + sum(health.down_since is not None for health in active),
        needing_attention=totals.needing_attention + sum(map(_needs_attention, active)),
        active_failing=totals.active_failing + len(errors),
        misconfigured=_added(totals.misconfigured, [error.message for error in errors if error.is_our_fault]),
    )


def _needs_attention(health: Health) -> bool:
    return health.down_since is not None or health.status not in (HealthStatus.HEALTHY, HealthStatus.IMPROVING)


def _added(counts: dict[str, int], keys: list[str]) -> dict[str, int]:
    return dict((Counter(counts) + Counter(keys)).most_common(_KEYS_KEPT))
