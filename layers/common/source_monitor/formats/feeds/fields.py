"""The child elements of an entry or a feed, by name."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from source_monitor.formats.values import MAX_REPEATS
from source_monitor.formats.xml.elements import Element
from source_monitor.formats.xml.namespaces import FOREIGN

# Real entries have a few dozen. Each element that is kept costs memory.
_MAX_NAMES = 300


class Fields:
    """Atom's elements count as a feed's own, and Media RSS groups are opened."""

    def __init__(self, elements: Iterable[Element], *, atom_first: bool = False) -> None:
        """Atom's elements come after others of the same name, unless `atom_first`."""
        self._by_name: defaultdict[str, list[Element]] = defaultdict(list)
        for element in _ungrouped(elements):
            if element.name.startswith(FOREIGN) or (
                len(self._by_name) >= _MAX_NAMES and element.name not in self._by_name
            ):
                continue
            if len(namesakes := self._by_name[element.name]) < MAX_REPEATS:
                namesakes.append(element)
                if len(namesakes) > 1 and namesakes[-2].is_capitalised:
                    namesakes.sort(key=lambda each: each.is_capitalised)
        for name in [name for name in self._by_name if name.startswith("atom:")]:
            atoms, others = self._by_name.pop(name), self._by_name[name.removeprefix("atom:")]
            self._by_name[name.removeprefix("atom:")] = atoms + others if atom_first else others + atoms

    def named(self, *names: str) -> list[Element]:
        """Returns the elements that have any of `names`, in the order of `names`."""
        return [element for name in names if name in self._by_name for element in self._by_name[name]]

    def has_prefix(self, *prefixes: str) -> bool:
        return any(name.partition(":")[0] in prefixes for name in self._by_name)

    def texts(self, *names: str) -> Iterator[str]:
        return filter(None, (element.text() for element in self.named(*names)))

    def text(self, *names: str) -> str | None:
        """Returns the first text that is not blank."""
        return next(self.texts(*names), None)


def _ungrouped(elements: Iterable[Element], levels: int = 2) -> Iterator[Element]:
    for element in elements:
        yield element
        if levels and element.name in ("media:group", "media:content"):
            yield from (each for each in _ungrouped(element.children(), levels - 1) if each.name.startswith("media:"))
