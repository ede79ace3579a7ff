"""Images as files for Typst to place."""

import re
from html import unescape

from bs4 import Tag

from prcbook.exporting.html import pictures
from prcbook.exporting.html.soup import attribute, classes, elements
from prcbook.exporting.pdf.fitting import PAGE_HEIGHT
from prcbook.exporting.pdf.source import literal
from prcbook.exporting.pdf.styles import POINTS_PER_PIXEL, Frame, points, style_of

_PICTURE = re.compile(r'#box\(image\("[^"]*", alt: "(?:[^"\\]|\\.)*", width: [\d.]+%\)\)')
# An HTML parser puts every name in lower case, and SVG minds.
_SVG_NAMES = {
    name.lower(): name
    for name in (
        "viewBox", "preserveAspectRatio", "clipPath", "clipPathUnits", "linearGradient",
        "radialGradient", "gradientUnits", "gradientTransform", "spreadMethod", "patternUnits",
        "patternContentUnits", "patternTransform", "markerWidth", "markerHeight", "markerUnits",
        "refX", "refY", "maskUnits", "maskContentUnits", "textPath", "textLength", "lengthAdjust",
        "startOffset", "foreignObject", "filterUnits", "stdDeviation", "feGaussianBlur", "feOffset",
        "feBlend", "feFlood", "feMerge", "feMergeNode", "feComposite", "feColorMatrix",
        "feDropShadow",
    )
}  # fmt: skip


class Figures:
    """The images of one document, by file name. They are all that the compiler can read."""

    def __init__(self) -> None:
        self._names: dict[pictures.Picture, str] = {}

    def add(self, picture: pictures.Picture) -> str:
        suffix = "svg" if picture.is_vector else picture.mimetype.removeprefix("image/")
        return self._names.setdefault(picture, f"figure-{len(self._names) + 1}.{suffix}")

    @property
    def files(self) -> dict[str, bytes]:
        return {name: picture.content for picture, name in self._names.items()}

    @property
    def text(self) -> str:
        """The words drawn inside vector figures, which need fonts too."""
        drawings = (p.content.decode(errors="replace") for p in self._names if p.is_vector)
        labels = (re.findall(r"<text\b.*?</text>", drawing, re.DOTALL) for drawing in drawings)
        return unescape("".join("".join(found) for found in labels))

    def place(self, tag: Tag, frame: Frame) -> str:
        """An `<img>` or an inline `<svg>`, no larger than the frame or the page."""
        try:
            picture = _inline(tag) if tag.name == "svg" else pictures.load(attribute(tag, "src"))
        except pictures.PictureError:
            return f"#{literal(attribute(tag, 'alt'))}"
        style, shape = style_of(tag), picture.width / picture.height
        width = points(style.get("width") or attribute(tag, "width"), frame)
        height = points(style.get("height") or attribute(tag, "height"), frame)
        width = width or (height * shape if height else picture.width * POINTS_PER_PIXEL)
        width = min(width, frame.width, 0.88 * PAGE_HEIGHT * shape)
        alt = attribute(tag, "alt") or attribute(tag, "aria-label")
        arguments = f"{literal(self.add(picture))}, alt: {literal(alt)}"
        if "prcbook-math" not in classes(tag):
            return f"#box(image({arguments}, width: {100 * width / frame.width:.2f}%))"
        image = f"image({arguments}, width: {width:.2f}pt)"
        if "prcbook-math-display" in classes(tag):
            return f"#equation({image})"
        depth = points(style.get("vertical-align", "").removeprefix("-"), frame) or 0.0
        if not style.get("vertical-align", "").startswith("-"):
            depth = -depth
        return f"#formula({image}, depth: {depth:.2f}pt, height: {width / shape:.2f}pt)"


def is_one_picture(markup: str) -> bool:
    return _PICTURE.fullmatch(markup) is not None


def _inline(svg: Tag) -> pictures.Picture:
    for tag in (svg, *elements(svg)):
        tag.name = _SVG_NAMES.get(tag.name, tag.name)
        tag.attrs = {_SVG_NAMES.get(name, name): value for name, value in tag.attrs.items()}
    return pictures.from_bytes(svg.encode())
