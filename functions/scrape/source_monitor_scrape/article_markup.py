"""Puts back two things that trafilatura's HTML loses: which code is inline, and the number at which a list starts."""

from xml.etree import ElementTree

import trafilatura

_BLOCK_HOLDERS = frozenset({"body", "section", "div", "blockquote"})


def with_lost_markup(extracted_html: str, page: str) -> str:
    # trafilatura writes its HTML with an XML serialiser.
    article = ElementTree.fromstring(extracted_html)
    for parent in article.iter():
        for code in parent.findall("pre"):
            _restore_code(parent, code)
    if lists := article.findall(".//ol"):
        starts = _list_starts(page)
        for each in lists:
            if start := starts.get(_first_item_text(each)):
                each.set("start", start)
    return ElementTree.tostring(article, encoding="unicode", method="html")


def _restore_code(parent: ElementTree.Element, code: ElementTree.Element) -> None:
    """Every `code` element has become a `pre`."""
    if parent.tag == "pre":
        code.tag = "code"
        # The serialiser has indented it, which would show in a block of code.
        if len(parent) == 1 and not f"{parent.text or ''}{code.tail or ''}".strip():
            parent.text = code.tail = None
    elif parent.tag not in _BLOCK_HOLDERS and "\n" not in "".join(code.itertext()):
        code.tag = "code"


def _list_starts(page: str) -> dict[str, str]:
    """By the text of each list's first item."""
    tree = trafilatura.load_html(page)
    return {} if tree is None else {_first_item_text(each): each.get("start") for each in tree.findall(".//ol[@start]")}


def _first_item_text(numbered_list: ElementTree.Element) -> str:
    first = numbered_list.find("li")
    return "" if first is None else "".join("".join(first.itertext()).split())
