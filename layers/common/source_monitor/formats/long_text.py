"""Works on a very long text in pieces, so that memory never holds several copies of it.

Python stores each character of a text as wide as its widest, so one emoji makes 32 MB of English take 128 MB.
"""

import re
from collections.abc import Iterable, Iterator
from io import StringIO

MAX_TEXT_BYTES = 32 * 1024 * 1024
PIECE_CHARACTERS = 64 * 1024
CUT_MARK = " [...]"

_LONGEST_REFERENCE = 50
_WIDER_THAN = {1: re.compile("[^\x00-\xff]"), 2: re.compile("[^\x00-\uffff]")}


class TextAllowance:
    """Counts the memory that pieces will take once they are one text."""

    def __init__(self) -> None:
        self._length, self._width = 0, 1

    def takes(self, piece: str) -> bool:
        self._length += len(piece)
        while not piece.isascii() and self._width in _WIDER_THAN and _WIDER_THAN[self._width].search(piece):
            self._width *= 2
        return self._length * self._width <= MAX_TEXT_BYTES


def joined(pieces: Iterable[str]) -> str:
    """Joins as many of the pieces as fit in MAX_TEXT_BYTES, and marks the cut if that is not all."""
    text, allowance = StringIO(), TextAllowance()
    for piece in pieces:
        if not allowance.takes(piece):
            text.write(CUT_MARK)
            break
        text.write(piece)
    return text.getvalue()


def fitted(text: str) -> str:
    return text if len(text) <= MAX_TEXT_BYTES // 4 else joined(pieces_of(text))


def pieces_of(text: str, start: int = 0, end: int | None = None) -> Iterator[str]:
    """No piece ends inside a reference such as `&amp;`, or inside a CR LF."""
    end = len(text) if end is None else end
    while end - start > PIECE_CHARACTERS:
        cut = start + PIECE_CHARACTERS
        reference = text.rfind("&", cut - _LONGEST_REFERENCE, cut)
        cut = reference if reference > 0 else cut - (text[cut - 1] == "\r")
        yield text[start:cut]
        start = cut
    yield text[start:end]
