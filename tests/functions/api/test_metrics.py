from prometheus_client.parser import text_string_to_metric_families

from source_monitor_cli.local.aws.queue import Message
from tests.support.site import Reply, rss


def test_metrics_need_a_token_and_agree_with_the_status(stack):
    stack.add(stack.site(rss()).feed_url)
    stack.add(stack.site(Reply(status=403)).feed_url)
    stack.aws.queue("scrape", dead=True).send(Message("?"))
    assert [stack.call("GET", path, token="wrong").status for path in ("/metrics", "/metrics/")] == [401, 401]
    answer = stack.call("GET", "/metrics", token=stack.aws.read_token)
    assert answer.headers["content-type"].startswith("text/plain; version=0.0.4")
    values = {
        (sample.name.removeprefix("source_monitor_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(answer.body.decode())
        for sample in family.samples
    }
    assert (values["sources", "healthy"], values["sources", "critical"], values["sources", "warning"]) == (1, 1, 0)
    assert (values["sources_failing", "auth"], values["queue_dead", "scrape"]) == (1, 1)
    assert (values["problems",], values["problems_by_code", "dead_letters"]) == (2, 1)
