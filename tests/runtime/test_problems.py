"""The status says what is wrong with the stack, and stops saying so once it is mended."""

from source_monitor_cli.local.aws.queue import Message
from source_monitor_cli.local.aws.routing import AwsError
from tests.support.crashes.faults import is_write
from tests.support.fleet import seed_sources
from tests.support.site import Reply, entry, rss


def problems(stack):
    status = stack.ok("GET", "/v1/status", token=stack.aws.read_token)
    return {problem["code"]: problem["detail"] for problem in status["problems"]}


def test_a_broken_feed_is_no_problem_of_the_stack(stack):
    stack.fetch(stack.add(stack.site(Reply(status=404)).feed_url), 4)
    stack.run()
    assert problems(stack) == {}


def test_a_scheduler_that_has_not_started_or_has_stopped_is_late(stack):
    assert problems(stack) == {"scheduler_late": "The scheduler has not run yet."}
    stack.run()
    stack.clock.advance(290)
    assert problems(stack) == {}
    stack.clock.advance(310)
    assert "has not run for 10 minutes" in problems(stack)["scheduler_late"]


def test_a_scheduler_that_runs_is_late_while_sources_are_long_overdue(stack):
    stack.create(stack.site(rss()).feed_url, fetch_now=False)
    stack.run(1200)
    assert problems(stack) == {"scheduler_late": "Fetches are up to 20 minutes late."}
    stack.run()
    assert problems(stack) == {}


def test_dead_letters_name_their_queue(stack):
    stack.run()
    stack.aws.queue("scrape", dead=True).send(Message("?"))
    assert "scrape holds 1 message;" in problems(stack)["dead_letters"]


def test_a_webhook_is_a_problem_from_its_third_failure_until_it_accepts(stack):
    receiver = stack.site(routes={"/T0KEN": Reply(status=500)})
    webhook = stack.ok("POST", "/v1/webhooks", {"url": receiver.url("/T0KEN")})
    stack.add(stack.site(rss(entry(1))).feed_url)
    while len(receiver.requests) < 3:
        assert "delivery_failing" not in problems(stack)
        stack.run(60)
    detail = problems(stack)["delivery_failing"]
    assert webhook["id"] in detail
    assert "HTTP 500" in detail
    assert "T0KEN" not in detail
    receiver.serve(Reply(), "/T0KEN")
    stack.run(3600)
    assert "delivery_failing" not in problems(stack)


def test_tables_that_take_no_writes_are_a_problem_and_the_status_still_answers(stack):
    def refuse_writes(call, apply):
        if call.service == "dynamodb" and is_write(call):
            raise AwsError("AccessDeniedException", "Not allowed")
        return apply()

    stack.run()
    # So many that the status would ask for a new count, which is a write too.
    seed_sources(range(501))
    with stack.aws.intercepted(refuse_writes):
        assert problems(stack) == {"storage_failing": "The tables take no writes: Not allowed (AccessDeniedException)"}
    assert problems(stack) == {}
