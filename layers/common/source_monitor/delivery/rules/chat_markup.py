"""Each chat's markup, written so that text from a feed can neither mention anyone nor forge a link."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from urllib.parse import quote, urlsplit

from source_monitor.domain.events import Json
from source_monitor.domain.subscriptions import WebhookFormat

# This cannot be seen, but no parser takes the characters on its two sides as one sign.
_ZERO_WIDTH_SPACE = "\u200b"
# After the @ of a mention, and inside the joints of Markdown's links, definitions and images.
_JOINTS = re.compile(r"(?<=@)|(?<=\])(?=\s*[(\[:])|(?<=!)(?=\[)")
_READS_AS_AN_ADDRESS = re.compile(r"://|\bwww\.|^\S+\.[^\W\d]{2,}(/\S*)?$", re.IGNORECASE)
_DISCORD_SIGNS = re.compile(r"[\\*_~|`\[\]<]|^[#>-]")
_SUPPRESS_EMBEDS = 1 << 2
_GOOGLE_CHAT_HOST = "chat.googleapis.com"


@dataclass(frozen=True)
class ChatMarkup:
    max_length: int
    text: Callable[[str], str]
    link: Callable[[str, str], str]
    payload: Callable[[str], Json]


def _slack_text(text: str) -> str:
    # Slack cannot escape a backtick, and two of them would turn the links between into code.
    return html.escape(_JOINTS.sub(_ZERO_WIDTH_SPACE, text), quote=False).replace("`", "'")


def _slack_link(label: str, url: str) -> str:
    # Mattermost sees no link if the label holds a bar.
    return f"<{html.escape(_target(url))}|{_slack_text(_honest_label(label, url)).replace('|', '│')}>"


def _google_chat_text(text: str) -> str:
    # Google Chat has Slack's markup but no escapes: it would show "&lt;" as it stands.
    return _JOINTS.sub(_ZERO_WIDTH_SPACE, text).translate(str.maketrans("<>`", "‹›'"))


def _google_chat_link(label: str, url: str) -> str:
    return f"<{_target(url)}|{_google_chat_text(_honest_label(label, url)).replace('|', '│')}>"


def _discord_text(text: str) -> str:
    return _DISCORD_SIGNS.sub(r"\\\g<0>", _JOINTS.sub(_ZERO_WIDTH_SPACE, text))


def _discord_link(label: str, url: str) -> str:
    # The signs that could end a label or start a mention are replaced, so that nothing depends on escapes inside one.
    safe = _honest_label(label, url).translate(str.maketrans("[]<>`\\", "()‹›'/"))
    return f"[{_JOINTS.sub(_ZERO_WIDTH_SPACE, safe)}]({_target(url)})"


def _honest_label(label: str, url: str) -> str:
    """A title that reads as an address would pass for the link's target, so the real host goes before it."""
    return f"{urlsplit(url).hostname}: {label}" if _READS_AS_AN_ADDRESS.search(label) else label


def _target(url: str) -> str:
    """Encodes every character that could end a link, in any of the markups."""
    return re.sub(r"""[\s<>|()\\`"']""", lambda found: quote(found[0], safe=""), url)


# Slack advises 4,000 characters at most. Mattermost and Google Chat take more.
SLACK = ChatMarkup(4000, _slack_text, _slack_link, lambda text: {"text": text})
GOOGLE_CHAT = replace(SLACK, text=_google_chat_text, link=_google_chat_link)
DISCORD = ChatMarkup(
    2000,
    _discord_text,
    _discord_link,
    lambda text: {"content": text, "allowed_mentions": {"parse": []}, "flags": _SUPPRESS_EMBEDS},
)


def markup_for(format: WebhookFormat, url: str) -> ChatMarkup:
    if format is WebhookFormat.DISCORD:
        return DISCORD
    return GOOGLE_CHAT if urlsplit(url).hostname == _GOOGLE_CHAT_HOST else SLACK
