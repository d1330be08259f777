"""Reads and validates the environment, so that a bad value stops the start and names itself."""

import json
from collections.abc import Mapping
from typing import TypeVar, get_origin

from pydantic import BaseModel, ValidationError

from source_monitor.domain.settings import Resources, Settings, variable_name

# Lambda allows 4 KB of variables, names included, so the template joins its parameters' values in this one.
PACKED_VARIABLE = variable_name("stack_parameters")

_Model = TypeVar("_Model", bound=BaseModel)


class SettingsError(Exception):
    pass


def load_settings(environ: Mapping[str, str]) -> Settings:
    return _validate(Settings, expand_variables(environ))


def load_resources(environ: Mapping[str, str]) -> Resources:
    return _validate(Resources, expand_variables(environ))


def packed_settings() -> list[str]:
    """The settings whose values PACKED_VARIABLE holds, in order. Text may hold a comma, so it is never among them."""
    return [
        name
        for name, field in Settings.model_fields.items()
        if isinstance(field.json_schema_extra, dict) and field.json_schema_extra["parameter"] is True
    ]


def expand_variables(environ: Mapping[str, str]) -> dict[str, str]:
    """Spells out what the template abbreviates, as one variable for each value. A variable that is set wins."""
    variables = dict(environ)
    implied = {}
    if packed := variables.pop(PACKED_VARIABLE, "").strip():
        names, values = packed_settings(), packed.split(",")
        if len(values) != len(names):
            raise SettingsError(f"{PACKED_VARIABLE} has {len(values)} values, and this version takes {len(names)}")
        implied = dict(zip(map(variable_name, names), values, strict=True))
    for name in Resources.model_fields:
        # The template names each dead-letter queue after its queue.
        if "_dead_" in name and (url := variables.get(variable_name(name.replace("_dead_", "_")), "").strip()):
            implied[variable_name(name)] = f"{url}_dead"
    return variables | {name: value for name, value in implied.items() if not variables.get(name, "").strip()}


def _validate(model: type[_Model], environ: Mapping[str, str]) -> _Model:
    values: dict[str, object] = {}
    for name, field in model.model_fields.items():
        # CloudFormation cannot leave a variable out, so an empty one counts as unset.
        if text := environ.get(variable_name(name), "").strip():
            values[name] = _parse_json(name, text) if get_origin(field.annotation) is dict else text
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        message = problem["msg"].removeprefix("Value error, ")
        raise SettingsError(
            f"{variable_name(str(problem['loc'][0]))}: {message}" if problem["loc"] else message
        ) from None


def _parse_json(name: str, text: str) -> object:
    try:
        return json.loads(text)
    except ValueError:
        raise SettingsError(f"{variable_name(name)}: Input should be a JSON object") from None
