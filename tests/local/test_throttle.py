from source_monitor_cli.local.functions import functions_of
from source_monitor_cli.local.template import Template
from source_monitor_cli.local.throttle import RouteThrottles


def test_callbacks_have_the_templates_burst_and_rate_and_take_nothing_from_other_routes():
    now = [0]
    api = functions_of(Template({"CallbackRequestsPerSecond": 2, "CallbackBurstRequests": 3}))["api"]
    throttles = RouteThrottles(api, lambda: now[0])

    def admitted(target):
        return sum(throttles.refusal_of(target) is None for _ in range(10))

    assert (admitted("/websub/a/b"), admitted("/v1/sources")) == (3, 10)
    assert throttles.refusal_of("/websub/c/d").status == 429
    now[0] += 1
    assert admitted("/websub/a/b") == 2
    now[0] += 100
    assert admitted("/websub/a/b") == 3
