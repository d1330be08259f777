"""A feed that names a WebSub hub, and a hub whose every move the test makes."""

import hmac
from urllib.parse import parse_qsl, urlencode, urlsplit

from source_monitor_cli.local.http_api import call_api
from tests.support.site import Reply, rss

PUBLIC_URL = "https://monitor.example"


def hub_links(hub_url, topic):
    links = (("hub", hub_url), ("self", topic))
    return "".join(f'<link xmlns="http://www.w3.org/2005/Atom" rel="{rel}" href="{url}"/>' for rel, url in links)


class ScriptedHub:
    def __init__(self, stack, new_site=None):
        new_site = new_site or stack.site
        self.stack, self.site, self.hub = stack, new_site(), new_site(routes={"/hub": Reply(status=202)})
        self.url, self.topic = self.hub.url("/hub"), self.site.url("/topic")
        self.publish()

    def publish(self, *entries):
        self.site.serve(rss(*entries, head=hub_links(self.url, self.topic)))

    def asked(self, mode="subscribe"):
        forms = (dict(parse_qsl(request.body.decode())) for request in self.hub.requests)
        return [form for form in forms if form["hub.mode"] == mode]

    def subscribed_source(self, **changed):
        source = self.stack.add(self.site.feed_url)
        self.stack.run(5)
        assert self.verify(self.asked()[-1], **changed).status == 200
        self.stack.drain()
        return self.stack.get(source)

    def verify(self, form, **changed):
        query = {"mode": form["hub.mode"], "topic": form["hub.topic"], "challenge": "c-1", "lease_seconds": 864_000}
        return self.call("GET", form, "?" + urlencode({f"hub.{name}": v for name, v in (query | changed).items()}))

    def push(self, form, body=b"<feed/>", *, secret=None, method="sha256"):
        signature = hmac.new((secret or form["hub.secret"]).encode(), body, method).hexdigest()
        return self.call("POST", form, "", [("X-Hub-Signature", f"{method}={signature}")], body)

    def call(self, method, form, query="", headers=(), body=b""):
        target = urlsplit(form["hub.callback"]).path + query
        return call_api(self.stack.aws.functions["api"], method, target, headers, body)
