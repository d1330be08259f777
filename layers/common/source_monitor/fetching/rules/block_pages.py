"""Whether an answer is a block page, and whose."""

import re

from source_monitor.domain.causes import Cause
from source_monitor.domain.errors import BlockedError, Blocker
from source_monitor.domain.web import Response
from source_monitor.fetching.rules.page_outline import outline_of
from source_monitor.fetching.rules.vendor_signs import CHALLENGE_HEADERS, PAGE_SIGNS

# With any other error status, a marker is only part of the site's ordinary error page.
_BLOCKING_STATUSES = frozenset({401, 403, 429, 503})
_CLOUDFLARE_TITLES = ("just a moment", "attention required")
_CLOUDFLARE_MARKERS = ("cf-challenge", "cf-browser-verification", "__cf_chl_", "data-ray=")
# Not the end of another word, as in "math-captcha".
_CAPTCHA = re.compile(r"(?<![a-z])(?:g-recaptcha|h-captcha)")
_LOGIN_TITLE = re.compile(r"(?:log|sign) in\b")


def block_of(response: Response) -> BlockedError | None:
    """Call it only for a body that is no feed, since a feed may quote any of the markers."""
    if block := _declared_block(response):
        return block
    if response.is_success or response.status in _BLOCKING_STATUSES:
        return _block_page(response)
    return None


def _declared_block(response: Response) -> BlockedError | None:
    if "cf-mitigated" in response.headers:
        return _stopped_by("Cloudflare", response, Blocker.CLOUDFLARE)
    for header, values, vendor in CHALLENGE_HEADERS:
        if re.fullmatch(values, response.headers.get(header, "").lower()):
            return _stopped_by(vendor, response)
    return None


def _block_page(response: Response) -> BlockedError | None:
    page = outline_of(response)
    if page.title.startswith(_CLOUDFLARE_TITLES) or any(marker in page.source for marker in _CLOUDFLARE_MARKERS):
        return _stopped_by("Cloudflare", response, Blocker.CLOUDFLARE)
    for sign in PAGE_SIGNS:
        if sign.fits(page, response.headers):
            return _stopped_by(sign.vendor, response)
    if _CAPTCHA.search(page.source):
        return _blocked("The site asks for a captcha", response, Cause.CAPTCHA, Blocker.CAPTCHA)
    if _LOGIN_TITLE.match(page.title) or (page.is_html and page.has_password_form):
        return _blocked("The site answered with a login page", response, Cause.LOGIN_WALL, Blocker.LOGIN_WALL)
    return None


def _stopped_by(vendor: str, response: Response, blocker: Blocker = Blocker.UNKNOWN) -> BlockedError:
    return _blocked(f"The site's bot protection, {vendor}, stopped the request", response, Cause.CHALLENGE, blocker)


def _blocked(what: str, response: Response, cause: Cause, blocker: Blocker) -> BlockedError:
    return BlockedError(cause, f"{what} (HTTP {response.status}).", http_status=response.status, blocked_by=blocker)
