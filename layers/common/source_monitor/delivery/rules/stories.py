"""Decides which items are the first of their story for one webhook."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from source_monitor.domain.subscriptions import Telling
from source_monitor.search.rules.story_keys import STORY_SECONDS


def sort_out_repeats(
    items: Iterable[tuple[Telling, tuple[str, ...]]], stored: Mapping[str, Telling]
) -> tuple[set[str], dict[str, Telling]]:
    """Takes items in the log's order, with their story keys. Returns the repeats' positions, and the keys to store.

    A repeat's other keys are stored too, since a third item may share only those.
    """
    repeats, known = set(), dict(stored)
    for telling, keys in items:
        for key in keys:
            first = known.get(key)
            if first and first.source_id == telling.source_id:
                # The earlier position stays, so that a replay from between the two finds the story told.
                position, listed_at = min(first.position, telling.position), max(first.listed_at, telling.listed_at)
                known[key] = replace(first, position=position, listed_at=listed_at)
            elif (
                first
                and first.position < telling.position
                and abs(first.listed_at - telling.listed_at) <= STORY_SECONDS
            ):
                repeats.add(telling.position)
            else:
                known[key] = telling
    return repeats, {key: telling for key, telling in known.items() if telling != stored.get(key)}
