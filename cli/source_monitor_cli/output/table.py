"""A table that is printed as its rows arrive, so that a long list is never held in memory."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from rich.cells import cell_len, set_cell_size

from source_monitor_cli.output.lines import Span, Style, say, screen_width, text_and_style

_GAP = "  "
_ROWS_MEASURED = 200
# A column is never cut below this width, so that an id in a column of prose stays whole.
_NARROWEST_CUT = 16
# Padding stops at this width, so that one long value does not widen every row of a piped table.
_WIDEST_PADDING = 60


@dataclass(frozen=True)
class Column:
    title: str
    # Only prose is cut to fit the screen, never an id.
    may_cut: bool = False
    # Widths are measured on the first rows, so this leaves room for wider values that come later.
    min_width: int = 0
    is_number: bool = False


class Layout:
    def __init__(self, columns: Sequence[Column], sample: Iterable[Sequence[Span]] = ()) -> None:
        self._columns, self._screen = columns, screen_width()
        self._widths = [max(len(column.title), column.min_width) for column in columns]
        for row in sample:
            sizes = (cell_len(text_and_style(cell)[0]) for cell in row)
            self._widths = list(map(max, self._widths, sizes))
        self._widths = [min(width, self._screen or _WIDEST_PADDING) for width in self._widths]
        if self._screen:
            self._fit(self._screen)

    def say_titles(self) -> None:
        self.say_row([(column.title, "dim") for column in self._columns])

    def say_row(self, row: Sequence[Span]) -> None:
        cells = [text_and_style(cell) for cell in row]
        while cells and not cells[-1][0]:
            cells.pop()
        spans: list[tuple[str, Style]] = []
        for number, (text, style) in enumerate(cells):
            column, width = self._columns[number], self._widths[number]
            if self._screen and column.may_cut and cell_len(text) > width:
                text = _cut(text, width)
            padding = " " * (width - cell_len(text))
            text = padding + text if column.is_number else text + padding
            spans.append((text.rstrip() if number == len(cells) - 1 else text + _GAP, style))
        say(*spans)

    def _fit(self, screen: int) -> None:
        """Narrows the widest cuttable column until the table fits. Spare room goes to the last column, if cuttable."""
        cuttable = [number for number, column in enumerate(self._columns) if column.may_cut]
        if not cuttable:
            return
        spare = screen - sum(self._widths) - len(_GAP) * (len(self._widths) - 1)
        while spare < 0 and self._widths[widest := max(cuttable, key=self._widths.__getitem__)] > _NARROWEST_CUT:
            self._widths[widest] -= 1
            spare += 1
        if spare > 0 and cuttable[-1] == len(self._widths) - 1:
            self._widths[-1] += spare


def _cut(text: str, width: int) -> str:
    """Cuts text to `width`. A URL loses its middle, since its end tells it from other URLs of the same site."""
    is_address = "/" in text and " " not in text and text.isascii()
    end = text[-(width // 2) :] if is_address else ""
    return set_cell_size(text, width - 1 - len(end)).rstrip() + "…" + end


def say_table(columns: Sequence[Column], rows: Iterable[Sequence[Span]]) -> int:
    """Returns the number of rows. With none, it prints nothing."""
    rest = iter(rows)
    first = list(islice(rest, _ROWS_MEASURED))
    layout, count = Layout(columns, first), 0
    if first:
        layout.say_titles()
    for row in chain(first, rest):
        layout.say_row(row)
        count += 1
    return count
