"""The list of sources: filters, the total, what a bulk action reaches, and keeping one's place."""

import re

from playwright.sync_api import expect

from tests.support.site import Reply, entry, rss


def names_of(monitor):
    return sorted(each["name"] for each in monitor.sources())


def scroll_position_comes_to(page, top):
    page.wait_for_function("(top) => Math.abs(scrollY - top) < 2", arg=top)


def test_every_match_but_one_is_counted_named_and_deleted_and_no_hidden_id_matches(tab, monitor):
    (hidden,) = monitor.seed(1, name="Hidden")
    word = hidden[4:11]
    monitor.seed(100, name=word)
    page = tab.open("/sources", hurried=False)
    page.get_by_role("searchbox").fill(word)
    expect(tab.region("Sources").locator("footer")).to_contain_text("100 sources")
    page.get_by_label("Select all on this page").check()
    tab.press("Select all matching sources")
    tab.press("Next")
    expect(tab.region("Sources").locator("footer")).to_contain_text("Page 2")
    expect(page.get_by_role("button", name="Next")).to_be_disabled()
    spared, named = page.locator("tbody .name").all_inner_texts()[:2]
    page.get_by_label(f"Select {spared}", exact=True).uncheck()
    expect(page.get_by_text("Selected 99 sources")).to_be_visible()
    tab.press("Delete")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text(re.compile(f"Delete 99 sources.*containing “{word}”.*and 94 more"))
    assert dialog.get_by_role("listitem").all_inner_texts()[0] == named
    tab.confirm("Delete")
    expect(tab.toast("Deleted 99 sources")).to_be_visible()
    assert names_of(monitor) == sorted(["Hidden 0", spared])
    expect(page.locator("tbody .name")).to_have_text([spared])


def test_a_ticked_source_that_recovers_and_leaves_the_list_is_spared(tab, monitor):
    sites = [monitor.site(Reply(status=500)) for _ in range(3)]
    sources = [monitor.add(site.feed_url, name=f"Feed {number}") for number, site in enumerate(sites)]
    page = tab.open("/sources?failing=true")
    page.get_by_label("Select all on this page").check()
    expect(page.get_by_text("Selected 3 sources")).to_be_visible()
    sites[0].serve(rss())
    monitor.fetch(sources[0])
    expect(page.get_by_text("Selected 2 sources")).to_be_visible()
    tab.press("Delete")
    expect(page.get_by_role("dialog").get_by_role("listitem")).to_have_count(2)
    sites[1].serve(rss())
    monitor.fetch(sources[1])
    tab.confirm("Delete")
    expect(tab.toast("Deleted 1 source; 1 no longer matched")).to_be_visible()
    assert names_of(monitor) == ["Feed 0", "Feed 1"]


def test_the_bulk_bar_is_one_tab_away_and_a_refusal_says_which_source_and_why(tab, monitor):
    monitor.seed(1, name="Full", tags=tuple(map(str, range(50))))
    monitor.seed(5, name="Other")
    page = tab.open("/sources")
    box = page.get_by_label("Select Full 0")
    box.check()
    expect(page.get_by_text("Selected 1 source")).to_be_visible()
    for leave in ("Escape", None):
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        expect(page.get_by_role("button", name="Fetch", exact=True)).to_be_focused()
        if leave:
            page.keyboard.press(leave)
            expect(box).to_be_focused()
    tab.press("Tag")
    page.get_by_role("dialog").get_by_label("Tags").fill("one more")
    tab.confirm("Tag")
    expect(tab.toast("1 refused")).to_contain_text(re.compile("Full 0: .*50 at most"))
    tab.toast("1 refused").get_by_role("link").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Full 0")


def test_a_tag_with_a_comma_is_taken_off_and_only_real_changes_are_counted(tab, monitor):
    monitor.seed(2, tags=("Tech, Science",))
    monitor.seed(1, name="Other", tags=("Tech",))
    page = tab.open("/sources")
    page.get_by_label("Select all on this page").check()
    tab.press("Untag")
    page.get_by_role("dialog").get_by_label("Tags").fill("tech, science")
    page.get_by_role("button", name="Use “Tech, Science”").click()
    tab.confirm("Untag")
    expect(tab.toast("Untagged 2 sources; 1 had no such tag")).to_be_visible()
    assert sorted(each["tags"] for each in monitor.sources()) == [[], [], ["Tech"]]
    page.get_by_label("Select Other 0").check()
    tab.press("Edit")
    page.get_by_label("Most items to keep").fill("7")
    tab.confirm("Edit")
    expect(tab.toast("Edited 1 source")).to_be_visible()
    assert [each["name"] for each in monitor.sources() if each["max_items"] == 7] == ["Other 0"]


def test_a_domain_is_typed_or_pasted_and_untitled_feeds_of_one_host_differ(tab, monitor):
    monitor.seed(1, domain="127.0.0.2")
    for channel in "ab":
        monitor.create(f"http://user:secret@127.0.0.3:9/feed?channel={channel}", active=False)
    page = tab.open("/sources")
    page.get_by_label("Domain").fill("http://127.0.0.3:9/some/page")
    expect(page.locator("tbody .name")).to_have_text([f"127.0.0.3:9/feed?channel={channel}" for channel in "ab"])


def test_the_overviews_link_for_a_failing_domain_opens_only_its_failing_sources(tab, monitor):
    site = monitor.site(rss())
    monitor.add(site.feed_url)
    broken = monitor.add(site.url("/gone"))
    address = broken["feed_url"].removeprefix("http://")
    expect(tab.open().get_by_role("link", name=address).first).to_be_visible()
    tab.region("Failing now").get_by_role("link", name=broken["domain"]).click()
    expect(tab.page.locator("tbody .name")).to_have_text([address])
    expect(tab.go("/activity").get_by_role("listitem").filter(has_text=address)).to_have_count(1)


def test_a_reset_source_that_has_only_failed_is_not_said_to_have_worked(tab, monitor):
    source = monitor.add(monitor.site(Reply(status=500)).feed_url)
    monitor.call("PATCH", f"/v1/sources/{source['id']}", {"active": False})
    monitor.call("POST", f"/v1/sources/{source['id']}/health-reset")
    expect(tab.open("/sources").locator("tbody tr")).to_contain_text(re.compile("Not yet known.*Failed "))
    tab.go(f"/sources/{source['id']}")
    expect(tab.region("Recent fetches")).to_contain_text(re.compile("Last fetch.{1,20}failed.*Last successNever"))


def test_the_page_filters_and_scroll_position_outlast_a_reload_back_and_a_deletion(tab, monitor):
    monitor.seed(80, tags=("news",))
    tab.expect_refusal("404")
    page = tab.open("/sources?q=feed&active=true", hurried=False)
    footer, names = tab.region("Sources").locator("footer"), page.locator("tbody .name")
    tab.press("Next")
    expect(names).to_have_count(30)
    page.evaluate("scrollTo(0, 700)")
    second_page = page.url

    def delete():
        tab.press("Delete")
        tab.confirm("Delete")

    page.reload()
    for come_back in (page.go_back, page.locator("a.back").click, delete):
        expect(footer).to_contain_text("Page 2 · 80 sources")
        scroll_position_comes_to(page, 700)
        names.nth(14).click()
        expect(tab.region("Recent fetches")).to_be_visible()
        come_back()
    expect(footer).to_contain_text("Page 2 · 79 sources")
    assert page.url == second_page
    page.get_by_role("link", name="news").first.click()
    expect(page).to_have_url(re.compile(r"#/sources\?q=feed&active=true&tag=news$"))
    expect(footer).to_contain_text("Page 1")
    page.go_back()
    expect(footer).to_contain_text("Page 2")


def test_the_page_of_items_outlasts_a_reload_and_no_toast_covers_its_buttons(tab, monitor):
    source = monitor.add(monitor.site(rss(*map(entry, range(30)))).feed_url)
    page = tab.open(f"/sources/{source['id']}?tab=items")
    tab.press("Next")
    expect(tab.region("Items").get_by_role("listitem")).to_have_count(5)
    page.reload()
    expect(tab.region("Items").get_by_role("listitem")).to_have_count(5)

    tab.expect_refusal("409")
    page.route("**/health-reset", lambda route: route.fulfill(status=409, json={"detail": "It stays. " * 20}))
    tab.press("Reset health")
    expect(tab.toast("It stays")).to_be_visible()
    uncovered = """(button) => {
        const {left, right, top} = button.getBoundingClientRect();
        return [left + 9, right - 9].every((x) => button.contains(document.elementFromPoint(x, top + 9)));
    }"""
    for width in (1280, 390):
        page.set_viewport_size({"width": width, "height": 800})
        page.evaluate("scrollTo(0, document.body.scrollHeight)")
        assert page.get_by_role("button", name="Previous").evaluate(uncovered)
    page.set_viewport_size({"width": 1280, "height": 800})
    page.get_by_role("link", name="Settings").click()
    page.get_by_label("Name", exact=True).fill("Changed")
    expect(page.get_by_text("Unsaved changes")).to_be_visible()
    assert all(page.get_by_role("button", name=name).evaluate(uncovered) for name in ("Save", "Discard"))


def test_a_page_first_opened_in_an_outage_recovers_and_a_throttled_read_is_repeated(tab, monitor):
    monitor.seed(1, name="Kept")
    tab.expect_refusal("ERR_FAILED|50[03]")
    files = []
    tab.page.on("request", lambda sent: "/assets/" in sent.url and files.append(sent.url.rpartition("/")[2]))
    page = tab.open()
    expect(tab.region("Sources by health")).to_be_visible()
    page.route("**", lambda route: route.abort())
    expect(tab.go("/sources").get_by_text("This could not be loaded")).to_be_visible()
    page.unroute("**")
    expect(page.get_by_role("link", name="Kept 0")).to_be_visible()
    assert set(files) == {"all.js", "all.css", "icon.svg"}

    faults = [500, 503]
    page.route(
        "**/v1/export", lambda route: route.fulfill(status=faults.pop(), json={}) if faults else route.fallback()
    )
    with page.expect_download():
        tab.press("Export")
    assert not faults
