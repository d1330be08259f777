"""An entry that version 0.1.0 read otherwise keeps its item. The marks in the case file were made by that version."""

import json
from pathlib import Path

import pytest

from source_monitor.domain.seen import Mark, Seen
from source_monitor.formats.feeds.reader import read_feed
from source_monitor.items.rules.first_marks import with_todays_marks
from source_monitor.items.rules.identity import compare
from tests.support.site import Reply

CASES = json.loads((Path(__file__).parents[1] / "cases/first-marks.json").read_text("utf-8"))


def compared(feed, marks):
    seen = Seen(1, tuple(Mark(*line.split()) for line in marks))
    document = read_feed(feed.encode(), None, "https://example.com/feed", 10)
    before = compare(document.entries, seen)
    return before, compare(document.entries, with_todays_marks(seen, document, before).seen)


@pytest.mark.parametrize("name", CASES)
def test_an_unchanged_feed_gives_no_new_item(name):
    before, after = compared(**CASES[name])
    assert before.created
    assert after.created == ()
    assert {mark.item_id for mark in after.seen.current} <= {line.split()[0] for line in CASES[name]["marks"]}


@pytest.mark.parametrize("name", CASES)
def test_an_entry_that_returns_after_the_feed_has_moved_on_is_no_new_item(name):
    seen = Seen(1, (), tuple(Mark(*line.split()) for line in CASES[name]["marks"]))
    other = read_feed(b"<rss><channel><item><guid>other</guid></item></channel></rss>", None, "https://example.com", 10)
    seen = compare(other.entries, seen).seen
    document = read_feed(CASES[name]["feed"].encode(), None, "https://example.com/feed", 10)
    renewed = with_todays_marks(seen, document, compare(document.entries, seen))
    assert compare(document.entries, renewed.seen).created == ()


def test_an_entry_that_was_also_edited_is_an_edit_and_a_new_one_is_new():
    case = CASES["element in a guid"]
    feed = case["feed"].replace("</item>", "<description>More</description></item><item><guid>new</guid></item>")
    _, after = compared(feed, case["marks"])
    assert [[each.entry.guid for each in changes] for changes in (after.updated, after.created)] == [["ac"], ["new"]]


def test_naming_the_encoding_corrects_an_item_that_is_known_by_its_text(stack):
    body = "<rss><channel><item><title>Прилив</title></item></channel></rss>".encode("cp1251")
    source = stack.add(stack.site(Reply(body)).feed_url)
    (garbled,) = stack.items(source)
    stack.fetch(stack.fetch(stack.edit(source, encoding="cp1251")))
    assert [(item["id"], item["title"]) for item in stack.items(source)] == [(garbled["id"], "Прилив")]
    assert [event["type"] for event in stack.events("item.created,item.updated")] == ["item.created", "item.updated"]
