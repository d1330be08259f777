"""A source's rhythm and its WebSub subscription, in words."""

from source_monitor_cli.client import Push, Rhythm
from source_monitor_cli.output.lines import Span
from source_monitor_cli.output.words import duration, listed, relative

_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_BUSY_HOURS = 6
# An even spread would put a quarter of the entries in those hours, two sevenths on the weekend and one on a day.
_MOST = 0.5
_QUIET_WEEKEND = 0.15


def rhythm_fields(rhythm: Rhythm) -> list[tuple[str, Span]]:
    items, polls, delay = rhythm["items_per_day"], rhythm["polls_per_day"], rhythm["expected_delay_minutes"]
    if items is None or polls is None or delay is None:
        return [("Rhythm", "not learned yet")]
    count = f"{polls:,.0f}" if polls >= 100 else f"{polls:.3g}"
    return [
        ("Rhythm", listed(_rate(items), _busy_hours(rhythm["by_hour"]), _busy_days(rhythm["by_hour"]))),
        ("Polls", f"about {count} a day, which find a new entry after {duration(delay * 60)} on average"),
    ]


def push_fields(push: Push | None) -> list[tuple[str, Span]]:
    if push is None:
        return []
    state = listed(
        f"{push['state']} at {push['hub']}",
        f"lease ends {relative(push['expires_at'])}" if push["state"] == "active" else None,
        f"last push {relative(push['last_push_at'])}" if push["last_push_at"] else None,
    )
    return [("Push", (state, "red" if push["state"] == "failed" else "")), ("Push problem", push["detail"] or "")]


def _rate(per_day: float) -> str:
    if per_day >= 1.5:
        return f"about {per_day:,.0f} entries a day"
    return f"about one entry every {duration(86_400 / per_day)}" if per_day >= 0.001 else "hardly any entries now"


def _busy_hours(by_hour: list[float]) -> str:
    shares = [sum(sum(by_hour[hour % 24 :: 24]) for hour in range(first, first + _BUSY_HOURS)) for first in range(24)]
    first = shares.index(max(shares))
    if shares[first] < _MOST:
        return "spread over the day"
    return f"mostly from {first:02}:00 to {(first + _BUSY_HOURS) % 24:02}:00 UTC"


def _busy_days(by_hour: list[float]) -> str | None:
    shares = [sum(by_hour[24 * day : 24 * day + 24]) for day in range(7)]
    if max(shares) >= _MOST:
        return f"on {_DAYS[shares.index(max(shares))]}s"
    return "seldom on weekends" if sum(shares[5:]) < _QUIET_WEEKEND else None
