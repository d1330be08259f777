"""Each sample response, from the socket to the API."""

import json
from pathlib import Path

import pytest

from tests.support.site import Reply

CASES = sorted((Path(__file__).parents[1] / "cases/responses").iterdir())


def is_like(item, wanted):
    content = item["content"] or ""
    return (
        all(item[key] == wanted[key] for key in ("title", "url", "guid", "author", "published_at") if key in wanted)
        and wanted.get("enclosure_url") in [None, *(enclosure["url"] for enclosure in item["enclosures"])]
        and all(text in content for text in wanted.get("content_contains", []))
        and not any(text in content for text in wanted.get("content_lacks", []))
    )


def assert_as_expected(stack, source, wanted):
    log, items = stack.logs(source)[0], [stack.item(item) for item in stack.items(source)]
    assert (log["outcome"], log["error_category"]) == (wanted["outcome"], wanted.get("error_category"))
    assert len(items) == wanted["item_count"]
    if "warning" in wanted:
        assert wanted["warning"] in source["warnings"]
    if "blocked_by" in wanted:
        assert log["error"]["blocked_by"] in wanted["blocked_by"]
    for expected in wanted.get("items", []):
        assert any(is_like(item, expected) for item in items), expected


@pytest.mark.parametrize("folder", CASES, ids=lambda folder: folder.name)
def test_a_response_is_stored_or_classified_as_expected(stack, folder):
    site = stack.site()
    case = json.loads((folder / "response.json").read_text("utf-8").replace("{{BASE}}", site.url("/")))
    site.serve(Reply((folder / "body").read_bytes(), case["status"], case["headers"]))
    source = stack.add(site.feed_url)
    assert_as_expected(stack, source, case["expect"])
    if "expect_after_second" in case:
        site.serve(Reply((folder / "body.2").read_bytes(), case["status"], case["headers"]))
        assert_as_expected(stack, stack.fetch(source), case["expect_after_second"])
