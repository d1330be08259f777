"""Joins the dashboard's ES modules into one script, since each request for a file costs a Lambda invocation.

Each module becomes a function that runs once, after those that it imports, and returns its exports. Only the forms of
`import` and `export` that keep their meaning that way are understood, and any other is refused.
"""

import json
import posixpath
import re
from collections.abc import Mapping
from graphlib import TopologicalSorter

_IMPORT = re.compile(
    r'^import (?:\{(?P<names>[^}]*)\}|\* as (?P<whole>\w+)|(?P<default>\w+)) from "(?P<path>\.[^"]+)";$', re.MULTILINE
)
_EXPORT = re.compile(
    r"^export (?P<default>default )?(?=(?:const|class|(?:async )?function\*?) (?P<name>\w+))", re.MULTILINE
)
_OTHER_FORM = re.compile(r"^(?:import|export)\b.*|\bimport\(.*", re.MULTILINE)


def bundle(modules: Mapping[str, str], entry: str) -> str:
    """`modules` holds each file's text by its path. Raises ValueError for a module that cannot be joined."""
    imports: dict[str, list[str]] = {}
    waiting = [entry]
    while waiting:
        path = waiting.pop()
        if path not in modules:
            raise ValueError(f"{path} is imported, but does not exist")
        if path not in imports:
            imports[path] = [_imported_path(path, statement) for statement in _IMPORT.finditer(modules[path])]
            waiting += imports[path]
    # A circle of imports has no such order, and raises CycleError, which is a ValueError.
    in_order = TopologicalSorter(imports).static_order()
    return "\n".join(["const $modules = {};", *(_as_function(path, modules[path]) for path in in_order)])


def _imported_path(importer: str, statement: re.Match[str]) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(importer), statement["path"]))


def _as_function(path: str, text: str) -> str:
    def as_constant(statement: re.Match[str]) -> str:
        names = statement["names"] or f"default as {statement['default']}"
        target = statement["whole"] or "{" + names.replace(" as ", ": ") + "}"
        return f"const {target} = $modules[{json.dumps(_imported_path(path, statement))}];"

    exports = [f"default: {each['name']}" if each["default"] else each["name"] for each in _EXPORT.finditer(text)]
    body = _EXPORT.sub("", _IMPORT.sub(as_constant, text))
    if other := _OTHER_FORM.search(body):
        raise ValueError(f"{path} has a form of import or export that cannot be bundled: {other[0]}")
    return f"$modules[{json.dumps(path)}] = (() => {{\n{body}\nreturn {{ {', '.join(exports)} }};\n}})();"
