"""The sheets of an Excel workbook."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineWorkbook, CellError

from cotakt_scheduler.formats.files import MAX_BYTES, read_bytes, refusal
from cotakt_scheduler.formats.tables.grid import Broken, Cell, Grid, Source, WholeDay
from cotakt_scheduler.formats.tables.xlsx_dates import cells_in, date_styles

MAX_CELLS = 25_000_000
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>')
# A program that writes a formula need not store its result, and the cell would then pass for empty.
_UNCALCULATED = re.compile(
    rb'<c (?![^<>]*t="str")[^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>]*>'
    rb"<f[^<>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>"
)
_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError, KeyError, EOFError)


def workbook_sources(path: Path) -> list[Source]:
    data = read_bytes(path)
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(part.file_size for part in archive.infolist()) > MAX_BYTES:
            raise refusal(f"{path.name} unpacks to over {MAX_BYTES // 2**20} MB; split the problem")
        parts, styles = _sheet_parts(archive), date_styles(archive)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except (*_DAMAGE, RuntimeError, ValueError):
        advice = "save it again as an Excel Workbook (.xlsx) with no password"
        raise refusal(f"{path.name} is not a workbook that can be read; {advice}") from None
    return [
        Source(name, f"sheet {name}", partial(_load, workbook, name, styles, partial(archive.read, part)))
        for name, part in parts.items()
    ]


def _sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """Each sheet's name, and its file in the archive."""
    relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {relation.attrib["Id"]: relation.attrib["Target"] for relation in relations}
    parts = {}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        (target,) = (targets[value] for key, value in sheet.attrib.items() if key.endswith("}id"))
        parts[sheet.attrib["name"]] = target[1:] if target.startswith("/") else f"xl/{target}"
    return parts


def _load(
    workbook: CalamineWorkbook,
    name: str,
    styles: list[int],
    markup: Callable[[], bytes],
    _: Callable[[Sequence[Cell]], int],
) -> Grid:
    place = f"sheet {name}"
    try:
        xml = markup()
        _check_extent(xml, place)
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
        cells = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    except _DAMAGE as error:
        raise refusal(f"is damaged ({error}); open the workbook and save it again", place) from None
    rows = [[_mark_error(cell) if type(cell) is CellError else cell for cell in row] for row in cells]
    for letters, number in _UNCALCULATED.findall(xml) if b"<f" in xml else ():
        cause = "holds a formula with no result; open the workbook in a spreadsheet and save it"
        _put(rows, int(number) - 1, _column_index(letters), Broken(cause))
    for letters, number in cells_in(styles, xml):
        _mark_whole_day(rows, int(number) - 1, _column_index(letters))
    # Cells merged down a column show one value for all their rows, but store it in the first.
    for (top, left), (bottom, _right) in sheet.merged_cell_ranges:
        if top < len(rows) and left < len(rows[top]):
            for row in range(top + 1, min(bottom + 1, len(rows))):
                _put(rows, row, left, rows[top][left])
    return Grid(place, rows)


def _check_extent(xml: bytes, place: str) -> None:
    """Refuse a sheet before it is loaded as a full rectangle, which one stray cell can make huge."""
    filled = _FILLED_CELL.findall(xml)
    last_row = max((int(number) for _, number in filled), default=0)
    last_column = max({letters for letters, _ in filled}, key=_column_index, default=b"A")
    if last_row * (_column_index(last_column) + 1) > MAX_CELLS:
        extent = f"reaches to row {last_row:,} and column {last_column.decode()}"
        raise refusal(f"{extent}, over the limit of {MAX_CELLS:,} cells; delete any stray cells", place)


def _column_index(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(letters[::-1])) - 1


def _mark_error(error: CellError) -> Broken:
    return Broken(f"holds the error {error.value}; correct its formula")


def _mark_whole_day(rows: list[list[Cell]], row: int, column: int) -> None:
    if row < len(rows) and column < len(rows[row]) and type(day := rows[row][column]) is date:
        rows[row][column] = WholeDay(day.year, day.month, day.day)


def _put(rows: list[list[Cell]], row: int, column: int, cell: Cell) -> None:
    rows += [[] for _ in range(row + 1 - len(rows))]
    rows[row] += [""] * (column + 1 - len(rows[row]))
    rows[row][column] = cell
