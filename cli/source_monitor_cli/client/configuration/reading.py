"""Reads a configuration file into entries. A value is read by its field's type, and never by how it looks."""

import re
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from typing import Any

import yaml

from source_monitor_cli.client.configuration.entries import SECTIONS, Entry, Fault, raise_faults
from source_monitor_cli.client.configuration.yaml_nodes import is_null, line_of, pairs_of, root_of
from source_monitor_cli.client.field_values import value_of

_VARIABLE = re.compile(r"\$\$\{|\$\{(?:([A-Za-z_][A-Za-z0-9_]*)\})?")
_NEEDED = {"sources": "feed_url", "webhooks": "url", "feeds": "name"}
_NO_SECTIONS = "The file needs the sections sources, webhooks or feeds; for OPML or URLs, use `source-monitor import`"


def read_sections(document: bytes, environment: Mapping[str, str], *, prune: bool) -> dict[str, list[Entry]]:
    """Only the sections that the file has. Raises InvalidFileError with every fault that it finds."""
    root, reader = root_of(document), _Reader(environment)
    sections: dict[str, list[Entry]] = {}
    pairs = pairs_of(root, reader.faults) if isinstance(root, yaml.MappingNode) else {}
    for name, (line, node) in pairs.items():
        if name not in SECTIONS:
            # Such a key is the usual place for anchors.
            if not name.startswith("x-"):
                reader.faults.append(Fault(line, _unknown(name, "section", SECTIONS)))
        elif isinstance(node, yaml.SequenceNode):
            sections[name] = [reader.entry(each, name) for each in node.value if not is_null(each)]
        elif not is_null(node):
            reader.faults.append(Fault(line, f"{name} takes a list, with a dash before each entry"))
        elif prune:
            reader.faults.append(Fault(line, f"{name} has nothing under it; to delete them all, write {name}: []"))
    if not pairs.keys() & SECTIONS.keys() and not reader.faults:
        reader.faults.append(Fault(line_of(root), _NO_SECTIONS))
    raise_faults(reader.faults)
    return sections


class _Reader:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self.faults: list[Fault] = []

    def entry(self, node: yaml.Node, section: str) -> Entry:
        entry, kinds, needed = Entry(line_of(node)), SECTIONS[section], _NEEDED[section]
        if isinstance(node, yaml.MappingNode):
            pairs = pairs_of(node, self.faults)
        else:
            pairs = {needed: (entry.line, node)} if section == "sources" else {}
        for name, (line, value) in pairs.items():
            entry.lines[name] = line
            if name not in kinds:
                self.faults.append(Fault(line, _unknown(name, "field", kinds)))
            elif not is_null(value):
                try:
                    entry.fields[name] = self._value(value, kinds[name])
                except ValueError as error:
                    self.faults.append(Fault(line, f"{name} {error}"))
        if needed not in pairs or is_null(pairs[needed][1]):
            self.faults.append(entry.fault(needed, f"{needed} is missing"))
        return entry

    def _value(self, node: yaml.Node, kind: Any) -> Any:
        if kind is list:
            if isinstance(node, yaml.SequenceNode):
                return [self._text(each).strip() for each in node.value]
            if not isinstance(node, yaml.ScalarNode) or re.search("[,;]", word := self._text(node).strip()):
                raise ValueError("takes a list, as in [a, b]")
            return [word] if word else []
        if kind is dict:
            if not isinstance(node, yaml.MappingNode):
                raise ValueError("takes names with their values, as in {Name: value}")
            pairs = pairs_of(node, self.faults)
            if any(is_null(value) and not value.value for _, value in pairs.values()):
                raise ValueError("has a name with no value; a colon needs a space after it")
            return {name: self._text(value).strip() for name, (_, value) in pairs.items()}
        return value_of(self._text(node).strip(), kind)

    def _text(self, node: yaml.Node) -> str:
        if not isinstance(node, yaml.ScalarNode):
            raise ValueError("has a list or fields where text belongs; put quotes around the text")
        if node.tag.startswith("!"):
            raise ValueError("starts with !, which YAML reads as a tag; put quotes around it")
        return _VARIABLE.sub(self._expanded, node.value)

    def _expanded(self, found: re.Match[str]) -> str:
        if found[0] == "$${":
            return "${"
        if found[1] is None:
            raise ValueError("has a ${ that is no ${NAME}; write $${ for the signs themselves")
        if found[1] not in self._environment:
            raise ValueError(f"needs the environment variable {found[1]}, which is not set")
        return self._environment[found[1]]


def _unknown(name: str, what: str, known: Collection[str]) -> str:
    # A line that lost its colon or its quotes turns into a name, and may hold a secret.
    word = re.split(r"[^\w -]", name, maxsplit=1)[0][:60]
    nearest = get_close_matches(word.lower(), known, 1) or [each for each in known if word.lower() in each.split("_")]
    advice = f"did you mean {nearest[0]}?" if nearest else f"choose from {', '.join(known)}"
    return f"{word}: There is no such {what}; {advice}"
