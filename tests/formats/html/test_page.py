from hypothesis import given, settings
from hypothesis import strategies as st

from source_monitor.formats.html.page import page_text, read_page

URL = "https://example.com/log/"


def test_advertised_feeds_are_found_and_lookalikes_are_not():
    html = """<LINK REL=Alternate TYPE="Application/RSS+XML; charset=utf-8" HREF=rss?a=1&copy=2&amp;b>
    <base href="/site/"><base href="/other/">
    <link href='atom' title="a > b" type='application/atom+xml' rel='alternate home'/>
    <link rel="alternate" type="application/json" href="feed.json">
    <link rel="alternate" type="application/feed+json" href="feed.json">
    <link rel="alternate" type="application/json" href="/wp-json/wp/v2/posts/1" title="Feed the birds">
    <link rel="alternate" type="application/json+oembed" href="/embed">
    <link rel="meta" type="application/rdf+xml" href="/foaf">
    <link rel="alternate" type="application/rss+xml" href="javascript:x">
    <!-- <link rel="alternate" type="application/rss+xml" href="old"> -->
    <script>'<link rel="alternate" type="application/rss+xml" href="quoted">'</script>"""
    wanted = tuple(f"https://example.com/site/{path}" for path in ("rss?a=1&copy=2&b", "atom", "feed.json"))
    assert read_page(html.encode("utf-16"), None, URL).feeds == wanted


def test_raster_icons_come_best_first():
    html = b"""<link rel="icon" href="a.svg?v=1"><link rel="icon" type="image/svg+xml" href="b">
    <link rel="icon" sizes="16x16" href="16"><link rel="Shortcut Icon" href="ico"><link rel="icon" href="data:,">
    <link rel="apple-touch-icon" href="touch"><link rel="icon" sizes="96x96" href="96">
    <link rel="mask-icon" href="m">"""
    assert read_page(html, None, URL).icons == tuple(URL + name for name in ("96", "touch", "ico", "16"))


def test_a_page_is_decoded_as_it_declares():
    assert page_text('<meta charset="koi8-r">Ёлка'.encode("koi8-r"), "text/html").endswith("Ёлка")


@settings(derandomize=True, deadline=None)
@given(st.binary(max_size=20), st.sampled_from([b"", b"//[", b"http://", b"&#0;"]))
def test_any_bytes_give_only_web_addresses(junk, start):
    page = read_page(b'<base href="%s"><link rel=icon href="%s">' % (start + junk, start + junk), None, URL)
    assert all(url.lower().startswith("http") for url in page.icons)
