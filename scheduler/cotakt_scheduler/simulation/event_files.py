"""A run's events as a file."""

import json
from collections.abc import Sequence
from pathlib import Path

from cotakt.v1 import Event
from cotakt_scheduler.formats.documents.encoding import encode
from cotakt_scheduler.formats.files import write_bytes


def write_events(events: Sequence[Event], path: Path) -> None:
    """Writes a JSON list with an event on each line, as `cotakt site report` takes it."""
    lines = ",\n".join(json.dumps(encode(event), ensure_ascii=False) for event in events)
    write_bytes(path, f"[\n{lines}\n]\n".encode())
