"""Finds the filled cells of a sheet in one pass, in memory that does not grow with the empty ones."""

import re
from array import array
from functools import cache, partial
from typing import IO, NamedTuple
from xml.parsers import expat

MAX_CELLS = 25_000_000
_CHUNK_BYTES = 2**20
_LAST_ROW, _LAST_COLUMN = 1_048_576, 16_384
# Formatting down to a sheet's end leaves millions of these.
_EMPTY = re.compile(rb'<(?:c|row) r="[^<>]{0,300}/>')
_REFERENCE = re.compile(r"\$?([A-Z]{1,3})\$?(\d{1,7})")


class Content(NamedTuple):
    """A cell as the file has it."""

    style: str
    type: str
    value: str | None
    is_formula: bool


class Area(NamedTuple):
    rows: range
    columns: range


class TooManyCellsError(Exception):
    pass


class FilledCells:
    """Rows and columns count from 0. Raises ValueError or ExpatError for a damaged sheet."""

    def __init__(self, sheet: IO[bytes]) -> None:
        self.contents: dict[tuple[str, str, str | None, bool], int] = {}  # Each distinct one, numbered.
        self.rows, self.columns, self.numbers = array("I"), array("H"), array("I")
        self.merged: list[Area] = []
        self.array_formulas: list[Area] = []
        self._row = self._column = -1
        self._cell: dict[str, str] = {}
        self._texts: list[str] | None = None
        self._is_formula = self._is_phonetic = False
        self._parser = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.StartDoctypeDeclHandler = _refuse_doctype
        for chunk in iter(partial(sheet.read, _CHUNK_BYTES), b""):
            parser.Parse(_EMPTY.sub(b"", chunk))
            if len(self.numbers) > MAX_CELLS:
                raise TooManyCellsError
        parser.Parse(b"", True)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if ":" in name:
            name = name.partition(":")[2]
        if name == "c":
            self._cell, self._texts, self._is_formula = attributes, None, False
            if reference := attributes.get("r"):
                letters = reference.rstrip("0123456789")
                self._row, self._column = int(reference[len(letters) :]) - 1, _column_index(letters)
            else:
                self._column += 1
        elif name == "v" or (name == "t" and not self._is_phonetic):
            self._texts = self._texts or []
            self._parser.CharacterDataHandler = self._texts.append
        elif name == "row":
            self._row, self._column = int(attributes.get("r", self._row + 2)) - 1, -1
        elif name == "f":
            self._is_formula = True
            if attributes.get("t") == "array":
                self.array_formulas.append(_area(attributes.get("ref", "")))
        elif name == "mergeCell":
            self.merged.append(_area(attributes.get("ref", "")))
        elif name == "rPh":
            self._is_phonetic = True

    def _end(self, name: str) -> None:
        if ":" in name:
            name = name.partition(":")[2]
        if name != "c":
            self._parser.CharacterDataHandler = None
            if name == "rPh":
                self._is_phonetic = False
        elif self._texts or self._is_formula:
            if not (0 <= self._row < _LAST_ROW and self._column < _LAST_COLUMN):
                raise ValueError("a cell lies outside the sheet")
            value = None if self._texts is None else "".join(self._texts)
            content = self._cell.get("s", "0"), self._cell.get("t", "n"), value, self._is_formula
            self.numbers.append(self.contents.setdefault(content, len(self.contents)))
            self.rows.append(self._row)
            self.columns.append(self._column)


def _refuse_doctype(*_: object) -> None:
    raise ValueError("it has a DOCTYPE")


def _area(reference: str) -> Area:
    if not (corners := _REFERENCE.findall(reference)):
        raise ValueError("a range has no cells")
    (left, top), (right, bottom) = corners[0], corners[-1]
    return Area(range(int(top) - 1, int(bottom)), range(_column_index(left), _column_index(right) + 1))


@cache
def _column_index(letters: str) -> int:
    if not re.fullmatch("[A-Za-z]{1,3}", letters):
        raise ValueError("a cell has no column")
    return sum((int(letter, 36) - 9) * 26**power for power, letter in enumerate(letters[::-1])) - 1
