"""Checks files against MESA's schemas, which the user supplies."""

from pathlib import Path

from lxml import etree

from cotakt_models.errors import Fault
from cotakt_scheduler.formats.b2mml.documents import parse
from cotakt_scheduler.formats.files import refusal

_ALL = "AllSchemas.xsd"


class Schemas:
    def __init__(self, folder: Path) -> None:
        if not (folder / _ALL).is_file():
            raise refusal(f"{folder} has no {_ALL}; give the Schema folder of MESA's B2MML", "--schemas")
        try:
            self._schema = etree.XMLSchema(file=str(folder / _ALL))
        except etree.XMLSchemaParseError as error:
            raise refusal(f"the schemas cannot be read: {error}", "--schemas") from None

    def faults(self, path: Path) -> list[Fault]:
        """Raises InputError for a file that is not XML."""
        root = parse(path)
        self._schema.validate(root)
        own = f"{{{etree.QName(root).namespace}}}"
        return [
            Fault(f"{path}, line {error.line}", error.message.replace(own, ""))
            for error in self._schema.error_log  # type: ignore[attr-defined]
        ]
