"""Lays notices out as one chat message: in full if they are few, and as a digest of one line each if not."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from source_monitor.delivery.rules.chat_markup import ChatMarkup
from source_monitor.delivery.rules.notices import Notice, counted
from source_monitor.domain.events import EventType

_MOST_IN_FULL = 3
# A burst that would fill more digests than this gets one, which counts what it has no room to name.
_MOST_DIGESTS = 5
_ROOM_FOR_THE_COUNTS = 450
_TROUBLE, _RELIEF = "🔴 ", "🟢 "
# Each type's sign, and what it is called when it is only counted.
_TYPES = {
    EventType.ITEM_CREATED: ("", "new item", ""),
    EventType.ITEM_UPDATED: ("", "updated item", ""),
    EventType.ITEM_SCRAPED: ("", "scraped item", ""),
    EventType.SOURCE_DOWN: (_TROUBLE, "source", " down"),
    EventType.SOURCE_UP: (_RELIEF, "source", " no longer down"),
    EventType.SOURCE_AUTO_PAUSED: (_TROUBLE, "source", " paused"),
    EventType.SOURCE_RECOVERED: (_RELIEF, "source", " recovered"),
    EventType.SOURCE_MOVED: ("", "source", " moved"),
    EventType.SOURCE_WARNING: ("🟡 ", "warning", ""),
    EventType.SOURCE_CREATED: ("", "source", " added"),
    EventType.SOURCE_DELETED: ("", "source", " deleted"),
    EventType.OUTAGE_STARTED: (_TROUBLE, "outage", " started"),
    EventType.OUTAGE_ENDED: (_RELIEF, "outage", " ended"),
}


def notices_for_one_message(notices: Sequence[Notice], markup: ChatMarkup) -> int:
    """How many of the waiting notices the next message should take."""
    named = len(_lines_that_fit(notices, markup))
    return len(notices) if len(notices) > _MOST_DIGESTS * named else named


def chat_text(notices: Sequence[Notice], markup: ChatMarkup) -> str:
    # After a crash the log can hold an event twice.
    notices = list(dict.fromkeys(notices))
    if len(notices) <= _MOST_IN_FULL:
        text = "\n\n".join(_in_full(notice, markup) for notice in notices)
        if _length(text) <= markup.max_length:
            return text
    # Word of sources and outages goes first, so that a flood of items cannot crowd it out.
    ordered = sorted(notices, key=lambda notice: notice.type.is_about_an_item)
    lines = _lines_that_fit(ordered, markup)
    if rest := ordered[len(lines) :]:
        lines.append(f"… and also {_counts([notice.type for notice in rest])}.")
    return "\n".join(lines)


def stand_in_text(types: Sequence[EventType]) -> str:
    """Takes the place of a message that was refused as malformed, and so holds no text from a feed."""
    return f"Source Monitor left out a message that this chat refused as malformed. It told of {_counts(types)}."


def _in_full(notice: Notice, markup: ChatMarkup) -> str:
    return "\n".join([_headline(notice, markup), *(f"> {markup.text(line)}" for line in notice.details)])


def _headline(notice: Notice, markup: ChatMarkup) -> str:
    title = markup.link(notice.title, notice.url) if notice.url else markup.text(notice.title)
    line = _TYPES[notice.type][0] + title + (f" — {markup.text(notice.aside)}" if notice.aside else "")
    # Escaping can multiply a link's length. Without one, a line always fits.
    too_long = notice.url and _length(line) + 3 > markup.max_length - _ROOM_FOR_THE_COUNTS
    return _headline(replace(notice, url=None), markup) if too_long else line


def _lines_that_fit(notices: Sequence[Notice], markup: ChatMarkup) -> list[str]:
    lines = [f"• {_headline(notice, markup)}" for notice in notices]
    ends = accumulate(_length(line) + 1 for line in lines)
    return [line for line, end in zip(lines, ends, strict=True) if end <= markup.max_length - _ROOM_FOR_THE_COUNTS]


def _counts(types: Sequence[EventType]) -> str:
    return ", ".join(counted(number, _TYPES[kind][1]) + _TYPES[kind][2] for kind, number in Counter(types).items())


def _length(text: str) -> int:
    """In UTF-16 units, the stricter of the two ways in which a service may count characters."""
    return len(text.encode("utf-16-le")) // 2
