import subprocess
import sys

import pytest

from source_monitor.runtime.environment import SettingsError, load_settings
from source_monitor_cli.local.template import Template


def test_settings_come_from_prefixed_variables_and_an_empty_one_is_unset():
    settings = load_settings(
        {
            "SOURCE_MONITOR_JITTER_PERCENT": " 0 ",
            "SOURCE_MONITOR_FAVICONS_ENABLED": "False",
            "SOURCE_MONITOR_MAX_REDIRECTS": "",
            "SOURCE_MONITOR_DOMAIN_OVERRIDES": '{"Example.COM": 6}',
        }
    )
    assert (settings.jitter_percent, settings.favicons_enabled, settings.max_redirects) == (0, False, 5)
    assert settings.domain_overrides == {"example.com": 6}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("JITTER_PERCENT", "10"),
        ("JITTER_PERCENT", "nan"),
        ("FETCH_TIMEOUT_SECONDS", "soon"),
        ("ALLOW_PRIVATE_NETWORKS", "maybe"),
        ("DOMAIN_OVERRIDES", "example.com=6"),
        ("DOMAIN_OVERRIDES", '{"example.com": 0}'),
        ("STACK_PARAMETERS", "20,10"),
        ("ADAPTIVE_MIN_MINUTES", "2000"),
        ("PROXIES", '["http://me:secret@proxy.test"]'),
        ("PROXIES", '{"home": "socks5://me:secret@proxy.test"}'),
    ],
)
def test_a_bad_value_names_its_variable_and_never_itself(name, value):
    with pytest.raises(SettingsError, match=f"SOURCE_MONITOR_{name}") as refusal:
        load_settings({f"SOURCE_MONITOR_{name}": value})
    assert "secret" not in str(refusal.value)


def test_a_settings_own_variable_wins_over_the_stacks_parameter_unless_it_is_empty():
    template = Template({"MaxItems": 7, "MaxEntries": 8, "AutoPauseFailures": 9})
    variables = template.section("Globals")["Function"]["Environment"]["Variables"]
    settings = load_settings(variables | {"SOURCE_MONITOR_MAX_ITEMS": "0", "SOURCE_MONITOR_MAX_ENTRIES": " "})
    assert (settings.max_items, settings.max_entries, settings.auto_pause_failures) == (0, 8, 9)


@pytest.mark.parametrize(
    ("function", "unwanted"),
    [("schedule", {"feedparser", "requests", "nh3"}), ("fetch", {"trafilatura"}), ("api", {"feedparser", "requests"})],
)
def test_a_function_loads_nothing_heavy_that_it_does_not_need(function, unwanted):
    script = f"import sys, source_monitor_{function}.handler; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert unwanted & set(loaded) == set()
