"""Reads PARAMETERS, and refuses values with which the functions would not start."""

import re
import shlex
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from pydantic.alias_generators import to_pascal

from scripts.deploy.errors import DeployError
from source_monitor.domain.settings import ENVIRONMENT_PREFIX
from source_monitor.runtime.environment import SettingsError, load_settings
from source_monitor_cli.local.template import Template, read_template


def named_parameters(typed: str) -> dict[str, str]:
    try:
        pairs = shlex.split(typed)
    except ValueError as error:
        raise DeployError(f"PARAMETERS cannot be read: {error}.") from None
    declared, named = read_template()["Parameters"], {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise DeployError(f'PARAMETERS takes "Name=Value ...", not {pair}')
        # SAM would leave a name that it does not know out, and say nothing.
        if name not in declared:
            raise DeployError(f"There is no parameter {name}. The nearest name is {_nearest(name)}.")
        if rule := _broken_rule(declared[name], value):
            raise DeployError(f"{name} must {rule}, and is {value or 'empty'}.")
        named[name] = value
    return named


def checked_template(kept: Mapping[str, str], named: Mapping[str, str]) -> Template:
    """The template as it will be deployed: a parameter that is not `named` keeps the value that the stack has."""
    declared = read_template()["Parameters"]
    template = Template({name: value for name, value in {**kept, **named}.items() if name in declared})
    try:
        load_settings(template.section("Globals")["Function"]["Environment"]["Variables"])
    except SettingsError as error:
        message = re.sub(rf"{ENVIRONMENT_PREFIX}(\w+)", lambda found: to_pascal(found[1].lower()), str(error))
        values = [
            f"{name} is {value}{'' if name in named else ' in the stack' if name in kept else ' by default'}"
            for name, value in template.parameters.items()
            if re.search(rf"\b{name}\b", message)
        ]
        raise DeployError(f"The functions would not start. {message} ({'; '.join(values)}).") from None
    return template


def _nearest(name: str) -> str:
    by_letters: dict[str, str] = {each.lower(): each for each in read_template()["Parameters"]}
    letters = name.upper().removeprefix(ENVIRONMENT_PREFIX).replace("_", "").lower()
    return by_letters[get_close_matches(letters, by_letters, n=1, cutoff=0)[0]]


def _broken_rule(declared: Mapping[str, Any], value: str) -> str | None:
    """CloudFormation checks these too, but only after the upload."""
    if choices := [str(choice) for choice in declared.get("AllowedValues", ())]:
        return None if value in choices else f"be one of {', '.join(choices)}"
    if declared["Type"] == "Number":
        lowest, highest = declared["MinValue"], declared["MaxValue"]
        is_allowed = re.fullmatch(r"[0-9]*\.?[0-9]+", value) and lowest <= float(value) <= highest
        return None if is_allowed else f"be a number from {lowest} to {highest}"
    if len(value) > declared.get("MaxLength", len(value)):
        return f"have {declared['MaxLength']} characters at most"
    if not re.fullmatch(declared.get("AllowedPattern", "(?s).*"), value, re.ASCII):
        return f"fit its description ({declared['Description']})"
    return None
