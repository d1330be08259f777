"""Parses YAML or JSON into nodes, which keep their lines and their text as it was written."""

import re

import yaml

from source_monitor.formats.decoding import decoded
from source_monitor_cli.client.configuration.entries import Fault
from source_monitor_cli.client.errors import InvalidFileError

_MERGE = "tag:yaml.org,2002:merge"
_MOST_NESTED_MERGES = 10
# JSON writes a character such as an emoji as two escapes, and YAML as one.
_ESCAPED_PAIR = re.compile(r"\\(?:u(d[89ab][0-9a-f]{2})\\u(d[c-f][0-9a-f]{2})|.)", re.IGNORECASE)
# The usual causes of a syntax error, as they show in its line or in the one before.
_ADVICE = {
    re.compile(r"^```"): "remove the Markdown fence",
    re.compile(r"^ *[\t\xa0]|[:-]\xa0"): "write plain spaces in place of tabs and no-break spaces",
    re.compile(r"^\s*(?://|/\*)"): "a comment starts with #",
    re.compile(r"""(?:: |- |[\[,] ?)\*|[\[{][^"']*\$\{|: [^"'{\[]*: |: [@`%]"""): "put quotes around the value",
}


def root_of(document: bytes) -> yaml.Node:
    text, encoding, undecodable = decoded(document, None)
    if undecodable:
        line = text.count("\n", 0, max(text.find("\ufffd"), 0)) + 1
        raise _error(line, f"This is not {encoding} text; save the file as UTF-8")
    text = text.rstrip("\x1a")
    if text.lstrip().startswith("{"):
        text = _ESCAPED_PAIR.sub(_one_character, text)
    try:
        roots = [each for each in yaml.compose_all(text, yaml.CSafeLoader) if not is_null(each)]
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text) from None
    except yaml.reader.ReaderError as error:
        line = text.encode()[: error.position].count(b"\n") + 1
        raise _error(line, "This is not YAML: it holds a control character; save it as UTF-8 text") from None
    if not roots:
        raise _error(1, "The file is empty")
    if len(roots) > 1:
        raise _error(line_of(roots[1]), "A second YAML document starts here; join the two")
    return roots[0]


def line_of(node: yaml.Node) -> int:
    line: int = node.start_mark.line
    return line + 1


def is_null(node: yaml.Node) -> bool:
    return bool(node.tag == "tag:yaml.org,2002:null")


def pairs_of(node: yaml.MappingNode, faults: list[Fault], depth: int = 0) -> dict[str, tuple[int, yaml.Node]]:
    """Each key with its line and its value, after those that `<<` merges in. A repeated key is a fault."""
    merged: dict[str, tuple[int, yaml.Node]] = {}
    own: dict[str, tuple[int, yaml.Node]] = {}
    for key, value in node.value:
        if key.tag == _MERGE:
            for each in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                if not isinstance(each, yaml.MappingNode) or depth == _MOST_NESTED_MERGES:
                    raise _error(line_of(key), "<< takes the anchor of a set of fields, other than its own")
                merged = pairs_of(each, faults, depth + 1) | merged
        elif not isinstance(key, yaml.ScalarNode):
            faults.append(Fault(line_of(key), "A field's name must be a word"))
        elif key.value in own:
            faults.append(Fault(line_of(key), f"{key.value} is on line {own[key.value][0]} already"))
        else:
            own[key.value] = line_of(key), value
    return merged | own


def _one_character(escape: re.Match[str]) -> str:
    return bytes.fromhex(escape[1] + escape[2]).decode("utf-16-be") if escape[1] else escape[0]


def _syntax_error(error: yaml.MarkedYAMLError, text: str) -> InvalidFileError:
    """The library's own message would quote the line, which may hold a secret."""
    number = error.problem_mark.line if error.problem_mark else 0
    lines = text.splitlines()[max(number - 1, 0) : number + 1]
    advice = next((f"; {cure}" for line in reversed(lines) for sign, cure in _ADVICE.items() if sign.search(line)), "")
    return _error(number + 1, f"This is not YAML: {error.problem}{advice}")


def _error(line: int, detail: str) -> InvalidFileError:
    return InvalidFileError([Fault(line, detail)], "Nothing was changed")
