"""Writes OPML that other readers understand and that reads back exactly."""

from collections import defaultdict
from collections.abc import Iterable
from html import escape
from urllib.parse import quote

from source_monitor.domain.document import ListedFeed
from source_monitor.formats.values import one_line, printable

# A feed stands in one folder, and OPML's `category` cannot hold a comma or a slash, so this lists every tag,
# percent-encoded.
EXACT_TAGS = "sourceMonitorTags"

_OPENING = '<?xml version="1.0" encoding="UTF-8"?>\n<opml version="2.0">\n'
_HEAD = "  <head><title>Source Monitor</title></head>\n"


def write_opml(feeds: Iterable[ListedFeed]) -> bytes:
    """Each feed once, in the folder of its first tag."""
    by_folder: defaultdict[str | None, list[str]] = defaultdict(list)
    for feed in feeds:
        by_folder[one_line(feed.tags[0]) if feed.tags else None].append(_outline(feed))
    lines = []
    for folder, outlines in by_folder.items():
        if folder:
            lines.append(f"    <outline{_attributes(text=folder, title=folder)}>\n")
            lines.extend(f"      {outline}\n" for outline in outlines)
            lines.append("    </outline>\n")
        else:
            lines.extend(f"    {outline}\n" for outline in outlines)
    return f"{_OPENING}{_HEAD}  <body>\n{''.join(lines)}  </body>\n</opml>\n".encode()


def _outline(feed: ListedFeed) -> str:
    folder_says_all = len(feed.tags) < 2 and all(tag == one_line(tag) for tag in feed.tags)
    exact = None if folder_says_all else ",".join(quote(tag, safe=" ", errors="replace") for tag in feed.tags)
    simple = [tag for tag in feed.tags if "," not in tag and "/" not in tag]
    attributes = _attributes(
        type="rss",
        text=feed.name or "",
        title=feed.name,
        xmlUrl=feed.address,
        htmlUrl=feed.website_url,
        category=",".join(f"/{tag}" for tag in simple) if len(feed.tags) > 1 and simple else None,
        **{EXACT_TAGS: exact},
    )
    return f"<outline{attributes}/>"


def _attributes(**given: str | None) -> str:
    return "".join(f' {name}="{escape(printable(value))}"' for name, value in given.items() if value is not None)
