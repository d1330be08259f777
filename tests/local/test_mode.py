import threading

from source_monitor.core.context import Context
from source_monitor_cli.local.feeds import request
from source_monitor_cli.local.mode import local_mode


def test_the_one_context_is_built_before_workers_can_race_to_build_their_own(monkeypatch):
    builders = []

    def build(settings, resources):
        builders.append(threading.current_thread())
        return Context(settings, resources)

    monkeypatch.setattr("source_monitor.runtime.wiring.Context", build)
    with local_mode() as mode:
        assert request(mode, "GET", "/v1/sources", b"")[0] == 200
    assert builders == [threading.current_thread()]
