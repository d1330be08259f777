"""The rhythm card follows a real WebSub subscription from its request to its first push."""

import re
from types import SimpleNamespace

from playwright.sync_api import expect

from source_monitor.runtime.wiring import current_context
from tests.support.hub import PUBLIC_URL, ScriptedHub


def test_a_subscription_is_shown_as_pending_then_active_then_pushed_and_at_last_denied(tab, monitor, monkeypatch):
    context = current_context()
    monkeypatch.setattr(context, "settings", context.settings.model_copy(update={"public_url": PUBLIC_URL}))
    hub = ScriptedHub(SimpleNamespace(aws=monitor.mode.aws), monitor.site)
    source = monitor.add(hub.site.feed_url)
    tab.open(f"/sources/{source['id']}")
    rhythm = tab.region("Rhythm")
    expect(rhythm).to_contain_text(f"PushSubscribing{hub.url}")

    monitor.until(hub.asked)
    (form,) = hub.asked()
    hub.verify(form)
    expect(rhythm).to_contain_text(re.compile(rf"PushActive{re.escape(hub.url)} · no push yet · lease ends in \d+\sd"))
    hub.push(form)
    expect(rhythm).to_contain_text(re.compile("PushActive.* · last push .* · lease ends"))
    hub.verify(form, mode="denied", reason="<b>No</b>")
    expect(rhythm).to_contain_text(f"PushFailed{hub.url} · The hub denied the subscription: <b>No</b>")
