"""Imports with tags, past imports, and editing many sources at once."""

import re

from playwright.sync_api import expect

URL = "http://127.0.0.1:9/known"


def test_a_preview_offers_an_existing_source_its_tags_and_the_import_is_listed(tab, monitor):
    source = monitor.create(URL, active=False)
    tab.open("/import")
    tab.page.get_by_label("Tags for every feed").fill('sea, "deep"')
    tab.page.get_by_label("Or paste addresses").fill(f"URL,Owner\n{URL},Jo\nhtp://typo,")
    tab.press("Preview")
    expect(tab.region("Rows").get_by_role("listitem")).to_have_text(
        [re.compile("not added: sea"), re.compile("htp://typo.*Line 3")]
    )
    expect(tab.page.get_by_text("The column Owner was not read (1 row)")).to_be_visible()
    tab.press("Add the missing tags to 1 existing source")
    expect(tab.page.get_by_text("1 existing source got further tags")).to_be_visible()
    assert monitor.get(source)["tags"] == ['sea, "deep"']
    tab.go("/import")
    expect(tab.region("Past imports").get_by_role("listitem")).to_have_text([re.compile("Done"), re.compile("Preview")])
