"""Finds the WebSub hub that a feed names: in the response's Link headers, or else in its document."""

import re
from contextlib import suppress
from urllib.parse import urljoin

from source_monitor.domain.document import Document
from source_monitor.domain.pushes import HubLinks
from source_monitor.domain.urls import has_secret_query, has_userinfo, is_usable
from source_monitor.domain.web import Response

_LINK = re.compile(r"<([^<>]*)>([^<]*)")
_RELATIONS = re.compile(r';\s{0,9}rel\s{0,9}=\s{0,9}(?:"([^"]*)"|([^\s;,]*))', re.IGNORECASE)


def hub_links_of(response: Response, document: Document | None) -> HubLinks | None:
    """None if the answer does not settle it, because no whole document was read."""
    in_headers = _header_links(response)
    hubs, topics = in_headers.get("hub", []), in_headers.get("self", [])
    if document:
        hubs, topics = hubs or list(document.hub_urls), topics or [document.self_url or ""]
    hubs, topics = [url for url in hubs if is_usable(url)], [url for url in topics if _is_public(url)]
    if hubs and topics:
        return HubLinks(hubs[0], topics[0])
    return HubLinks() if document and not document.cut_short else None


def hub_in_headers(response: Response) -> list[str]:
    """The hubs and topics that the Link headers name, and nothing if they name no hub."""
    links = _header_links(response)
    return links["hub"] + links.get("self", []) if "hub" in links else []


def _header_links(response: Response) -> dict[str, list[str]]:
    links: dict[str, list[str]] = {}
    for target, parameters in _LINK.findall(response.headers.get("link", "")):
        if found := _RELATIONS.search(parameters):
            for relation in (found[1] or found[2] or "").lower().split():
                with suppress(ValueError):
                    links.setdefault(relation, []).append(urljoin(response.url, target.strip()))
    return links


def _is_public(topic: str) -> bool:
    return is_usable(topic) and not has_userinfo(topic) and not has_secret_query(topic)
