"""Makes the flags of `add` and `edit` from the settings that `SourceConfig` declares."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Annotated, Any, get_origin

import typer

from source_monitor.domain.source_config import SOURCE_FIELDS
from source_monitor.domain.source_setting import DeclaredField
from source_monitor_cli.commands import typed

_Command = Callable[..., None]


def _first_name(field: DeclaredField) -> str:
    return field.setting.flag.names.split()[0].partition("/")[0].removeprefix("--")


_FIELD_OF_PARAMETER = {_first_name(field).replace("-", "_"): field for field in SOURCE_FIELDS.values()}

# Each word that `--clear` takes, and the field that it unsets.
CLEARABLE = {
    field.setting.flag.clear_as or _first_name(field): name for name, field in SOURCE_FIELDS.items() if field.clearable
}


def with_setting_flags(*, editing: bool, order: str) -> Callable[[_Command], _Command]:
    """Gives a command a parameter for each setting's flag, which it receives in `**flags`.

    The parameters that `order` names come first, in the help and for callers in Python. Any others follow them.
    """

    def decorate(command: _Command) -> _Command:
        own = inspect.signature(command).parameters
        parameters = {name: each for name, each in own.items() if each.kind is not each.VAR_KEYWORD} | {
            name: _parameter(name, field)
            for name, field in _FIELD_OF_PARAMETER.items()
            if editing or not field.setting.flag.edit_only
        }
        signature = inspect.Signature([parameters[name] for name in dict.fromkeys([*order.split(), *parameters])])

        @functools.wraps(command)
        def run(*arguments: Any, **options: Any) -> None:
            command(**signature.bind(*arguments, **options).arguments)

        run.__signature__ = signature  # type: ignore[attr-defined]
        run.__annotations__ = {name: each.annotation for name, each in parameters.items()}
        return run

    return decorate


def settings_in(flags: Mapping[str, Any]) -> Any:
    """The settings that were typed, as the API takes them."""
    fields = ((_FIELD_OF_PARAMETER[name], value) for name, value in flags.items() if value is not None)
    settings = {field.name: _api_value(field, value) for field, value in fields}
    if "fetch_interval_minutes" in settings:
        # The interval has no effect while adaptive fetching is on.
        settings["adaptive_fetching_enabled"] = False
    return settings


def _parameter(name: str, field: DeclaredField) -> inspect.Parameter:
    flag = field.setting.flag
    kind: Any = list[str] if get_origin(field.json_type) is dict else field.json_type
    option = typer.Option(*flag.names.split(), metavar=flag.metavar, help=flag.help or field.setting.description)
    annotation = Annotated[kind | None, option]
    return inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=None, annotation=annotation)


def _api_value(field: DeclaredField, value: Any) -> Any:
    if field.name == "custom_headers":
        return typed.headers(value)
    return typed.address(value) if field.setting.flag.metavar == "URL" else value
