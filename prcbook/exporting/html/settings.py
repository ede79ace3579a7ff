"""The title block and the look: the caller's choices, then the notebook's, then ours."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from prcbook._utils.errors import InputError, quote
from prcbook.exporting.html import pictures
from prcbook.exporting.html.colors import WHITE, Color, parse_color
from prcbook.exporting.html.problems import warn

_DEFAULT_COLOR = "#0b5c8e"
_DARK_GROUND = Color(0x1E, 0x24, 0x2C)
_PAPERS = ("a4", "letter")


@dataclass(frozen=True)
class Settings:
    title: str | None
    subtitle: str
    logo: pictures.Picture | None
    color: Color
    show_code: bool
    paper: str
    language: str

    @property
    def color_on_light(self) -> Color:
        return self.color.readable_on(WHITE)

    @property
    def color_on_dark(self) -> Color:
        return self.color.towards(WHITE, 0.45).readable_on(_DARK_GROUND)


def read_settings(
    metadata: Mapping[str, Any], chosen: Mapping[str, Any], folder: Path | None
) -> Settings:
    """Merge and check the settings. Empty choices leave the notebook's own in force."""
    own = metadata.get("prcbook", {})
    if not isinstance(own, Mapping):
        raise InputError('The notebook\'s "prcbook" metadata must be an object of settings.')
    merged = {"title": metadata.get("title"), **own, **{k: v for k, v in chosen.items() if v}}
    paper = str(merged.get("paper", "a4")).lower()
    if paper not in _PAPERS:
        raise InputError(f'The notebook\'s paper is {quote(paper)}. Use "a4" or "letter".')
    return Settings(
        title=str(merged["title"]) if merged["title"] else None,
        subtitle=str(merged.get("subtitle") or ""),
        logo=read_logo(chosen["logo"]) if chosen.get("logo") else _own_logo(own, folder),
        color=read_color(merged.get("color") or _DEFAULT_COLOR),
        show_code=merged.get("show_code") is True,
        paper=paper,
        language=str(merged.get("language") or "en"),
    )


def read_color(value: object) -> Color:
    color = parse_color(str(value))
    if color is None:
        raise InputError(
            f"`color=` is {quote(value)}, which is not a colour. "
            'Give a hex code such as "#0b5c8e" or a CSS name such as "teal".'
        )
    return WHITE.towards(color, color.alpha)


def read_logo(path: str | Path) -> pictures.Picture:
    """The caller's logo, which unlike the notebook's images may be anywhere."""
    file = Path(path).resolve()
    try:
        return pictures.from_bytes(pictures.read_inside(file.parent, file.name))
    except pictures.PictureError as reason:
        raise InputError(f"`logo=` {path} {reason}. Give a PNG, JPEG or SVG file.") from reason


def _own_logo(own: Mapping[str, Any], folder: Path | None) -> pictures.Picture | None:
    if not own.get("logo"):
        return None
    try:
        return pictures.load(str(own["logo"]), folder)
    except pictures.PictureError as reason:
        warn(f"The logo {quote(own['logo'])} is left out: it {reason}.")
        return None
