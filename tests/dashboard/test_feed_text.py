"""Whatever a feed says stays text, loads nothing from its publisher and fits a phone."""

import base64
from html import escape

from playwright.sync_api import expect

from tests.support.site import Reply, entry, rss

PIXEL = base64.b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")
PLANTED = "[data-planted], main script, main style, main iframe, [onerror], main [style], a[href^='javascript' i]"


def markup(field):
    return f'"><img data-planted src=x onerror=alert(1)><script>alert(1)</script>{field}{"w" * 60}'


def marked_up_feed(site):
    """Titles are read as HTML, so markup that is to arrive as text is escaped twice."""
    fields = f"<author>{escape(escape(markup('author')))}</author><category>{escape(escape(markup('kind')))}</category>"
    enclosure = f'<enclosure url="{escape(site.url("/" + markup("file")))}" type="{escape(markup("type"))}"/>'
    text = f"<p>{escape(markup('content'))} <b>bold</b></p>{markup('raw')}"
    item = entry(
        1,
        title=escape(markup("title")),
        guid=markup("guid"),
        link="javascript:alert(1)",
        text=text,
        published=markup("date"),
        extra=fields + enclosure,
    )
    return rss(item, title=escape(markup("feed")), head=f"<link>{escape(site.url('/' + markup('site')))}</link>")


def expect_text(tab, *fields):
    for field in fields:
        expect(tab.page.locator("body")).to_contain_text(markup(field))
    assert tab.page.locator(PLANTED).count() == 0
    assert tab.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_markup_in_every_field_stays_text_on_every_page_of_a_phone(tab, monitor):
    site = monitor.site()
    site.serve(marked_up_feed(site))
    tab.page.set_viewport_size({"width": 360, "height": 740})
    tab.open("/add").get_by_label("Address of a feed or a site").fill(site.feed_url)
    tab.press("Preview")
    expect_text(tab, "feed", "title")
    tab.page.get_by_label("Tags").fill(markup("tag"))
    tab.press("Add this feed")
    tab.page.get_by_role("main").get_by_role("link", name="Items").click()
    tab.region("Items").locator("summary").click()
    expect(tab.page.locator(".article b")).to_have_text("bold")
    expect_text(tab, "feed", "tag", "title", "author", "kind", "content")

    (source,) = monitor.sources()
    site.serve(Reply(markup("body").encode(), 500, {"Server": markup("header")}))
    monitor.fetch(source, 5)
    expect(tab.toast(markup("feed")).filter(has_text="auto-paused")).to_be_visible()
    expect_text(tab, "body", "header")
    for path, region in (("/", "Recent notices"), ("/sources", "Sources"), ("/activity", "Log")):
        tab.go(path)
        expect(tab.region(region)).to_contain_text(markup("feed"))
        expect_text(tab)

    monitor.call("POST", "/v1/webhooks", {"url": site.url("/" + markup("hook")), "tags": [markup("filter")]})
    tab.go("/webhooks")
    expect_text(tab, "hook", "filter")
    opml = f'<opml><body><outline text="{escape(markup("row"))}" xmlUrl="{escape(markup("url"))}"/></body></opml>'
    started = monitor.call("POST", "/v1/imports?dry_run=true", opml.encode())
    tab.go(f"/imports/{started['id']}")
    expect_text(tab, "url")


def test_content_is_harmless_even_if_the_api_did_not_sanitise_it(tab, monitor):
    site = monitor.site(rss(entry(1)))
    source = monitor.add(site.feed_url)
    # No handler attribute: Chromium reports one as a violation on merely parsing it. No attribute is copied.
    unsafe = (
        f'<script>alert(1)</script><img data-planted src="{site.url("/pixel")}"><b data-planted>bold</b>'
        '<a href="JavaScript:alert(1)" data-planted>link</a>'
        f'<iframe src="{site.url("/frame")}"></iframe>'
        f'<form><input name="childNodes"></form><video src="{site.url("/film")}" autoplay></video><em>End</em>'
    )
    tab.page.route("**/items/*", lambda route: route.fulfill(json=route.fetch().json() | {"content": unsafe}))
    tab.open(f"/sources/{source['id']}?tab=items").locator("summary").click()
    expect(tab.page.locator(".article em")).to_have_text("End")
    expect(tab.page.locator(".article :is(form, input, video, img)")).to_have_count(0)
    expect_text(tab)


def test_icons_and_copied_images_are_shown_and_remote_images_are_only_linked(tab, monitor):
    site = monitor.site(routes=dict.fromkeys(("/favicon.ico", "/copied.gif"), Reply(PIXEL)))
    images = f'<p><img src="{site.url("/copied.gif")}" alt="Copy"><img src="{site.url("/remote.gif")}" alt="Far"></p>'
    site.serve(rss(entry(1, text=images, link=site.url("/1"))))
    source = monitor.add(site.feed_url, download_images=True)
    (item,) = monitor.get(source, "/items")["data"]
    monitor.until(lambda: monitor.get(source, f"/items/{item['id']}")["images"])
    tab.open(f"/sources/{source['id']}?tab=items").locator("summary").click()
    expect(tab.page.get_by_role("img", name="Copy")).to_have_js_property("naturalWidth", 1)
    expect(tab.page.locator("img.favicon")).to_have_js_property("naturalWidth", 1)
    expect(tab.page.get_by_role("link", name="Image: Far")).to_have_attribute("href", site.url("/remote.gif"))
