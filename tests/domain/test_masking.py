import html
import json
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from source_monitor.domain.masking import SourceSecrets, mask_refused_text, mask_urls
from source_monitor.domain.urls import fully_masked, holds_mask, with_query_secrets_of

URL = "https://example.com/feed"
ESCAPES = [
    str,
    lambda text: json.dumps(text)[1:-1].replace("/", "\\/"),
    lambda text: json.dumps(text)[1:-1].replace("&", "\\u0026").replace("+", "\\u002B"),
    html.escape,
    lambda text: "".join(each if each.isalnum() else f"&#{ord(each)};" for each in text),
    lambda text: quote(text, safe=""),
    quote_plus,
]


@given(st.text("ab/+&\"'<é =\\", min_size=1), st.sampled_from(ESCAPES), st.sampled_from(ESCAPES))
def test_a_header_value_is_found_under_any_two_escapes(middle, inner, outer):
    value = f"tide{middle}table"
    secrets = SourceSecrets.of(URL, {"X-Key": value})
    assert secrets.mask_response(f"50%25 &lt; {outer(inner(value))} \\/") == "50%25 &lt; *** \\/"


@pytest.mark.parametrize(
    ("url", "headers", "echo"),
    [
        (URL, {"Authorization": "Bearer sesame"}, "sesame"),
        (URL, {"Cookie": 'a=1; session="sesame"'}, "sesame"),
        (URL, {"X-Key": "Token c2VzYW1lcw=="}, "c2VzYW1lcw=="),
        (URL, {"X-Key": "100%41/sure"}, "100%41\\/sure"),
        ("https://me:open%2Fsesame@example.com/", {}, "open/sesame"),
        ("https://me:sesame@example.com/", {}, "bWU6c2VzYW1l"),
        (f"{URL}?page=2&api_key=open+sesame", {}, "open sesame"),
    ],
)
def test_each_part_of_a_credential_is_a_secret(url, headers, echo):
    assert SourceSecrets.of(url, headers).mask_response(f"No [{echo}] here") == "No [***] here"


@pytest.mark.parametrize(
    ("cut", "shown"),
    [
        ("Read it with open-ses…", "Read it with ***…"),
        ("open open%2Dses…", "open ***…"),
        ("…esame-1234 lets you in", "…*** lets you in"),
        ("…n-sesame-12…", "…***…"),
        ("…1234 and open-s…", "…*** and ***…"),
        ("…34 doors that we ope…", "…34 doors that we ope…"),
        ("1234 doors are open", "1234 doors are open"),
        ("…", "…"),
    ],
)
def test_a_secret_that_a_preview_cuts_in_two_is_masked(cut, shown):
    assert SourceSecrets.of(URL, {"X-Key": "open-sesame-1234"}).mask_content(cut) == shown


def test_content_keeps_ordinary_words_and_the_links_of_its_site():
    secrets = SourceSecrets.of(f"{URL}?key=news", {"Referer": "https://example.com/", "X-Key": "open-sesame"})
    text = "The news at https://example.com/a?key=news and https://example.com/b?key=1, says open-sesame"
    assert (
        secrets.mask_content(text) == "The news at https://example.com/a?*** and https://example.com/b?key=1, says ***"
    )


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (f"From {URL}?token=a to {URL}?author=b&sig=c", f"From {URL}?token=*** to {URL}?author=b&sig=***"),
        (f'<a href="{URL}?a=1&amp;authToken=x%26y">', f'<a href="{URL}?a=1&amp;authToken=***">'),
        ("/login?next=%2Ffeed%3Ftoken%3Dx&a=1", "/login?next=%2Ffeed%3Ftoken%3D***&a=1"),
        ("See https://me:a@b@example.com/@me", "See https://me:***@example.com/@me"),
        ("https://example.com:8443/@me?keyword=a", "https://example.com:8443/@me?keyword=a"),
    ],
)
def test_urls_in_a_text_lose_their_secrets_and_nothing_else(text, shown):
    assert mask_urls(text) == shown


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        *((f"http://me:a{sign}b@a.test/feed", "http://me:***@a.test/feed") for sign in "/#?@ ,"),
        ("Mine,me:a/b@a.test/feed", "Mine,me:***@a.test/feed"),
        ("http://me@work.test:a/b@a.test/", "http://me@work.test:***@a.test/"),
        ("http://me:cut-short", "http://me:***"),
        ("ftp://a.test:21/feed", "ftp://a.test:21/feed"),
        ("Ask: me@a.test or https://a.test/@me", "Ask: me@a.test or https://a.test/@me"),
    ],
)
def test_a_refused_address_hides_a_password_whatever_it_holds(text, shown):
    assert mask_refused_text(text) == shown


def test_a_masked_url_is_recognised_and_can_take_its_values_back():
    url = "https://me:a@example.com/?page=2&api%5Fkey=b'c&token=d#top"
    assert fully_masked(url) == "https://me:***@example.com/?page=2&api%5Fkey=***&token=***#top"
    assert (holds_mask(url), holds_mask(f"{URL}?token=***")) == (False, True)
    assert with_query_secrets_of(f"{URL}?token=***&sig=***", url) == f"{URL}?token=d&sig=***"
