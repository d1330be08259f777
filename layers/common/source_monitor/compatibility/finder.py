"""Answers imports of the paths in the table of aliases. A module is loaded only when one of its names is used."""

import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from source_monitor.compatibility.aliases import ALIASES

_PREFIX = "source_monitor."


class _AliasFinder:
    def find_spec(self, name: str, _path: Sequence[str] | None, _target: ModuleType | None = None) -> ModuleSpec | None:
        if not name.startswith(_PREFIX) or (old_path := name.removeprefix(_PREFIX)) not in ALIASES:
            return None
        is_package = any(each.startswith(f"{old_path}.") for each in ALIASES)
        return ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _AliasModule(spec.name)

    def exec_module(self, _module: ModuleType) -> None:
        """There is nothing to run: each name is looked up when it is used."""


class _AliasModule(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return dir(self)
        if name.startswith("__"):
            raise AttributeError(name)
        old_path = self.__name__.removeprefix(_PREFIX)
        if f"{old_path}.{name}" in ALIASES:
            return importlib.import_module(f"{self.__name__}.{name}")
        module, _, new_name = ALIASES.get(f"{old_path}:{name}", ALIASES[old_path]).partition(":")
        return getattr(importlib.import_module(_PREFIX + module), new_name or name)

    def __dir__(self) -> list[str]:
        old_path = self.__name__.removeprefix(_PREFIX)
        moved = {each.partition(":")[2] for each in ALIASES if each.startswith(f"{old_path}:")}
        stayed = vars(importlib.import_module(_PREFIX + ALIASES[old_path]))
        return sorted(name for name in moved.union(stayed) if not name.startswith("_"))


def install_alias_finder() -> None:
    # It goes first: a checkout's old folders can linger with only their __pycache__, and would pass as packages.
    sys.meta_path.insert(0, _AliasFinder())
