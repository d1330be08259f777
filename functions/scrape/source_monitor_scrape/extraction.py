"""Finds the article in a page. trafilatura ships with this function alone."""

from functools import partial

import trafilatura

from source_monitor.domain.causes import Cause
from source_monitor.domain.errors import ParsingError
from source_monitor.domain.item import Article
from source_monitor_scrape.article_markup import with_lost_markup


def extract_article(page: str, url: str) -> Article:
    extract = partial(trafilatura.extract, page, url=url, include_comments=False)
    try:
        text = extract()
        html = text and extract(output_format="html", include_formatting=True, include_links=True, include_images=True)
        html = html and with_lost_markup(html, page)
    except Exception as error:
        # trafilatura does no I/O here, so any error is caused by the page and a retry would not help.
        raise ParsingError(Cause.NOT_AN_ARTICLE, "The page's markup could not be read.") from error
    return Article(text or "", html or "")
