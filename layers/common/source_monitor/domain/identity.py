"""What a source's entries can be known by."""

from enum import StrEnum


class Identity(StrEnum):
    # The guid, else the link, else the enclosure, else the text.
    AUTO = "auto"
    LINK = "link"
    TITLE = "title"
