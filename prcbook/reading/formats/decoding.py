"""Bytes to text, whatever system saved them."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain

import chardet

from prcbook._utils.errors import InputError

# Offered cp1250, cp1257 or cp874 as well, chardet takes many Western tables for one of those.
_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("cp932", "cp949", "cp950", "gb18030"),
]


def decode(raw: bytes, encoding: str | None) -> tuple[str, list[str]]:
    """The text, and a note if its encoding had to be inferred."""
    found, notes = find_encoding(iter([raw]), encoding)
    return "".join(decode_blocks([raw], found)), notes


def find_encoding(blocks: Iterator[bytes], encoding: str | None) -> tuple[str, list[str]]:
    """The encoding of a file's bytes, and a note if a code page had to be inferred."""
    if encoding:
        return encoding, []
    found = chardet.detect(_sample(blocks), include_encodings=_ENCODINGS, compat_names=False)
    guess = found["encoding"] or "utf-8"
    note = (
        f"The file is not UTF-8 and was read as {guess}. "
        "If names look garbled, give its `encoding=`."
    )
    return guess, [] if guess.startswith(("ascii", "utf")) else [note]


def _sample(blocks: Iterator[bytes]) -> bytes:
    """A file's opening, and the bytes around the first that is not ASCII, however late it comes.

    chardet's models are of prose, so more of a table's digits and repeated labels mislead them.
    """
    text = b""
    for block in blocks:
        text = text[:32] + block
        if not text.isascii() and (accent := re.search(rb"[^\0-\x7f]", text)):
            start = max(accent.start() // 4 * 4 - 16, 0)  # a multiple of 4 splits no UTF-16 unit
            return text[: min(start, 32)] + (text + next(blocks, b""))[start : accent.start() + 16]
    return text[:32]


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
