import json

import pytest

from source_monitor.delivery import manage_webhooks
from source_monitor.domain.source_config import SOURCE_FIELDS
from source_monitor_api.shapes.apply_shapes import MAX_ENTRIES
from source_monitor_cli.client import InvalidFileError
from source_monitor_cli.client.configuration import checking, plans
from source_monitor_cli.client.configuration.entries import SECTIONS
from source_monitor_cli.client.configuration.reading import read_sections

URL = "https://example.com/feed"
START = f"# Ours\nsources:\n  - feed_url: {URL}\n"


def sources_in(text, encoding="utf-8", **environment):
    return [entry.fields for entry in read_sections(text.encode(encoding), environment, prune=True)["sources"]]


def test_the_fields_and_limits_are_the_apis():
    assert SECTIONS["sources"].keys() == {"id", *SOURCE_FIELDS}
    assert (checking.MAX_WEBHOOKS, plans.CHECKED_AT_ONCE) == (manage_webhooks.MAX_WEBHOOKS, MAX_ENTRIES)


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("name: 007", "007"),
        ("name: 1.10", "1.10"),
        ("external_id: 2031-01-02", "2031-01-02"),
        ("tags: [no, 12:30, null]", ["no", "12:30", "null"]),
        ("tags: sea", ["sea"]),
        ("active: No", False),
        ("max_items: '010'", 10),
        ("max_items: ${COUNT}", 5),
        ("poll_effort: 2", 2.0),
        ('custom_headers: {X-Key: "Bearer ${KEY}", X-Version: 2}', {"X-Key": "Bearer a: #'${b}", "X-Version": "2"}),
        ("name: $5 for $${KEY}", "$5 for ${KEY}"),
    ],
)
def test_a_value_is_read_by_its_fields_type(line, value):
    (source,) = sources_in(f"{START}    {line}", COUNT="5", KEY="a: #'${b}")
    assert source == {"feed_url": URL, line.partition(":")[0]: value}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_reads_the_same(encoding):
    text = f"{START}    name: Café\n---\n".replace("\n", "\r\n")
    assert sources_in(text, encoding) == [{"feed_url": URL, "name": "Café"}]


def test_json_may_have_tabs_and_escaped_emoji():
    sources = [{"feed_url": URL, "name": "🌊 \\ud83c\\udf0a", "active": False}]
    assert sources_in(json.dumps({"sources": sources}, indent="\t").replace("/", "\\/")) == sources


def test_anchors_share_settings_and_an_address_alone_is_an_entry():
    text = f"x-slow: &slow {{max_items: 1, active: no}}\n{START}    max_items: 2\n    <<: *slow\n  - {URL}2"
    assert sources_in(text) == [{"feed_url": URL, "max_items": 2, "active": False}, {"feed_url": f"{URL}2"}]


@pytest.mark.parametrize(
    ("rest", "words"),
    [
        ("    tgas: [a]", "tgas: There is no such field; did you mean tags"),
        ("    name: ${UNSET}", "name needs the environment variable UNSET"),
        ("    name: ${UNSET:-x}", "name has a ${"),
        ("    name: !important hidden", "name starts with !"),
        ("    tags: a, b", "tags takes a list"),
        ("    max_items: 1,000", "max_items takes a whole number"),
        ("    active: maybe", "active takes true or false"),
        ("    custom_headers: {X-Key:hidden}", "custom_headers has a name with no value"),
        ("    custom_headers: {X-Key: ***}", "put quotes around"),
        ("    tags: [${TAG}]", "put quotes around"),
        ("\tname: hidden", "plain spaces"),
        ("```", "Markdown fence"),
        (f"    feed_url: {URL}", "feed_url is on line 3 already"),
        ("  - name: Sea", "feed_url is missing"),
        ("hooks: []", "did you mean webhooks"),
        ("webhooks:", "to delete them all, write webhooks: []"),
        ("--- {sources: []}", "second YAML document"),
        ("    name: \x00", "control character"),
    ],
)
def test_a_fault_names_its_line_and_never_repeats_a_value(rest, words):
    with pytest.raises(InvalidFileError) as raised:
        sources_in(START + rest)
    ((line, detail),) = raised.value.faults
    assert (line, words in detail, "hidden" in detail) == (4, True, False), detail


@pytest.mark.parametrize(("text", "words"), [("# Nothing\n", "empty"), (f"{URL}\n{URL}2", "source-monitor import")])
def test_what_is_no_configuration_is_refused(text, words):
    with pytest.raises(InvalidFileError, match=words):
        sources_in(text)
