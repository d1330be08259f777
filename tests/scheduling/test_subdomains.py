"""Hosts under one registrable domain count as that domain, from the fetch to the totals."""

from dataclasses import replace

from source_monitor.adapters.web.client import Visit
from tests.support.site import Reply
from tests.support.stack import running_stack


def test_subdomains_share_one_budget_and_one_line_in_the_totals(monkeypatch):
    with running_stack(domain_fetches_per_minute=2) as stack:
        site, send, asked = stack.site(Reply(status=404)), Visit.send, []

        def send_to_loopback(visit, request):
            asked.append(request.url)
            return send(visit, replace(request, url=site.feed_url))

        monkeypatch.setattr(Visit, "send", send_to_loopback)
        for name in ("a", "b", "c.d", "e", "f", "g"):
            stack.create(f"https://{name}.example.co.uk/feed", fetch_now=False)
        for name in "hijk":
            stack.create(f"https://{name}.co.uk/feed", fetch_now=False)
        stack.run()
        shared = sum("example" in url for url in asked)
        assert (0 < shared < 6, len(asked) - shared) == (True, 4)
        for _ in range(3):
            stack.run(60)
        failing = stack.ok("GET", "/v1/status")["sources"]["failing_by_domain"]
        assert failing == {"example.co.uk": 6} | {f"{name}.co.uk": 1 for name in "hijk"}
