"""Images as bytes, taken from data URLs, attachments and the notebook's folder only."""

import base64
import io
import re
from collections.abc import Mapping
from dataclasses import dataclass
from html import unescape
from pathlib import Path
from typing import Any
from urllib.parse import unquote, unquote_to_bytes

from PIL import Image

IMAGE_TYPES = ("image/svg+xml", "image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp")
LARGEST_IMAGE_BYTES = 50_000_000
PIXELS_PER_UNIT = {
    "": 1.0, "px": 1.0, "pt": 96 / 72, "pc": 16.0, "in": 96.0, "cm": 96 / 2.54, "mm": 96 / 25.4,
    "em": 16.0, "rem": 16.0, "ex": 8.0,
}  # fmt: skip

_SVG = "image/svg+xml"
_LARGEST_PREFERRED_SVG = 1_000_000
_SVG_DATE = re.compile(rb"<dc:date>[^<]*</dc:date>")
_SVG_ROOT = re.compile(rb"<svg(?=[\s>])[^>]*>")
_SVG_LINK = re.compile(
    rb"""(<(?:\w+:)?(?:image|feImage)\b[^>]*?href\s*=\s*)(["'])(?!\s*data:|#)(.*?)\2""", re.DOTALL
)
_REMOTE = re.compile(r"[a-z][a-z0-9+.-]+:|[/\\]{2}", re.IGNORECASE)
_BLANK = b"data:image/svg+xml,%3Csvg xmlns=%22http://www.w3.org/2000/svg%22/%3E"


class PictureError(Exception):
    """Why an image cannot be embedded, worded to follow "it"."""


@dataclass(frozen=True)
class Picture:
    """An image, with its natural size in CSS pixels."""

    content: bytes
    mimetype: str
    width: float
    height: float

    @property
    def url(self) -> str:
        return f"data:{self.mimetype};base64,{base64.b64encode(self.content).decode()}"

    @property
    def is_vector(self) -> bool:
        return self.mimetype == _SVG


def is_remote(address: str) -> bool:
    """Whether an address has a scheme or a host, and so is not a file beside the notebook."""
    address = address.strip()
    return bool(_REMOTE.match(address)) and address[:5].lower() != "data:"


def load(
    address: str, folder: Path | None = None, attachments: Mapping[str, Any] | None = None
) -> Picture:
    """The image that an `src` attribute names."""
    address = address.strip()
    if address[:5].lower() == "data:":
        header, _, payload = address.partition(",")
        content = unquote_to_bytes(payload)
        return from_bytes(_decode(content) if header.endswith(";base64") else content, folder)
    if address.startswith("attachment:"):
        name, attachments = address.removeprefix("attachment:"), attachments or {}
        bundle = attachments.get(name) or attachments.get(unquote(name))
        if not bundle:
            raise PictureError("is not among the cell's attachments")
        return from_bundle(bundle, folder)
    if is_remote(address):
        raise PictureError("is not in the notebook's folder, and an export fetches nothing")
    return from_bytes(read_inside(folder, address), folder)


def from_bundle(bundle: Mapping[str, Any], folder: Path | None = None) -> Picture:
    """The best image of a MIME bundle: the vector, unless it is huge and has a raster twin."""
    is_huge = len(bundle.get(_SVG, "")) > _LARGEST_PREFERRED_SVG
    for mimetype in (*IMAGE_TYPES[1:], _SVG) if is_huge else IMAGE_TYPES:
        if mimetype in bundle:
            content = "".join(bundle[mimetype]).encode(errors="replace")
            is_text = mimetype == _SVG and b"<" in content
            return from_bytes(content if is_text else _decode(content), folder)
    raise PictureError("is not an image")


def from_bytes(content: bytes, folder: Path | None = None) -> Picture:
    """Recognise an image by its content, so that no other kind of file is ever embedded."""
    if content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        return _vector(content.lstrip(), folder)
    try:
        formats = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")
        with Image.open(io.BytesIO(content), formats=formats) as image:
            width, height = image.size
            kind = "jpeg" if image.format == "MPO" else str(image.format).lower()
            if kind in ("bmp", "tiff"):
                buffer = io.BytesIO()
                image.convert("RGBA").save(buffer, "PNG")
                content, kind = buffer.getvalue(), "png"
            elif kind == "jpeg" and image.getexif().get(0x0112, 1) > 4:
                width, height = height, width  # The camera was held on its side.
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise PictureError("is not a readable PNG, JPEG, GIF, WebP or SVG image") from error
    return Picture(content, f"image/{kind}", width, height)


def _decode(content: bytes) -> bytes:
    try:
        return base64.b64decode(content + b"==")
    except ValueError as error:
        raise PictureError("is damaged") from error


def read_inside(folder: Path | None, address: str) -> bytes:
    if folder is None:
        raise PictureError("is a file, and the notebook has no folder to read it from")
    try:
        for name in (unquote(re.split("[?#]", address)[0]), unquote(address), address):
            path = (folder / name).resolve()  # Follows symbolic links before the check.
            if not path.is_relative_to(folder.resolve()):
                raise PictureError("is outside the notebook's folder")
            if path.is_file():
                if path.stat().st_size > LARGEST_IMAGE_BYTES:
                    raise PictureError(f"is larger than {LARGEST_IMAGE_BYTES // 10**6} MB")
                return path.read_bytes()
    except (OSError, ValueError, RuntimeError) as error:
        raise PictureError("cannot be read") from error
    raise PictureError("does not exist")


def _vector(content: bytes, folder: Path | None) -> Picture:
    root = _SVG_ROOT.search(content)
    if not root:
        raise PictureError("is not an SVG image")
    # A file of its own needs the namespaces that SVG written inside HTML may omit.
    declarations = b""
    if not re.search(rb"xmlns\s*=", root[0]):
        declarations += b' xmlns="http://www.w3.org/2000/svg"'
    if b"xlink:" in content and b"xmlns:xlink" not in content:
        declarations += b' xmlns:xlink="http://www.w3.org/1999/xlink"'
    content = content[: root.start() + 4] + declarations + content[root.start() + 4 :]

    def embed(link: re.Match[bytes]) -> bytes:
        try:
            linked = read_inside(folder, _local(link[3].decode(errors="replace")))
            url = from_bytes(linked).url.encode()  # No folder, so links cannot go round.
        except PictureError:
            url = _BLANK
        return link[1] + link[2] + url + link[2]

    content = _SVG_LINK.sub(embed, _SVG_DATE.sub(b"", content))
    return Picture(content, _SVG, *_size(root[0].decode(errors="replace")))


def _local(address: str) -> str:
    address = unescape(address).strip()
    if is_remote(address):
        raise PictureError("is remote")
    return address


def _size(root: str) -> tuple[float, float]:
    def length(name: str) -> float:
        match = re.search(rf"""\s{name}\s*=\s*["']\s*(\d*\.?\d+)([a-z]*)\s*["']""", root)
        return float(match[1]) * PIXELS_PER_UNIT.get(match[2], 1.0) if match else 0.0

    width, height = length("width"), length("height")
    box = re.search(r"""viewBox\s*=\s*["'][^"']*?(\d*\.?\d+)[\s,]+(\d*\.?\d+)\s*["']""", root)
    across, down = (float(box[1]) or 300, float(box[2]) or 150) if box else (300, 150)
    width = width or (height * across / down if height and box else across)
    return width, height or (width * down / across if box else down)
