"""Times, spans and counts as people say them."""

from datetime import UTC, datetime

_UNITS = (("y", 365 * 86400), ("d", 86400), ("h", 3600), ("m", 60))


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def duration(seconds: float) -> str:
    """Uses the largest unit that fits at least twice, or exactly once, so that rounding hides little."""
    for unit, size in _UNITS:
        if seconds >= 2 * size or seconds == size:
            return f"{round(seconds / size)}{unit}"
    return f"{round(seconds)}s"


def seconds_until(time: str) -> float:
    return (datetime.fromisoformat(time) - datetime.now(UTC)).total_seconds()


def relative(time: str | None) -> str:
    if time is None:
        return ""
    seconds = seconds_until(time)
    if abs(seconds) < 1:
        return "now"
    return f"in {duration(seconds)}" if seconds > 0 else f"{duration(-seconds)} ago"


def clock(time: str, form: str = "%m-%d %H:%M:%S") -> str:
    """Formats the time in this machine's time zone."""
    return datetime.fromisoformat(time).astimezone().strftime(form)


def moment(time: str | None) -> str:
    return f"{clock(time, '%Y-%m-%d %H:%M:%S %Z')} ({relative(time)})" if time else ""


def day(time: str | None) -> str:
    return time[:10] if time else ""


def listed(*parts: str | None, separator: str = ", ") -> str:
    return separator.join(filter(None, parts))
