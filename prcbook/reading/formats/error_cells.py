"""The error cells of an .xlsx sheet, such as #N/A, which calamine gives as empty ones."""

import io
import posixpath
import re
import zipfile
from xml.etree import ElementTree

_ERROR_CELL = re.compile(
    rb'<(?:\w+:)?c(?=[^<>]*\st=["\']e["\'])[^<>]*?\sr=["\']([A-Za-z]{1,7})([0-9]{1,12})["\'][^<>]*>'
    rb"(?:<(?:\w+:)?f\b[^<>]*(?:/>|>[^<]*</[^<>]*>)|\s)*(?:<(?:\w+:)?v>([^<]*))?"
)
_BOOK, _LINKS = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"


def error_cells(raw: bytes, sheet: str) -> dict[tuple[int, int], str]:
    """The text of each error, by row and column counted from 1."""
    if not zipfile.is_zipfile(io.BytesIO(raw)):
        return {}
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        member = _member(archive, sheet) if {_BOOK, _LINKS} <= set(archive.namelist()) else None
        content = archive.read(member) if member in archive.namelist() and member else b""
    if b't="e"' not in content and b"t='e'" not in content:
        return {}
    return {
        (int(row), column_number(letters)): text.decode() or "#N/A"
        for letters, row, text in _ERROR_CELL.findall(content)
    }


def column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**at for at, letter in enumerate(reversed(letters.upper())))


def _member(archive: zipfile.ZipFile, sheet: str) -> str | None:
    book, links = (ElementTree.fromstring(archive.read(name)) for name in (_BOOK, _LINKS))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    for entry in book.iterfind(".//{*}sheet"):
        for key, value in entry.items():
            if entry.get("name") == sheet and key.endswith("}id") and value in targets:
                return posixpath.normpath(posixpath.join("/xl", targets[value])).lstrip("/")
    return None
