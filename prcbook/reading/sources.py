"""From a path, a stream or a frame to a Table. The content decides the format, not the suffix."""

import bz2
import gzip
import hashlib
import io
import lzma
import os
import re
import sys
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from prcbook._utils.errors import InputError, listing
from prcbook._utils.files import expanded
from prcbook.reading import limits
from prcbook.reading.formats.decoding import decode
from prcbook.reading.frames import from_memory
from prcbook.reading.options import Dialect
from prcbook.reading.table import Table

_CHUNK = 2**22
_FENCE = re.compile(r"\s*```[\w-]*[ \t]*(?=[\r\n])")
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_PACKERS: tuple[tuple[bytes, Any], ...] = (
    (rb"\x1f\x8b", gzip),
    (rb"BZh[1-9]1AY&SY", bz2),
    (rb"\xfd7zXZ\x00", lzma),
)
_NOT_TABLES = (
    (rb"\x80[\x02-\x05]", "a pickle, and loading a pickle can run code"),
    (rb"\x93NUMPY", "a lone NumPy array; numpy.savez can store y_true and y_score together"),
    (rb"%PDF-", "a PDF"),
    (rb"\x89PNG|\xff\xd8\xff", "an image"),
    (rb"SQLite format 3", "a SQLite database"),
    (rb"\x28\xb5\x2f\xfd", "packed with Zstandard"),
    (rb"version https://git-lfs", "a Git LFS pointer; `git lfs pull` fetches the real file"),
    (
        rb"(?i)(?:\xef\xbb\xbf)?(?:\s*+%.*+)*+\s*@relation\s",
        "in Weka's ARFF format, which is not read",
    ),
    (rb"(?i)\s*<(?:!doctype html|html|\?xml)", "a web page or XML"),
)


def load_table(
    source: Any, dialect: Dialect, wanted: Collection[str] = (), *, verbatim: bool = False
) -> Table:
    """`wanted` are column names that the user gave; they help to find the header and sheet.

    A table that will be written back is read `verbatim`: it loses no row, and no number's spelling.
    """
    if isinstance(source, Table):
        return source
    if isinstance(source, str | os.PathLike) or hasattr(source, "read"):
        raw, name, path = _read_bytes(source)
        try:
            table = _parse(raw, dialect, wanted, verbatim)
            _check_not_empty(table)
        except InputError as error:
            raise InputError(f"{name}: {error}") from error.__cause__
        if not verbatim:  # a second copy of the file's content is only for writing it back
            table = replace(table, arrow=None, records=None)
        table = table.with_inner_fields(wanted)
        return replace(table, name=name, path=path, sha256=hashlib.sha256(raw).hexdigest())
    table = from_memory(source)
    _check_not_empty(table)
    return table.with_inner_fields(wanted)


def _check_not_empty(table: Table) -> None:
    if table.frame.empty:
        header = f" below its header ({listing(table.columns)})" if table.columns else ""
        raise InputError(f"The table has no rows{header}. Check the step that wrote it.")


def _read_bytes(source: Any) -> tuple[bytes, str, str | None]:
    if isinstance(source, str | os.PathLike) and os.fspath(source) == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("Nothing is piped to standard input. Pipe a file in, or name one.")
        return _drain(getattr(sys.stdin, "buffer", sys.stdin)), "standard input", None
    if not isinstance(source, str | os.PathLike):
        return _drain(source), Path(str(getattr(source, "name", "stream"))).name, None
    if isinstance(source, str) and re.match(r"[a-z][a-z0-9+]+://", source):
        raise InputError(f"{source} is an address, and prcbook reads local files. Download it.")
    path = expanded(source)
    shown = os.fsencode(path).decode("utf-8", "replace")
    try:
        if path.is_dir():
            raise InputError(f"{shown} is a folder. Name a file in it.")
        limits.check_bytes(path.stat().st_size)
        with path.open("rb") as stream:
            return _drain(stream), Path(shown).name, str(path.absolute())
    except FileNotFoundError:
        raise InputError(f"There is no file {shown}. Check the name and the folder.") from None
    except InputError:
        raise
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Could not read {shown[:200]}: {reason}.") from error


def _drain(stream: IO[Any]) -> bytes:
    content = io.BytesIO()
    try:
        while chunk := stream.read(_CHUNK):
            content.write(chunk.encode() if isinstance(chunk, str) else chunk)
            limits.check_bytes(content.tell())
    except UnicodeError as error:
        raise InputError("The stream cannot be decoded. Open the file in binary mode.") from error
    return content.getvalue()


@contextmanager
def _damage_reported(kind: str) -> Iterator[None]:
    """Readers of binary formats raise whatever they trip over, and Rust's raise a panic."""
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        reason = ascii(str(error).partition("\n")[0][:120] or type(error).__name__)[1:-1]
        raise InputError(
            f"This {kind} is damaged, cut short or locked by a password ({reason}). Save it again."
        ) from error


def _parse(raw: bytes, dialect: Dialect, wanted: Collection[str], verbatim: bool) -> Table:
    with _damage_reported("compressed file"):
        raw = _unpack(raw)
    if raw.startswith((b"PK\x03\x04", _OLD_EXCEL)) and not _is_npz(raw):
        from prcbook.reading.formats.workbook import read_workbook

        with _damage_reported("workbook"):
            return read_workbook(raw, dialect.sheet, wanted, verbatim, dialect.header)
    if dialect.sheet is not None:
        raise InputError("`sheet=` is for workbooks, and this file is not one. Leave it out.")
    from prcbook.reading.formats import columnar

    if raw.startswith(b"PK\x03\x04"):
        with _damage_reported(".npz file"), zipfile.ZipFile(io.BytesIO(raw)) as archive:
            return columnar.read_npz(archive)
    if raw.startswith(b"PAR1\x15") or (raw.startswith(b"PAR1") and raw.endswith(b"PAR1")):
        with _damage_reported("Parquet file"):
            return columnar.read_parquet(raw)
    if raw.startswith(b"ARROW1\0"):
        with _damage_reported("Arrow file"):
            return columnar.read_feather(raw)
    for pattern, kind in _NOT_TABLES:
        if re.match(pattern, raw[:256]):
            raise InputError(f"The file is {kind}. Give CSV, Excel, Parquet, JSON or .npz.")
    return _parse_text(raw, dialect, wanted, verbatim)


def _parse_text(raw: bytes, dialect: Dialect, wanted: Collection[str], verbatim: bool) -> Table:
    from prcbook.reading.formats.delimited import read_delimited, read_headerless
    from prcbook.reading.formats.records import looks_like_json, read_json

    limits.check_text(len(raw))
    text, notes = decode(raw, dialect.encoding)
    if fence := _FENCE.match(text):
        text = text[fence.end() :].rstrip().removesuffix("```")
    if dialect.sep is None and looks_like_json(text):
        table = read_json(text, verbatim)
    elif not dialect.header:
        named = any(name != "1" for name in wanted)
        table = read_headerless(text, dialect.sep, dialect.decimal, named)
    else:
        table = read_delimited(text, dialect.sep, wanted, verbatim)
    return replace(table, notes=(*notes, *table.notes))


def _members(archive: zipfile.ZipFile) -> list[str]:
    names = archive.namelist()
    return [name for name in names if not name.endswith("/") and not name.startswith("__MACOSX")]


def _is_npz(raw: bytes) -> bool:
    if not raw.startswith(b"PK"):
        return False
    with _damage_reported("archive"), zipfile.ZipFile(io.BytesIO(raw)) as archive:
        return all(name.endswith(".npy") for name in _members(archive))


def _unpack(raw: bytes) -> bytes:
    packed = len(raw)
    for magic, packer in _PACKERS:
        if re.match(magic, raw[:16]):
            # Measured first and kept second, so that a bomb costs no memory.
            with packer.open(io.BytesIO(raw)) as stream:
                while stream.read(_CHUNK):
                    limits.check_unpacked(stream.tell(), packed)
            raw = packer.decompress(raw)
            break
    for _ in range(2):  # a workbook inside a zip file is itself a zip file
        if not raw.startswith(b"PK\x03\x04"):
            break
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            limits.check_unpacked(sum(each.file_size for each in archive.infolist()), packed)
            names = _members(archive)
            is_workbook = "[Content_Types].xml" in names or "mimetype" in names
            if is_workbook or all(name.endswith(".npy") for name in names):
                break
            if len(names) > 1:
                raise InputError(f"The archive holds {listing(names)}. Unpack it and name one.")
            raw = archive.read(names[0])
    return raw
