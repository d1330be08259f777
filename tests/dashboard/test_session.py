"""The token: what it allows, and how it is kept across tabs."""

from playwright.sync_api import expect

from tests.support.site import entry, rss


def sign_in(tab, token, *, stay=False):
    tab.page.get_by_label("API token").fill(token)
    tab.page.get_by_label("Stay signed in").set_checked(stay)
    tab.page.keyboard.press("Enter")


def test_signing_out_reaches_every_tab_even_one_that_was_elsewhere(tab, mode):
    second, away = tab.page.context.new_page(), tab.page.context.new_page()
    for page in (second, away, tab.page):
        page.goto(f"{mode.url}/#token={mode.token}")
        expect(page.get_by_role("heading", name="No sources yet")).to_be_visible()
    away.goto("about:blank")
    tab.press("Sign out")
    expect(second.get_by_label("API token")).to_be_visible()
    away.go_back()
    expect(away.get_by_label("API token")).to_be_visible()


def test_a_sign_in_link_leaves_the_remembered_token_alone(tab, mode):
    tab.expect_refusal("401")
    tab.page.goto(mode.url)
    sign_in(tab, mode.token, stay=True)
    expect(tab.page.get_by_role("heading", name="No sources yet")).to_be_visible()
    tab.open()
    tab.page.goto(f"{mode.url}/#token=wrong")
    expect(tab.page.get_by_role("alert")).to_have_text("That token was not accepted.")
    later = tab.page.context.new_page()
    later.goto(mode.url)
    expect(later.get_by_role("heading", name="No sources yet")).to_be_visible()


def test_the_read_only_token_is_told_at_sign_in_and_offered_no_change(tab, mode, monitor):
    source = monitor.add(monitor.site(rss(entry(1))).feed_url, name="Shown")
    tab.expect_refusal("401")
    tab.page.goto(f"{mode.url}/#/sources/{source['id']}?tab=settings")
    sign_in(tab, "wrong ✓")
    expect(tab.page.get_by_role("alert")).to_have_text("That token was not accepted.")
    sign_in(tab, f" {mode.read_token} ")
    expect(tab.page.get_by_text("This token is read-only")).to_be_visible()
    expect(tab.page.get_by_label("Name", exact=True)).to_have_value("Shown")
    expect(tab.page.locator("main :enabled")).to_have_count(0)

    tab.go("/sources").reload()
    expect(tab.page.get_by_label("Select Shown")).to_be_disabled()
    expect(tab.page.get_by_role("link", name="Add a source")).to_be_disabled()
    expect(tab.page.get_by_role("button", name="Export")).to_be_enabled()
    expect(tab.page.get_by_role("searchbox")).to_be_enabled()
    expect(tab.go("/add").locator("main")).to_contain_text("This token is read-only")
    expect(tab.go("/import").get_by_label("Choose a file")).to_be_disabled()
