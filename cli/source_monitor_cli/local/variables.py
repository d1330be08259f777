"""Sorts the SOURCE_MONITOR_* variables into those that local mode uses, leaves out, or does not know."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches

from source_monitor.domain.settings import ENVIRONMENT_PREFIX, Resources, Settings, variable_name
from source_monitor.runtime.environment import PACKED_VARIABLE, RESOURCES_VARIABLE

# These may be left over from work with a deployed stack, and name things that do not exist here.
RESOURCE_VARIABLES = {RESOURCES_VARIABLE, *map(variable_name, Resources.model_fields)}
_FOR_USERS = [*map(str.upper, Settings.model_fields), "API_TOKEN", "READ_TOKEN", "URL"]
_KNOWN = {PACKED_VARIABLE, *RESOURCE_VARIABLES, *map(variable_name, _FOR_USERS)}


def unknown_variable_warnings(environ: Mapping[str, str]) -> Iterator[str]:
    """No warning repeats a value, which may be a token under a mistyped name."""
    for name in sorted(environ.keys() - _KNOWN):
        if name.upper().startswith(ENVIRONMENT_PREFIX):
            nearest = _nearest(name.upper().removeprefix(ENVIRONMENT_PREFIX))
            yield f"{name} is not a setting, and is ignored. The nearest name is {variable_name(nearest)}."


def _nearest(name: str) -> str:
    # A name that was cut short, such as TICK, has fewer letters in common with TICK_SECONDS than with some short name.
    longer = [known for known in _FOR_USERS if f"_{name}_" in f"_{known}_"]
    return get_close_matches(name, longer or _FOR_USERS, n=1, cutoff=0)[0]
