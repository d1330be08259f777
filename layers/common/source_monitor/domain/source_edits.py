"""Applies the settings that a person sent to a source's own. A mask that is sent back keeps the stored secret."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from source_monitor.domain.refusals import InvalidInputError
from source_monitor.domain.source_config import SOURCE_FIELDS, SourceConfig
from source_monitor.domain.source_rules import single_line
from source_monitor.domain.urls import MASK, fully_masked, holds_mask, masked, usable_url, with_query_secrets_of

DEFAULTS = SourceConfig("")


def edited_config(config: SourceConfig, changes: Mapping[str, Any]) -> SourceConfig:
    """The types and bounds of `changes` have been checked. None clears a setting."""
    return replace(config, **{name: value_to_store(name, value, config) for name, value in changes.items()})


def value_to_store(name: str, value: Any, config: SourceConfig) -> Any:
    match name:
        case "feed_url" | "website_url" if value or name == "feed_url":
            return _unmasked_url(value, getattr(config, name) or "", name)
        case "custom_headers":
            value = {key: _unmasked_header(key, text, config) for key, text in (value or {}).items()}
    declared = SOURCE_FIELDS[name]
    if declared.json_type is str and value is not None:
        value = single_line(value, name) or None
    if value is None:
        return None if declared.nullable else getattr(DEFAULTS, name)
    return declared.setting.check(value) if declared.setting.check else value


def _unmasked_url(sent: str, stored: str, field: str) -> str:
    if stored and sent in (masked(stored), fully_masked(stored)):
        return stored
    # Only the unchanged URL keeps its password, or a caller who cannot see it could have it sent anywhere.
    url = with_query_secrets_of(usable_url(sent, field), stored)
    if stored and f":{MASK}@" in url:
        raise InvalidInputError(f"{field} has changed, so it needs its password in place of {MASK}")
    if holds_mask(url):
        raise InvalidInputError(f"{field}: {MASK} keeps a stored secret, and there is none; write the secret itself")
    return url


def _unmasked_header(name: str, value: str, config: SourceConfig) -> str:
    if value == MASK and name not in config.custom_headers:
        raise InvalidInputError(f"custom_headers: {MASK} keeps a stored value, and {name} has none")
    return config.custom_headers[name] if value == MASK else value
