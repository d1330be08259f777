import pytest

from source_monitor.formats.html.markup import image_urls, plain_text, sanitised, with_image_urls
from source_monitor.formats.html.nesting import MAX_DEPTH

BASE = "https://example.com/log/a"


@pytest.mark.parametrize(
    "html",
    [
        "<script>evil()</script><style>evil{}</style>",
        '<p onclick="evil()" style="evil" class="evil" id="evil">',
        '<a href=" jav&#9;ascript:evil()">x</a>',
        '<img src="data:image/svg+xml,evil" onerror="evil()" srcset="evil 2x">',
        '<video poster="javascript:evil()"></video><blockquote cite="javascript:evil()">',
        '<iframe src="https://evil.example"></iframe><form action="/evil"><object data="evil">',
        '<svg onload="evil()"><script>evil()</script></svg><base href="//evil.example"><!-- evil -->',
    ],
)
def test_nothing_that_runs_or_restyles_survives(html):
    result = sanitised(f"Text{html}", BASE)
    assert result.startswith("Text")
    assert "evil" not in result


def test_an_article_keeps_its_parts_with_absolute_urls():
    html = (
        '<figure><img src="{0}a.png" alt="A"><figcaption>A</figcaption></figure>'
        '<table><tbody><tr><td colspan="2"><a href="{0}b" rel="noopener noreferrer">b</a></td></tr></tbody></table>'
        '<video poster="{0}c.png" controls=""><source src="{0}c.mp4"></video><audio src="{0}d.mp3" controls=""></audio>'
    )
    assert sanitised(html.format(""), BASE) == html.format("https://example.com/log/")


def test_the_base_gives_away_no_secret():
    assert sanitised('<img src="#a">', "https://u:secret@example.com/f?secret") == '<img src="https://example.com/f#a">'


@pytest.mark.parametrize("tag", ["<div>", "<b>", "<ul><li>", "<span><div></span>"])
def test_deep_nesting_is_flattened_and_keeps_the_text(tag):
    result = sanitised(tag * 5000 + "Text<script>evil()</script>", BASE)
    assert "Text" in result
    assert "evil" not in result
    assert result.count(tag[: tag.index(">") + 1]) <= MAX_DEPTH


def test_a_long_flat_article_is_left_whole():
    html = "<div><p><b><i>a</i></b><br></p><ul><li>b</li></ul></div>" * 500
    assert sanitised(html, BASE) == html


def test_plain_text_parts_blocks_and_not_words():
    assert (
        plain_text("<p>a<b>b</b> &amp;&nbsp;&lt;c&gt;</p><p title='>'>d<br>e&#27;<script>f</script>") == "ab & <c> d e"
    )


def test_images_are_listed_once_and_replaced():
    html = sanitised(
        '<img alt=" src=x > y" src="1?a&b">&lt;img src="3"><img src="2"><img src="1?a&b"><a href="2">', BASE
    )
    first, second = image_urls(html)
    assert (first, second) == ("https://example.com/log/1?a&b", "https://example.com/log/2")
    replaced = with_image_urls(html, {first: 'https://api.example/"1'})
    assert image_urls(replaced) == ['https://api.example/"1', second]
