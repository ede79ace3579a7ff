"""Bytes to text, whatever system saved them."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from prcbook.core.errors import InputError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_CODE_PAGES = [
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("cp932", "gb18030", "cp949", "cp950"),
]
_FOREIGN_RUN = re.compile(r"[^\0-\x7f]{3,}|(?<![A-Za-z])[^\0-\x7f]{2}(?![A-Za-z])")
_SAMPLE = 2**20


def decode(raw: bytes, encoding: str | None) -> tuple[str, list[str]]:
    """The text, and a note if its encoding had to be inferred."""
    found, notes = find_encoding(lambda: _blocks_of(raw), encoding)
    return "".join(decode_blocks([raw], found)), notes


def _blocks_of(raw: bytes) -> Iterator[bytes]:
    return (raw[at : at + _SAMPLE] for at in range(0, len(raw), _SAMPLE))


def find_encoding(
    blocks: Callable[[], Iterator[bytes]], encoding: str | None
) -> tuple[str, list[str]]:
    """The encoding of all the bytes that `blocks` yields, and a note if it had to be inferred."""
    if known := encoding or _declared(next(blocks(), b"")):
        return known, []
    try:
        for _ in codecs.iterdecode(blocks(), "utf-8"):
            pass
    except UnicodeDecodeError:
        guess = _code_page(_accented_lines(blocks()))
        note = (
            f"The file is not UTF-8 and was read as {guess}. "
            "If names look garbled, give its `encoding=`."
        )
        return guess, [note] if guess != "utf-8" else []
    return "utf-8", []


def _accented_lines(blocks: Iterable[bytes]) -> bytes:
    """The first lines that are not plain ASCII, however late in the file they come."""
    found, rest = bytearray(), b""
    for block in chain(blocks, [b"\n"]):
        lines = (rest + block).splitlines(keepends=True)
        rest = b"" if lines[-1].endswith((b"\r", b"\n")) else lines.pop()
        found += b"".join(line for line in lines if not line.isascii())
        if len(found) + len(rest) > 16 * _SAMPLE:
            return bytes(found or rest)
    return bytes(found)


def _declared(raw: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if raw.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows as a zero in every other byte of its digits and separators.
    head = raw[:4096]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 8 and min(even, odd) < max(even, odd) / 4:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def decode_blocks(blocks: Iterable[bytes], encoding: str) -> Iterator[str]:
    """The text of each block. A character may be split between two."""
    lines, begun = 0, False
    try:
        " ".encode(encoding)  # refuses the codecs that are not for text, such as zlib
        decoder = codecs.getincrementaldecoder(encoding)()
        for block in chain(blocks, [b""]):
            text = decoder.decode(block, final=not block)
            if not encoding.lower().startswith(("utf-8", "utf-16", "utf-32", "cp")):
                text.encode()  # a few codecs can make lone surrogates, which nothing can print
            if text := text if begun else text.lstrip("\ufeff"):
                begun = True
                yield text
            lines += block.count(b"\n")
    except UnicodeDecodeError as error:
        line = lines + error.object[: error.start].count(b"\n") + 1
        raise InputError(
            f"Line {line} is not valid {encoding} text: the file is damaged or mixes encodings. "
            "Save it as UTF-8, or give its `encoding=`."
        ) from error
    except (LookupError, ValueError) as error:
        raise InputError(
            f"The file cannot be read with `encoding=` {encoding!r}. "
            "Usual encodings are 'utf-8', 'utf-16' and 'cp1252'."
        ) from error


def _code_page(raw: bytes) -> str:
    from charset_normalizer import from_bytes

    lenient = raw[:_SAMPLE].decode("utf-8", "replace")
    broken = lenient.count("\ufffd")
    sound = len(lenient) - len(lenient.encode("ascii", "ignore")) - broken
    if sound > 2 * broken:
        return "utf-8"  # mostly UTF-8: a code page would quietly split its classes in two
    telling = b"\n".join(dict.fromkeys(raw.splitlines()))
    if len(telling) > _SAMPLE:
        telling = telling[:_SAMPLE].rsplit(b"\n", 1)[0]
    if _reads_as_western(telling):
        return "cp1252"
    best = from_bytes(telling, cp_isolation=_CODE_PAGES).best()
    if best is None:
        raise InputError(
            "The file is not text in any usual encoding, nor Parquet, Excel or .npz. "
            "Save it as UTF-8 CSV, or give its `encoding=`."
        )
    return best.encoding


def _reads_as_western(raw: bytes) -> bool:
    """Western accents stand among plain letters; other scripts make long runs of high bytes.

    A table has too little prose for statistical detection to tell the Latin code pages apart.
    """
    try:
        text = raw.decode("cp1252")
    except UnicodeDecodeError:
        return False
    high = sum(letter > "\x7f" for letter in text)
    in_long_runs = sum(map(len, _FOREIGN_RUN.findall(text)))
    odd = sum(map(text.count, "³¹¥¯¿¾¼ƒ„†‡ˆ‰‹˜"))  # noqa: RUF001
    return in_long_runs <= high / 4 and odd <= high / 10
