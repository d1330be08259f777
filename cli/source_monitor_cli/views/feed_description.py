"""Prints what a feed says of itself."""

from source_monitor_cli.client import FeedDescription
from source_monitor_cli.output.lines import note, say, say_fields
from source_monitor_cli.output.words import listed


def say_feed_description(feed: FeedDescription, source_id: str) -> None:
    if feed["format"] is None:
        note(f"No description has been read yet. `source-monitor fetch {source_id} --full` reads the feed again.")
        return
    say((feed["title"] or "(no title)", "bold"))
    say_fields(
        ("Description", feed["description"]),
        ("Format", feed["format"]),
        ("Language", feed["language"]),
        ("Author", feed["author"]),
        ("Image", feed["image_url"]),
        ("Categories", listed(*feed["categories"])),
        ("Podcast guid", feed["podcast_guid"]),
        ("Complete", "it will have no more entries" if feed["complete"] else None),
    )
