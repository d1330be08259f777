"""Programs that import version 0.1.0's modules keep working. Mend a failure in the aliases, never in the list."""

import importlib
import inspect
import subprocess
import sys
from pathlib import Path

import pytest

from source_monitor.core.time_left import UNLIMITED
from tests.support.site import entry, rss

# Each line is a module, then its public names, the functions with their positional parameters.
RELEASED = [line.split() for line in Path(__file__).with_name("names-0.1.0.txt").read_text().splitlines()]


def test_every_name_is_there_and_takes_the_same_arguments():
    for path, *names in RELEASED:
        module = importlib.import_module(path)
        for name, is_function, listed in (each.rstrip(")").partition("(") for each in names):
            value, before = getattr(module, name), list(filter(None, listed.split(",")))
            if is_function:
                parameters = inspect.signature(value).parameters.values()
                now = [each for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
                assert [each.name for each in now[: len(before)]] == before, f"{path}.{name}"
                assert all(each.default is not each.empty for each in now[len(before) :]), f"{path}.{name}"


def test_each_way_of_importing_gives_todays_objects_and_loads_them_only_when_used():
    script = """
import sys
import source_monitor.adapters.reading.feed
from source_monitor.policy import transition
assert not {"nh3", "boto3", "pydantic"} & sys.modules.keys()
from source_monitor.policy.moves import *
from source_monitor.sources.rules import decider, moves
assert (ripe_move, permanent_target) == (moves.confirmed_new_url, moves.permanent_target)
assert source_monitor.policy.transition.decide is transition.decide is decider.decide
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_what_never_existed_is_still_an_import_error():
    with pytest.raises(ImportError):
        importlib.import_module("source_monitor.policy.nothing")
    with pytest.raises(ImportError):
        from source_monitor.policy.moves import nothing  # noqa: F401


def test_calls_whose_shape_has_changed_still_work(stack):
    from source_monitor.services.export import export_part
    from source_monitor.services.poll import poll

    from source_monitor.adapters.storage import source_lists, stack_state

    site = stack.site(rss(entry(1), entry(2)))
    source_id = stack.create(site.feed_url, active=False)["id"]
    stack.run()

    assert poll(stack.context, source_lists.by_id([source_id])[source_id], UNLIMITED).entry.items_created == 2
    assert site.feed_url.encode() in export_part(None)[0]
    assert stack_state.load_sweep().read_at > 0
