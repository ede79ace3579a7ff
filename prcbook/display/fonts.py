"""Which installed fonts are needed for text that DejaVu Sans cannot draw."""

import re
import threading
import unicodedata
import warnings
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

# Latin letters, common punctuation, arrows and operators: DejaVu Sans has them all.
_BEYOND_THE_USUAL = re.compile("[^\x00-\u024f\u2010-\u203a\u2190-\u22ff]")
_INVISIBLE = {"Cc", "Cf", "Cs", "Zl", "Zp", "Zs"}
_PREFERRED = (
    "Noto Sans CJK SC", "Noto Sans CJK", "Source Han Sans", "PingFang", "Hiragino Sans",
    "Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Apple SD Gothic", "Noto Sans", "Segoe UI",
    "Nirmala UI", "Arial Unicode",
)  # fmt: skip
# These map characters to placeholders or to TeX's own encodings.
_NOT_FOR_TEXT = re.compile(r"\.|Last ?Resort|cm[a-z]+10|STIX(NonUni|Size)|Adobe Blank")
_EAST_ASIAN = {"CJK", "HIRAGANA", "KATAKANA", "HANGUL", "IDEOGRAPHIC", "FULLWIDTH", "HALFWIDTH"}
_lock = threading.Lock()


class MissingFontWarning(UserWarning):
    """No installed font has some characters, so they are drawn as boxes."""


def fallback_families(text: str) -> list[str]:
    """The installed font families needed, after DejaVu Sans, to draw `text`.

    Warns, naming a font to install, if some characters are in none.

    >>> fallback_families("precision ≥ 95%")
    []
    """
    families, missing = find_families(text)
    warn_of_missing(missing)
    return families


def find_families(text: str) -> tuple[list[str], str]:
    """The families needed after DejaVu Sans, and the characters that no font has."""
    if text.isascii():
        return [], ""
    wanted = frozenset(filter(_is_drawn, set(_BEYOND_THE_USUAL.findall(text))))
    if not wanted:
        return [], ""
    with _lock:
        families, missing = _search(wanted)
    return list(families), missing


def warn_of_missing(characters: str) -> None:
    """Say which font would supply `characters`, if there are any."""
    if not characters:
        return
    shown = ", ".join(f"{char} (U+{ord(char):04X})" for char in characters[:5])
    more = f" and {len(characters) - 5:,} more" if len(characters) > 5 else ""
    fonts = " and ".join(sorted({_font_to_install(char) for char in characters})[:4])
    warnings.warn(
        f"No installed font has {shown}{more}, which will show as boxes. Install {fonts}.",
        MissingFontWarning,
        stacklevel=3,
    )


def is_emoji(char: str) -> bool:
    """Whether `char` lies in a block that emoji fonts supply."""
    return "\U0001f000" <= char <= "\U0001faff" or "\u2300" <= char <= "\u2bff"


def _is_drawn(char: str) -> bool:
    return unicodedata.category(char) not in _INVISIBLE and not "\ufe00" <= char <= "\ufe0f"


def _font_to_install(char: str) -> str:
    script = unicodedata.name(char, "").replace("-", " ").partition(" ")[0]
    if script in _EAST_ASIAN:
        return "Noto Sans CJK (Debian and Ubuntu: fonts-noto-cjk)"
    if is_emoji(char):
        return "Noto Emoji (Debian and Ubuntu: fonts-symbola also has them)"
    if script and unicodedata.category(char)[0] in "LM":
        return f"Noto Sans {script.title()} (Debian and Ubuntu: fonts-noto-core)"
    return "Noto Sans Symbols (Debian and Ubuntu: fonts-noto-core)"


@lru_cache(maxsize=256)
def _search(wanted: frozenset[str]) -> tuple[tuple[str, ...], str]:
    import matplotlib

    dejavu = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
    missing = wanted - _covered(str(dejavu), wanted)
    families: list[str] = []
    for family, path in _installed() if missing else ():
        if family not in families and (found := _covered(path, missing)):
            families.append(family)
            missing -= found
            if not missing:
                break
    return tuple(families), "".join(sorted(missing))


def _installed() -> Iterator[tuple[str, str]]:
    """Fonts that matplotlib knows, best first, then any installed since it made its cache."""
    from matplotlib.font_manager import findSystemFonts, fontManager

    def ranked(start: int) -> list[tuple[str, str]]:
        fonts = sorted(
            (font for font in fontManager.ttflist[start:] if not _NOT_FOR_TEXT.match(font.name)),
            key=lambda font: (
                _preference(font.name), font.name, font.style != "normal", font.weight != 400,
                font.fname,
            ),
        )  # fmt: skip
        best: dict[str, str] = {}
        for font in fonts:
            best.setdefault(font.name, str(font.fname))
        return list(best.items())

    yield from ranked(0)
    known = len(fontManager.ttflist)
    for path in sorted(set(findSystemFonts()) - {font.fname for font in fontManager.ttflist}):
        try:
            fontManager.addfont(path)
        except (OSError, RuntimeError, ValueError):
            continue  # Damaged, or a bitmap font that matplotlib cannot scale.
    yield from ranked(known)


def _preference(family: str) -> int:
    ranks = (rank for rank, start in enumerate(_PREFERRED) if family.startswith(start))
    return next(ranks, len(_PREFERRED))


def _covered(path: str, characters: Iterable[str]) -> frozenset[str]:
    from matplotlib.ft2font import FT2Font

    try:
        font = FT2Font(path)
    except (OSError, RuntimeError):
        return frozenset()  # Removed since matplotlib made its cache.
    return frozenset(char for char in characters if font.get_char_index(ord(char)))
