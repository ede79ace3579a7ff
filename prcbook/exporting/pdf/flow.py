"""HTML as Typst markup: one line of source for each block."""

import re
from collections.abc import Iterable
from dataclasses import replace
from urllib.parse import unquote

from bs4 import Tag
from bs4.element import NavigableString, PageElement

from prcbook.exporting.html.offline import is_safe_link
from prcbook.exporting.html.outline import HEADINGS
from prcbook.exporting.html.soup import attribute, classes, elements
from prcbook.exporting.pdf import styles
from prcbook.exporting.pdf.figures import Figures, is_one_picture
from prcbook.exporting.pdf.fitting import PAGE_WIDTH
from prcbook.exporting.pdf.inline import convert_inline, convert_text
from prcbook.exporting.pdf.measure import DEEPEST, is_block, is_hidden, text_width, visible_children
from prcbook.exporting.pdf.rows import arrange
from prcbook.exporting.pdf.source import call, literal
from prcbook.exporting.pdf.styles import Frame, Style, inherit, style_of
from prcbook.exporting.pdf.tables import convert_table

BODY_SIZE = 10.2
_HEADING_SIZES = {"1": 17.0, "2": 13.0}
_CODE_SIZE, _SMALLEST_CODE_SIZE = 7.8, 6.0
_MOST_CARDS, _NARROWEST_CARD, _WIDEST_CARD = 6, 70.0, 130.0
_SHORT_LIST = 400


class Flow:
    """Converts the fragments of one document, collecting their images in `figures`."""

    def __init__(self) -> None:
        self.figures = Figures()

    def convert(self, fragment: Tag) -> str:
        styles.apply_style_sheets(fragment, elements(fragment))
        return "\n\n".join(self._blocks(fragment.contents, Frame(PAGE_WIDTH, BODY_SIZE)))

    def _content(self, tag: Tag, frame: Frame) -> str:
        return "#parbreak()".join(self._blocks(tag.contents, frame))

    def _blocks(self, nodes: Iterable[PageElement], frame: Frame) -> list[str]:
        blocks: list[str] = []
        run: list[str] = []

        def end_paragraph() -> None:
            if text := "".join(run).strip():
                if frame.align not in (None, "left"):
                    text = f"#align({frame.align})[{text}]"
                elif not frame.nested and is_one_picture(text):
                    text = call("picture", text)
                blocks.append(text)
            run.clear()

        for node in nodes:
            if type(node) is NavigableString:
                run.append(convert_text(node, frame))
            elif isinstance(node, Tag) and not is_hidden(node, style := style_of(node)):
                if frame.depth > DEEPEST:  # Typst has a limit to nesting, and so has Python.
                    run.append(convert_text(node.get_text(" "), frame))
                elif _breaks_the_line(node, style):
                    end_paragraph()
                    blocks += self._block(node, style, inherit(frame, style))
                else:
                    run.append(convert_inline(node, frame, self.figures))
        end_paragraph()
        return blocks

    def _block(self, tag: Tag, style: Style, frame: Frame) -> list[str]:
        kinds = classes(tag)
        if tag.name in HEADINGS:
            return [self._heading(tag, frame)]
        if tag.name == "img":
            return [self.figures.place(tag, frame)]
        if tag.name == "hr":
            return ["#divider()"]
        if tag.name == "table":
            blocks = convert_table(tag, frame, self._content)
        elif tag.name == "pre":
            blocks = [self._listing(tag, frame)]
        elif tag.name in ("ul", "ol"):
            blocks = [self._list(tag, style, frame)]
        elif tag.name == "blockquote":
            blocks = [call("quotation", self._content(tag, frame.inside(14)))]
        elif "prcbook-heading" in kinds:
            blocks = [call("minor-heading", self._content(tag, frame.inside()))]
        elif tag.name in ("summary", "dt") or "prcbook-lead" in kinds:
            blocks = [call("lead-in", self._content(tag, frame.inside()))]
        elif tag.name == "dd":
            blocks = [call("definition", self._content(tag, frame.inside(14)))]
        elif "prcbook-cards" in kinds:
            blocks = [self._cards(tag, frame)]
        elif "prcbook-row" in kinds:
            blocks = self._row(tag, frame)
        else:
            blocks = self._division(tag, style, frame)
        if attribute(tag, "dir") == "rtl" and len(blocks) == 1:
            blocks = [call("right-to-left", blocks[0])]
        if blocks and "id" in tag.attrs and not frame.nested:
            blocks.insert(0, f"#anchor({literal(attribute(tag, 'id'))})")
        return blocks

    def _division(self, tag: Tag, style: Style, frame: Frame) -> list[str]:
        fill, sides = styles.background(style), styles.borders(style)
        is_note = bool({"prcbook-note", "alert"} & set(classes(tag)))
        if not tag.contents and fill:
            return [convert_inline(tag, frame, self.figures)]
        if tag.name == "a" and is_safe_link(address := attribute(tag, "href")) and address:
            body = self._content(tag, frame.inside())
            internal = address.startswith("#")
            target = f"jump({literal(unquote(address[1:]))})" if internal else None
            return [f"#{target or f'link({literal(address)})'}[{body}]"]
        if tag.name == "details" and not (fill or sides or tag.find("table")):
            sides = {"rest": "hairline"}
        if not (is_note or fill or sides):
            return self._blocks(tag.contents, frame)
        body = self._content(tag, frame.inside(20))
        kind = "note" if is_note else "panel"
        return [call(kind, body, fill=fill, stroke=styles.stroke(sides))]

    def _heading(self, tag: Tag, frame: Frame) -> str:
        level = attribute(tag, "data-level") or "3"
        size = _HEADING_SIZES.get(level, 11.0)
        for inner in tag.find_all(("strong", "b")):
            inner.unwrap()
        plain = Frame(frame.width, size, nested=True, depth=frame.depth, align=frame.align)
        body = self._content(tag, plain)
        return call("section", body, level=level, id=literal(attribute(tag, "id")))

    def _listing(self, tag: Tag, frame: Frame) -> str:
        kind = next((k for k in classes(tag) if k in ("source", "stderr", "error")), "output")
        frame = replace(frame.inside(18), scale=1.0, align=None)
        size = _CODE_SIZE
        if kind == "output":
            # Printed tables are only readable unwrapped, so a smaller font is tried first.
            widest = max(text_width(line, frame) for line in tag.get_text().split("\n"))
            fitting = frame.width / max(widest, 1) - 0.02
            size = min(size, fitting) if fitting >= _SMALLEST_CODE_SIZE else 7.0
        body = self._content(tag, replace(frame, size=size))
        whole = str(body.count("\\n") < 8 and len(tag.get_text()) < 1000).lower()
        return call("listing", body, kind=literal(kind), size=f"{size:.2f}pt", whole=whole)

    def _list(self, tag: Tag, style: Style, frame: Frame) -> str:
        items: list[str] = []
        inner = frame.inside(18)
        for child in tag.contents:
            if isinstance(child, Tag) and child.name == "li":
                if not is_hidden(child, own := style_of(child)):
                    items.append(self._content(child, inherit(inner, own)))
            elif stray := "#parbreak()".join(self._blocks([child], inner)):
                items[-1:] = ["#parbreak()".join([*items[-1:], stray])]
        arguments = [f"[{item}]" for item in items]
        start = attribute(tag, "start")
        if tag.name == "ol" and re.fullmatch(r"[0-9]{1,9}", start):
            arguments.insert(0, f"start: {int(start)}")
        unmarked = style.get("list-style") == "none" or "task-list-item" in classes(tag.li or tag)
        if tag.name == "ul" and unmarked:
            arguments.insert(0, "marker: none")
        listed = f"#{'enum' if tag.name == 'ol' else 'list'}({', '.join(arguments)})"
        plain = not tag.find(("img", "svg", "table", "pre", "br", "p", "ul", "ol", "div"))
        short = plain and not frame.nested and len(items) < 5 and len(tag.text) < _SHORT_LIST
        return call("unbroken", listed) if short else listed

    def _cards(self, tag: Tag, frame: Frame) -> str:
        cards = visible_children(tag)
        rows = -(-len(cards) // max(min(_MOST_CARDS, int(frame.width // _NARROWEST_CARD)), 1)) or 1
        across = max(-(-len(cards) // rows), int(frame.width // _WIDEST_CARD), 1)
        inner = frame.inside(frame.width - (frame.width - 5 * (across - 1)) / across + 14)
        tiles = []
        for card in cards:
            first, *rest = self._blocks(card.contents, inherit(inner, style_of(card))) or [""]
            tiles.append(f"([{first}], [{'#parbreak()'.join(rest)}])")
        return f"#cards({', '.join([str(across), *tiles])})"

    def _row(self, tag: Tag, frame: Frame) -> list[str]:
        blocks = []
        for line in arrange(visible_children(tag), frame):
            if len(line) == 1:
                blocks += self._blocks([line[0][0]], frame)
                continue
            shares = "".join(f"{width:.1f}fr, " for _, width in line)
            cells = (self._blocks([b], frame.inside(frame.width - width)) for b, width in line)
            bodies = "".join(f"[{'#parbreak()'.join(cell)}]" for cell in cells)
            blocks.append(f"#side-by-side(({shares})){bodies}")
        return blocks


def _breaks_the_line(tag: Tag, style: Style) -> bool:
    if is_block(tag, style):
        return True
    if tag.name == "svg" or "prcbook-vertical" in classes(tag):
        return False
    return any(is_block(inner, style_of(inner)) for inner in elements(tag))
