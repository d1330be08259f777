"""Applies the commonest update expressions directly. moto copies and walks a syntax tree ten times for each."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from moto.dynamodb.models.dynamo_type import DynamoType

_ACTIONS = {
    "SET": re.compile(
        r"(?P<name>#\w+) = (?:(?P<value>:\w+)|if_not_exists ?\((?P=name), (?P<default>:\w+)\))(?:, (?!$)|$)"
    ),
    "REMOVE": re.compile(r"(?P<name>#\w+)(?:, (?!$)|$)"),
}


@dataclass(frozen=True)
class _Action:
    name: str
    value: str | None = None
    default: str | None = None


def updated_attributes(
    expression: str, names: dict[str, str], values: dict[str, Any], key: dict[str, Any], row: dict[str, DynamoType]
) -> dict[str, DynamoType] | None:
    """Returns the row after the update, or None if the expression is complex or invalid and moto must handle it."""
    actions = _parse_actions(expression)
    if not actions or any(action.name not in names for action in actions):
        return None
    targets = {names[action.name] for action in actions}
    if len(targets) < len(actions) or not targets.isdisjoint(key):
        return None
    updated = dict(row)
    for action in actions:
        name, placeholder = names[action.name], action.value or action.default
        if placeholder is None:
            updated.pop(name, None)
        elif placeholder not in values:
            return None
        elif action.value or name not in row:
            updated[name] = DynamoType(values[placeholder])
    return updated


@lru_cache(maxsize=512)
def _parse_actions(expression: str) -> tuple[_Action, ...] | None:
    clauses = re.fullmatch(r"(?:SET (?P<SET>.+?))?(?:(?:^| )REMOVE (?P<REMOVE>.+))?", expression)
    if not clauses:
        return None
    actions = []
    for keyword, text in clauses.groupdict("").items():
        position = 0
        while position < len(text):
            if not (found := _ACTIONS[keyword].match(text, position)):
                return None
            actions.append(_Action(**found.groupdict()))
            position = found.end()
    return tuple(actions)
