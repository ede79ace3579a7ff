"""Sharing the page's width among blocks that stand side by side, as flex items do on screen."""

from collections.abc import Iterator, Sequence

from bs4 import Tag

from prcbook.exporting.html.soup import attribute, elements
from prcbook.exporting.pdf import fitting
from prcbook.exporting.pdf.grid import read_grid
from prcbook.exporting.pdf.styles import Frame, points

GUTTER = 12.0
# Any smaller, and the labels of a figure fall below 5 pt.
_LEAST_SCALE = 0.72
_TEXT_SPAN = (150.0, 300.0)


def arrange(blocks: Sequence[Tag], frame: Frame) -> Iterator[list[tuple[Tag, float]]]:
    """Lines of blocks, each with its width in points. What would be squeezed starts a line."""
    line: list[tuple[Tag, float, float]] = []
    for block in blocks:
        least, most = _span(block, frame)
        if line and sum(width + GUTTER for _, width, _ in line) + least > frame.width:
            yield _share(line, frame.width)
            line = []
        line.append((block, least, most))
    if line:
        yield _share(line, frame.width)


def _span(block: Tag, frame: Frame) -> tuple[float, float]:
    """The least width at which a block reads well, and the most that it can use."""
    spans = []
    for tag in (block, *elements(block)):
        if tag.name == "table":
            spans.append(fitting.span(read_grid(tag, frame)))
        elif tag.name == "img" and (width := points(attribute(tag, "width"), frame)):
            spans.append((_LEAST_SCALE * width, width))
    least, most = zip(*spans or [_TEXT_SPAN], strict=True)
    return max(least), max(most)


def _share(line: Sequence[tuple[Tag, float, float]], room: float) -> list[tuple[Tag, float]]:
    spare = room - sum(least + GUTTER for _, least, _ in line) + GUTTER
    wanted = sum(most - least for _, least, most in line)
    met = min(spare / wanted, 1.0) if wanted else 0.0
    extra = (spare - met * wanted) / len(line)
    return [(block, least + met * (most - least) + extra) for block, least, most in line]
