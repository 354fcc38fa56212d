"""Event logs in XES (IEEE 1849), as a grid with a row for each event."""

import gzip
import sys
import zlib
from pathlib import Path
from typing import IO
from xml.parsers import expat

from cotakt_scheduler.formats.files import refusal
from cotakt_scheduler.formats.tables.grid import Cell, Grid

MOST_BYTES, MOST_KEYS = 4 * 2**30, 200
_CHUNK = 2**20


def is_xes(path: Path) -> bool:
    return path.name.lower().endswith((".xes", ".xes.gz"))


def load_xes(path: Path) -> Grid:
    """A trace's attributes are headed "case:" and their key. The file is read as a stream."""
    events = _Events(path.name)
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            events.read(file)
    except (OSError, EOFError, zlib.error) as error:
        raise refusal(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None
    except expat.ExpatError as error:
        raise refusal(f"is not well-formed XML: {error}", path.name) from None
    if not events.rows:
        raise refusal(f"{path.name} has no trace with an event")
    return Grid(path.name, [list(events.positions), *events.rows])


class _Events:
    def __init__(self, name: str) -> None:
        self._name, self._open, self._traces = name, list[str](), 0
        self._of_trace: dict[str, str] = {}
        self._of_events: list[dict[str, str]] = []
        self.positions: dict[str, None] = {}
        self.rows: list[list[Cell]] = []

    def read(self, file: IO[bytes] | gzip.GzipFile) -> None:
        parser, size = expat.ParserCreate(), 0
        parser.StartElementHandler, parser.EndElementHandler = self._begin, self._end
        parser.StartDoctypeDeclHandler = self._refuse_doctype
        while chunk := file.read(_CHUNK):
            if (size := size + len(chunk)) > MOST_BYTES:
                raise refusal(f"is over the limit of {MOST_BYTES // 2**30} GB; export less", self._name)
            parser.Parse(chunk)
        parser.Parse(b"", True)

    def _refuse_doctype(self, *_: object) -> None:
        raise refusal("has a DOCTYPE, which XES does not use; remove it", self._name)

    def _begin(self, tag: str, attributes: dict[str, str]) -> None:
        parent = self._open[-1] if self._open else ""
        self._open.append(tag := tag.rpartition(":")[2])
        if tag == "trace":
            self._traces += 1
            self._of_trace, self._of_events = {"case:concept:name": f"trace {self._traces}"}, []
        elif parent == "trace" and tag == "event":
            self._of_events.append({})
        elif (key := attributes.get("key")) and "value" in attributes:
            if parent == "trace":
                self._of_trace[f"case:{key}"] = attributes["value"]
            elif parent == "event" and self._open[-3:-2] == ["trace"]:
                self._of_events[-1][key] = sys.intern(attributes["value"])

    def _end(self, _: str) -> None:
        if self._open.pop() == "trace":
            for event in self._of_events:
                event |= self._of_trace
                if len(self.positions) < MOST_KEYS:
                    self.positions |= dict.fromkeys(event)
                self.rows.append([event.get(key, "") for key in self.positions])
            self._of_events = []
