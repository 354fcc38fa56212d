"""Tells a date from a date and time at midnight. Only a cell's format does, and calamine hides it."""

import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

_STYLES = "xl/styles.xml"
_BUILT_IN_DATES = {"14", "15", "16", "17"}
# Quoted text, escaped letters, and colours or locales in brackets.
_LITERAL = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]')
_CELL = rb'<(?:\w+:)?c(?=[^<>]* s="(?:%b)")[^<>]*? r="([A-Z]{1,3})(\d{1,9})"'


def date_styles(archive: zipfile.ZipFile) -> list[int]:
    """The numbers of the cell styles that show a day and no hour."""
    if _STYLES not in archive.namelist():
        return []
    root = ElementTree.fromstring(archive.read(_STYLES))
    dated = dict.fromkeys(_BUILT_IN_DATES, True)
    for custom in root.iterfind("{*}numFmts/{*}numFmt"):
        code = _LITERAL.sub("", custom.get("formatCode", "")).lower()
        dated[custom.get("numFmtId", "")] = "d" in code and "h" not in code
    styles = root.iterfind("{*}cellXfs/{*}xf")
    return [number for number, style in enumerate(styles) if dated.get(style.get("numFmtId", ""))]


def cells_in(styles: list[int], xml: bytes) -> Iterator[tuple[bytes, bytes]]:
    """The column letters and the row number of a sheet's cells that have one of these styles."""
    if styles:
        yield from re.findall(_CELL % "|".join(map(str, styles)).encode(), xml)
