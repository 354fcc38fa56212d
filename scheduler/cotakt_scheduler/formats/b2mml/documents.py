"""Opens XML files. One with a document type is refused before any entity in it is read."""

from pathlib import Path
from typing import cast

from lxml import etree

from cotakt_scheduler.formats.files import read_bytes, refusal

Element = etree._Element
_PROLOG_BYTES = 65_536


class _RootFoundError(Exception):
    pass


class _Prolog:
    """A parser's target that ends the parse at the first element."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def doctype(self, *declared: object) -> None:
        raise refusal("has a DOCTYPE, which B2MML does not use; remove it", self._path.name)

    def start(self, tag: str, attributes: object) -> None:
        raise _RootFoundError(tag)

    def close(self) -> None:
        pass


def parse(path: Path) -> Element:
    data = read_bytes(path)
    if not data.strip():
        raise refusal(f"{path.name} is empty")
    try:
        _root_name(path, data)
        return etree.fromstring(data, _parser(remove_comments=True, remove_pis=True))
    except etree.XMLSyntaxError as error:
        raise refusal(f"is not well-formed XML: {error.msg}", path.name) from None


def root_name(path: Path) -> str:
    """The first element's name, from the first bytes alone. Empty if they are not XML."""
    with path.open("rb") as file:
        try:
            return _root_name(path, file.read(_PROLOG_BYTES))
        except (etree.XMLSyntaxError, ValueError):
            return ""


def xml_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.suffix.lower() == ".xml" and path.is_file())


def local_name(tag: str) -> str:
    return tag.rpartition("}")[2]


def _root_name(path: Path, data: bytes) -> str:
    try:
        etree.fromstring(data, _parser(target=_Prolog(path)))
    except _RootFoundError as found:
        return local_name(cast(str, found.args[0]))
    return ""


def _parser(**options: object) -> etree.XMLParser:
    return etree.XMLParser(resolve_entities=False, load_dtd=False, no_network=True, **options)  # type: ignore[arg-type]
