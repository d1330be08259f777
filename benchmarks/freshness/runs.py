"""The runs that are reported for a trace."""

from bisect import bisect_right
from collections import defaultdict
from typing import Any

from benchmarks.freshness.replay import FeedResult, Mapper, replay, summary
from benchmarks.freshness.schedules import Fixed, Miniflux, Ours
from benchmarks.freshness.traces import Trace
from source_monitor.domain.settings import Settings
from source_monitor.domain.times import HOUR

_OURS = {
    "multiplicative": Ours(Settings(learned_schedule_enabled=False)),
    "learned": Ours(Settings()),
    "undated": Ours(Settings(), date_error=None),
    "misdated": Ours(Settings(), date_error=-7 * HOUR),
}
_OTHER_EFFORTS = (0.25, 0.5, 2)
# The entries a day at which each band of feeds begins.
_BANDS = {
    0: "Under one a week",
    1 / 7: "One a week to one a day",
    1: "1 to 5 a day",
    5: "5 to 25 a day",
    25: "Over 25 a day",
}


def compare(trace: Trace, mapper: Mapper = map) -> dict[str, Any]:
    runs = {name: replay(schedule, trace, mapper) for name, schedule in _OURS.items()}
    runs["fixed"] = replay(Fixed(summary(runs["multiplicative"])["polls_per_feed_day"]), trace)
    runs["miniflux"] = replay(Miniflux(), trace)
    by_rate = {name: _by_rate(runs[name]) for name in ("multiplicative", "learned")}
    return {name: summary(feeds) for name, feeds in runs.items()} | {"by_rate": by_rate}


def sweep_efforts(trace: Trace, compared: dict[str, Any], mapper: Mapper = map) -> dict[str, list[dict[str, float]]]:
    """The learned schedule at several efforts, and fixed intervals with as many polls."""
    runs = {effort: summary(replay(Ours(Settings(poll_effort=effort)), trace, mapper)) for effort in _OTHER_EFFORTS}
    learned = [run | {"effort": effort} for effort, run in sorted((runs | {1: compared["learned"]}).items())]
    return {"learned": learned, "fixed": [summary(replay(Fixed(run["polls_per_feed_day"]), trace)) for run in learned]}


def _by_rate(feeds: list[FeedResult]) -> dict[str, dict[str, float]]:
    bands, starts = defaultdict(list), list(_BANDS)
    for feed in sorted(feeds, key=lambda feed: feed.entries):
        if feed.entries:
            bands[_BANDS[starts[bisect_right(starts, feed.entries / feed.days) - 1]]].append(feed)
    return {band: summary(members) | {"feeds": len(members)} for band, members in bands.items()}
