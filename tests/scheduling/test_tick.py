"""The tick against the real tables, reading an index that is behind them."""

from tests.support.site import entry, rss
from tests.support.stack import running_stack


def freeze_index(stack, monkeypatch):
    entries = list(stack.context.source_queries.due_by(stack.clock() + 60))
    monkeypatch.setattr(stack.context.source_queries, "due_by", lambda _horizon: iter(entries))
    return entries


def test_a_stale_entry_fetches_nothing_twice_and_revives_no_deleted_source(stack, monkeypatch):
    sites = [stack.site(rss(entry(1))) for _ in range(2)]
    kept, deleted = (stack.create(site.feed_url, fetch_now=False) for site in sites)
    assert len(freeze_index(stack, monkeypatch)) == 2
    stack.ok("DELETE", f"/v1/sources/{deleted['id']}")

    for _ in range(3):
        stack.run(60)

    assert len(stack.logs(kept)) == 1
    assert [each["id"] for each in stack.listing("/v1/sources")] == [kept["id"]]


def test_a_stale_entry_does_not_move_a_source_that_has_been_fetched_since(monkeypatch):
    with running_stack(domain_fetches_per_minute=1) as stack:
        site = stack.site(rss(entry(1)))
        sources = [stack.create(f"{site.feed_url}?{number}", fetch_now=False) for number in range(4)]
        freeze_index(stack, monkeypatch)
        fetched = [stack.fetch(source) for source in sources]

        stack.run()

        assert [stack.get(source) for source in sources] == fetched
