"""Tells an edit from another article by the words that are kept, where the digests cannot."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from source_monitor.domain.seen import NO_TRAIT
from source_monitor.items.rules.sketches import Sketch

# Thai, Lao, Burmese, Khmer, Japanese and Chinese put no spaces between words, so two neighbouring characters are one.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
# The vowel signs of Indian scripts are part of a word, though `\w` does not match them.
_WORD = re.compile(f"(?:[^\\W{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])++")
_CHARACTER_PAIR = re.compile(f"(?=([{_UNSPACED}]{{2}}))")
# Each old entry is held against each new one, so more than this many are left in doubt.
_MOST_RIVALS = 20


class _Words(NamedTuple):
    sketch: Sketch
    title: set[str]
    text: set[str]


def is_another_article(old: Sketch, new: Sketch, *, whatever_the_link: bool) -> bool:
    """Whether an entry that came under a stored item's identity has nothing else to do with it."""
    same_link = old.link == new.link and (new.link != NO_TRAIT or old.enclosure_paths == new.enclosure_paths)
    if (same_link and not whatever_the_link) or (new.published_at is not None and old.published_at == new.published_at):
        return False
    before, after = _words_of(old), _words_of(new)
    return not (_keeps_half(before.title, after.title) or _keeps_half(before.text, after.text))


def closest_pairs(olds: Sequence[Sketch], news: Sequence[Sketch], *, in_place: bool) -> list[tuple[int, int]]:
    """Returns the indexes of each old and new entry that resemble each other more than either does any other.

    `in_place` says that they lie between the same unchanged entries, which a feed that merely moves on does not cause.
    """
    if not olds or max(len(olds), len(news)) > _MOST_RIVALS:
        return []
    before, after = list(map(_words_of, olds)), list(map(_words_of, news))
    scores = [[_score(old, new, in_place) for new in after] for old in before]
    return [
        (row, column)
        for row, of_old in enumerate(scores)
        for column, score in enumerate(of_old)
        if score and _is_best(score, of_old) and _is_best(score, [each[column] for each in scores])
    ]


def _score(before: _Words, after: _Words, in_place: bool) -> float:
    """Zero if the new entry cannot be an edit of the old."""
    old, new = before.sketch, after.sketch
    same_title = old.title == new.title
    if old.published_at != new.published_at or (old.link != new.link and not same_title):
        return 0
    keeps_text = _keeps_half(before.text, after.text)
    if in_place:
        may_be_edit = keeps_text or _keeps_half(before.title, after.title)
    else:
        may_be_edit = keeps_text and (same_title or old.text == new.text or new.published_at is not None)
    return _overlap(before.title, after.title) + _overlap(before.text, after.text) if may_be_edit else 0


def _is_best(score: float, scores: Sequence[float]) -> bool:
    return sum(each >= score for each in scores) == 1


def _words_of(sketch: Sketch) -> _Words:
    texts = (sketch.title.casefold(), sketch.text.casefold())
    return _Words(sketch, *({*_WORD.findall(text), *_CHARACTER_PAIR.findall(text)} for text in texts))


def _keeps_half(before: set[str], after: set[str]) -> bool:
    return bool(before) and 2 * len(before & after) >= len(before)


def _overlap(before: set[str], after: set[str]) -> float:
    return len(before & after) / max(len(before | after), 1)
