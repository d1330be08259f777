import json
from pathlib import Path

import pytest

from source_monitor.domain.errors import ParsingError
from source_monitor.domain.times import rfc3339
from source_monitor.formats.feeds.reader import is_feed, read_feed
from source_monitor.formats.html.markup import sanitised

BASE = "https://feeds.example/harbour/"
FOLDERS = sorted((Path(__file__).parents[2] / "cases/responses").iterdir())


def load(folder):
    case = json.loads((folder / "response.json").read_text("utf-8").replace("{{BASE}}", BASE))
    return pytest.param(
        (folder / "body").read_bytes(), case["headers"].get("Content-Type"), case["expect"], id=folder.name
    )


CASES = [load(folder) for folder in FOLDERS]


def matches(entry, wanted):
    content = sanitised(entry.content_html or entry.summary_html or "", entry.base_url)
    seen = {
        "title": entry.title,
        "url": entry.link,
        "guid": entry.guid,
        "author": entry.author,
        "published_at": entry.published_at and rfc3339(entry.published_at),
        "enclosure_url": entry.enclosures and entry.enclosures[0].url,
        "content_contains": [text for text in wanted.get("content_contains", ()) if text in content],
        "content_lacks": [text for text in wanted.get("content_lacks", ()) if text not in content],
    }
    return all(seen[key] == value for key, value in wanted.items())


@pytest.mark.parametrize(("body", "content_type", "wanted"), [c for c in CASES if c.values[2]["outcome"] == "fetched"])
def test_a_sample_feed_gives_its_entries(body, content_type, wanted):
    document = read_feed(body, content_type, f"{BASE}feed", 100)
    assert is_feed(body, content_type)
    assert len(set(document.entries)) == wanted["item_count"]
    assert [item for item in wanted.get("items", ()) if not any(matches(e, item) for e in document.entries)] == []
    assert document.undecodable or "warning" not in wanted


@pytest.mark.parametrize(("body", "content_type", "wanted"), [c for c in CASES if c.values[2]["outcome"] != "fetched"])
def test_any_other_sample_is_no_feed(body, content_type, wanted):
    assert not is_feed(body, content_type)
    with pytest.raises(ParsingError):
        read_feed(body, content_type, BASE, 100)
