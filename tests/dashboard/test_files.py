"""How the dashboard's files are served. These need no browser."""

import re

import pytest


def page_of(stack):
    return stack.call("GET", "/", token="none")


def assets_of(stack):
    return re.findall(r'"(/assets/[^"]+)"', page_of(stack).body.decode())


def test_the_page_is_open_and_allows_only_its_own_files(stack):
    page = page_of(stack)
    policy = dict(rule.strip().split(" ", 1) for rule in page.headers["content-security-policy"].split(";"))
    assert (page.status, page.headers["content-type"]) == (200, "text/html; charset=utf-8")
    assert page.headers["cache-control"] == "no-cache"
    assert policy["default-src"] == policy["frame-ancestors"] == policy["base-uri"] == "'none'"
    assert policy["script-src"] == policy["style-src"] == policy["connect-src"] == "'self'"
    assert policy["img-src"] == "'self' blob:"


def test_the_files_that_the_page_names_are_open_and_cached_for_good(stack):
    answers = [stack.call("GET", path, token="none") for path in assets_of(stack)]
    types = [answer.headers["content-type"].partition(";")[0] for answer in answers]
    assert types == ["image/svg+xml", "text/css", "text/javascript"]
    assert all(answer.status == 200 and "immutable" in answer.headers["cache-control"] for answer in answers)


@pytest.mark.parametrize("path", ["{root}/core/missing.js", "{root}/../handler.py", "/assets/older/scripts/all.js"])
def test_no_other_file_is_served(stack, path):
    answer = stack.call("GET", path.format(root=assets_of(stack)[0].rsplit("/", 2)[0]))
    assert (answer.status, answer.headers["cache-control"]) == (404, "no-store")


def test_the_api_description_leaves_the_dashboard_out(stack):
    paths = stack.ok("GET", "/openapi.json")["paths"]
    assert [path for path in paths if path == "/" or path.startswith("/assets")] == []
