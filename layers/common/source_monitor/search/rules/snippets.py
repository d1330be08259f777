"""Picks the passage of an item that shows why it was found."""

import re
from itertools import islice

from source_monitor.domain.query import ItemText, Query, TextField
from source_monitor.search.rules.searches import wanted_phrases
from source_monitor.search.rules.words import words_of

# A snippet is three pieces. Each ends at a space if one is near.
_PIECE = re.compile(r".{1,70}\S{0,30}", re.DOTALL)
# A longer phrase might not fit in two pieces.
_MOST_WORDS = 6


def snippet_of(query: Query, text: ItemText) -> str:
    """Plain text around the first match in the item's body, or else its start."""
    wanted = [
        " " + " ".join(each.words[:_MOST_WORDS]) + ("" if each.prefix else " ")
        for each in wanted_phrases(query)
        if each.field is TextField.ANY
    ]
    bodies = [body for body in (text.content, text.summary, text.scraped) if body]
    for body in bodies if wanted else ():
        if (start := _start_of_match(wanted, body)) is not None:
            return _passage(body, start)
    return _passage(bodies[0] if bodies else text.title, 0)


def _start_of_match(wanted: list[str], body: str) -> int | None:
    """Where the piece before the first match starts. A phrase may reach from that piece into the next."""
    start, words_before = 0, list[str]()
    for piece in _PIECE.finditer(body):
        words = words_of(piece[0])
        folded = f" {' '.join(words_before + words)} "
        if any(phrase in folded for phrase in wanted):
            return start
        start, words_before = piece.start(), words
    return None


def _passage(body: str, start: int) -> str:
    passage = "".join(piece[0] for piece in islice(_PIECE.finditer(body, start), 3))
    return ("…" if start else "") + " ".join(passage.split()) + ("…" if start + len(passage) < len(body) else "")
