"""Cleans HTML one piece at a time, and joins the results into what one pass over the whole would give.

An HTML parser builds a tree of all that it is given, and on some markup its time is quadratic. Small pieces bound both.
"""

import re
from collections.abc import Callable
from uuid import uuid4

# Marks where a piece starts and ends, among the tags that the parser adds. No document can guess it.
_SEAM = f'<wbr title="{uuid4().hex}">'
_START_TAG = re.compile(r'<([a-z0-9]++)(?: [a-z-]++="[^"]*+")*+>')
_END_TAGS = re.compile(r"(?:</[a-z0-9]++>)*+")
_MAX_REOPENED = 200


class Stitcher:
    """The results of `cleaned`, followed by `end_tags`, are whole tags and escaped text, and every tag is closed."""

    def __init__(self, end_tags: str = "") -> None:
        # Those of the elements that are open after the pieces so far, innermost first.
        self.end_tags = end_tags

    def cleaned(self, piece: str, clean: Callable[[str], str], *, is_last: bool) -> tuple[str, "Stitcher"]:
        """Returns the piece's result, and the stitcher for the next piece. `clean` must keep `<wbr title>`."""
        opened = self.end_tags[2:-1].split("></")[::-1] if self.end_tags else []
        reopening = "".join(f"<{name}>" for name in opened) + _SEAM if opened else ""
        result = clean(reopening + piece + ("" if is_last else _SEAM))
        if opened:
            head, seam, rest = result.partition(_SEAM)
            carries_on = seam and _START_TAG.findall(head) == opened and not _START_TAG.sub("", head)
            # Misnested tags can make the parser move the reopened elements. Then they are closed, and start anew.
            result = rest if carries_on else self.end_tags + head + rest
        body, seam, tail = result.rpartition(_SEAM)
        if seam and _END_TAGS.fullmatch(tail) and tail.count("<") <= _MAX_REOPENED:
            return body.replace(_SEAM, ""), Stitcher(tail)
        return result.replace(_SEAM, ""), Stitcher()
