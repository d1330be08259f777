import logging
import time

from source_monitor_cli.local.console import Terminal

FETCH = {"url": "https://example.com/feed", "http_status": 200, "duration_ms": 12, "next_fetch_reason": "interval"}


def shown(capsys, level, message, **fields):
    logger = logging.getLogger("source_monitor.fetching.example")
    with Terminal().showing_logs():
        logger.handle(logger.makeRecord(logger.name, level, "", 0, message, (), None, extra=fields))
    return [line.partition(" ")[2] for line in capsys.readouterr().out.splitlines()]


def test_a_fetch_is_one_line(capsys):
    fields = FETCH | {"outcome": "fetched", "items_created": 3, "next_fetch_at": time.time() + 3600}
    assert shown(capsys, logging.INFO, "fetch", **fields) == [
        "fetched   https://example.com/feed  3 new  (HTTP 200, 12 ms, next in 60 min: interval)"
    ]


def test_a_feeds_text_stays_text(capsys):
    (line,) = shown(capsys, logging.WARNING, "fetch", **FETCH, outcome="failed", error="a\x1b[2J\nb\u202e[red]:smile:")
    assert "a [2J b [red]:smile:" in line


def test_of_other_records_only_warnings_and_errors_show(capsys):
    assert shown(capsys, logging.INFO, "tick") == []
    assert shown(capsys, logging.WARNING, "behind") == ["warning   behind"]
