"""A search: what an engine is asked for it, and whether an item from the tables belongs to it."""

from contextlib import suppress
from dataclasses import dataclass, replace

from source_monitor.domain.fleet import is_on
from source_monitor.domain.query import EVERYTHING, AllOf, AnyOf, Not, Phrase, Query, TextField
from source_monitor.domain.search import LARGEST_NUMBER, Between, Filters, Label, Number, OneOf, first_order_at
from source_monitor.domain.source import Source
from source_monitor.domain.times import Instant
from source_monitor.domain.urls import origin_of

# OpenSearch allows 1,024 clauses, and a query of its own can take half of them.
_MOST_BONUS_PHRASES = 20


@dataclass(frozen=True)
class Search:
    query: Query = EVERYTHING
    # Sources with any of these.
    tags: tuple[str, ...] = ()
    domain: str | None = None
    source_id: str | None = None
    since: Instant | None = None
    # Items listed at this very time are left out.
    until: Instant | None = None
    distinct: bool = False

    @property
    def filters(self) -> Filters:
        labels = (
            OneOf(Label.TAG, self.tags),
            OneOf(Label.DOMAIN, _possible_domains(self.domain) if self.domain else ()),
            OneOf(Label.SOURCE, (self.source_id,) if self.source_id else ()),
        )
        dates = () if self.since is None and self.until is None else (self._orders,)
        return (*(each for each in labels if each.values), *dates)

    def allows(self, source: Source, order: int) -> bool:
        return (
            (not self.tags or any(tag in source.config.tags for tag in self.tags))
            and (not self.domain or is_on(source, self.domain))
            and self.source_id in (None, source.id)
            and self._orders.lowest <= order <= self._orders.highest
        )

    @property
    def _orders(self) -> Between:
        highest = LARGEST_NUMBER if self.until is None else first_order_at(self.until) - 1
        return Between(Number.ORDER, first_order_at(self.since or 0), highest)


def _possible_domains(typed: str) -> tuple[str, ...]:
    """The index holds only a source's domain. If a whole host was typed, that is one of its endings."""
    labels = []
    with suppress(ValueError):
        labels = origin_of(f"http://{typed}").host.split(".")
    return tuple(dict.fromkeys([typed, *(".".join(labels[start:]) for start in range(len(labels)))]))


def engine_query(query: Query, *, negated: bool = False) -> Query:
    """A query that matches at least the same items, and in which only single words are prefixes.

    Both engines try only the first few words that a phrase's prefix could be, and so would miss items. What they find
    too many is dropped when the results are checked against the tables.
    """
    if isinstance(query, AllOf | AnyOf):
        return type(query)(tuple(engine_query(part, negated=negated) for part in query.parts))
    if isinstance(query, Not):
        return Not(engine_query(query.part, negated=not negated))
    if not query.prefix or len(query.words) == 1:
        return query
    if negated:
        return replace(query, prefix=False)
    return AllOf((Phrase(query.words[:-1], query.field), Phrase(query.words[-1:], query.field, prefix=True)))


def wanted_phrases(query: Query, *, negated: bool = False) -> list[Phrase]:
    """The phrases that a query looks for, without those that it rules out."""
    if isinstance(query, AllOf | AnyOf):
        return [phrase for part in query.parts for phrase in wanted_phrases(part, negated=negated)]
    if isinstance(query, Not):
        return wanted_phrases(query.part, negated=not negated)
    return [] if negated else [query]


def title_bonus(query: Query) -> Query:
    """What ranks an item higher: that its title has the words."""
    phrases = [each for each in wanted_phrases(query) if each.field is TextField.ANY][:_MOST_BONUS_PHRASES]
    return engine_query(AnyOf(tuple(replace(each, field=TextField.TITLE) for each in phrases)))
