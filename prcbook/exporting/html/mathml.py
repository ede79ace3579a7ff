"""MathML that ziamath draws as MathJax would, or an error where it would not."""

import unicodedata
from typing import Any
from xml.etree.ElementTree import Element, SubElement, fromstring

from prcbook.exporting.html import tex
from prcbook.exporting.html.tex import TexError

_LEAVES = {"mi", "mn", "mo", "mtext", "mspace"}
_ARGUMENTS = {
    "msub": 2, "msup": 2, "msubsup": 3, "munder": 2, "mover": 2, "munderover": 3, "mfrac": 2,
    "mroot": 2,
}  # fmt: skip
_GROUPS = {
    "math", "mrow", "mstyle", "msqrt", "menclose", "mpadded", "mphantom", "mtable", "mtr", "mtd",
}  # fmt: skip
_WITH_LIMITS = {"msub": "munder", "msubsup": "munderover", "msup": "mover"}
_ALPHABETS = {"bold": "BOLD", "double-struck": "DOUBLE-STRUCK", "monospace": "MONOSPACE"}
_FIXED_SIZE = set("⌊⌋⌈⌉")


def to_mathml(source: str, *, display: bool) -> Element:
    """Convert a formula whose macros are already expanded."""
    from ziamath.tex import tex2mml

    root = fromstring(tex2mml(tex.normalise(source), inline=not display))
    for node in root.iter():
        node.tag = node.tag.rpartition("}")[2]
        if node.text:
            node.text = node.text.translate(tex.UNPROTECTED)
    for node in reversed(list(root.iter())):  # Children come before their parents.
        _group_base(node)
        _negate(node)
        _set_operators(node, display)
        _style(node)
        if node.tag == "mtable":
            _lay_out_table(node)
    for node in root.iter():
        _check(node)
    return root


def draw_rules(node: Any) -> None:
    """Add an array's lines, which ziamath leaves out, in the rows and columns kept for them."""
    from ziamath.drawable import HLine, VLine

    for child, (x, y) in list(
        zip(getattr(node, "nodes", ()), getattr(node, "nodexy", ()), strict=False)
    ):
        draw_rules(child)
        rule = child.element.get("rule") if hasattr(child, "element") else None
        box, thickness = node.bbox, node.size / 22
        if rule == "row":
            node.nodes.append(HLine(box.xmax, thickness, style=node.style))
            node.nodexy.append((0, y))
        elif rule == "column":
            node.nodes.append(VLine(box.ymax - box.ymin, thickness, style=node.style))
            node.nodexy.append((x, -box.ymax))


def _group_base(node: Element) -> None:
    """A matrix that has a script arrives as three children: bracket, table and bracket."""
    if node.tag in _WITH_LIMITS and (extra := len(node) - _ARGUMENTS[node.tag]) > 0:
        base = Element("mrow")
        base.extend(node[: extra + 1])
        node[: extra + 1] = [base]


def _negate(node: Element) -> None:
    for marker, symbol in zip(list(node), node[1:], strict=False):
        if marker.text == tex.NEGATION:
            node.remove(marker)
            struck = unicodedata.normalize("NFC", f"{symbol.text or ''}\u0338")
            if symbol.text and len(struck) == 1:
                symbol.tag, symbol.text = "mo", struck
            else:
                enclosure = Element("menclose", notation="updiagonalstrike")
                enclosure.append(symbol)
                node[list(node).index(symbol)] = enclosure


def _set_operators(node: Element, display: bool) -> None:
    """Give named operators their limits, and a thin space between them and their operands."""
    if node.tag in _ARGUMENTS:
        if len(node) and (kind := node[0].attrib.pop("operator", None)):
            node.set("operator", tex.OPERATOR)
            if display and kind == tex.OPERATOR_WITH_LIMITS:
                node.tag = _WITH_LIMITS.get(node.tag, node.tag)
        elif len(node) and len(name := node[0].text or "") > 1 and name.isalpha():
            node.set("operator", tex.OPERATOR)  # Such as the log of log_2.
        return
    if len(node) and node[0].text in (tex.OPERATOR, tex.OPERATOR_WITH_LIMITS):
        node.set("operator", node[0].text or "")
        del node[0]
    for index in range(len(node) - 1, 0, -1):
        pair = node[index - 1 : index + 1]
        if any(p.get("operator") for p in pair) and not any(p.tag == "mo" for p in pair):
            node.insert(index, Element("mspace", width="0.167em"))


def _style(node: Element) -> None:
    if node.text in _FIXED_SIZE and not node.attrib:
        node.set("stretchy", "false")
    # ziamath slants bold letters and ignores the style of digits.
    alphabet = _ALPHABETS.get(node.get("mathvariant", ""))
    text = node.text or ""
    if alphabet and node.tag in ("mi", "mn") and text.isascii() and text.isalnum():
        names = (unicodedata.name(char).replace("LATIN ", "") for char in text)
        try:
            node.text = "".join(
                unicodedata.lookup(f"MATHEMATICAL {alphabet} {name.replace('LETTER ', '')}")
                for name in names
            )
        except KeyError:  # Unicode keeps a few, such as the set of reals, in another block.
            return
        del node.attrib["mathvariant"]


def _take_markers(cell: Element, marker: str) -> list[str]:
    found = [child for child in cell if (child.text or "").startswith(marker)]
    for child in found:
        cell.remove(child)
    return [(child.text or "")[1:] for child in found]


def _lay_out_table(table: Element) -> None:
    """Space the cells, and give each line an empty row or column of its own."""
    columns = "".join(_take_markers(table[0][0], tex.COLUMNS))
    rows = []
    for row in table:
        for _ in _take_markers(row[0], tex.ROW_RULE):
            rows.append(Element("mtr"))
            SubElement(rows[-1], "mtd", rule="row")
        if row is not table[-1] or any(len(cell) for cell in row):
            rows.append(row)
    table[:] = rows
    cells = [row for row in rows if not row[0].get("rule")]
    for index in (i for i, kind in enumerate(columns) if kind == "|"):
        for row in cells:
            row.extend([Element("mtd") for _ in range(index - len(row))])
            row.insert(index, Element("mtd", rule="column" if row is cells[0] else ""))
    for cell in (cell for row in rows for cell in row if not len(cell)):
        SubElement(cell, "mspace", width="0em")
    # ziamath sets rows and columns so close that 10 beside 200 reads as one number.
    if "|" in columns:
        gaps = ("0.45em" if "|" in columns[i : i + 2] else "0.9em" for i in range(len(columns)))
        table.set("columnspacing", " ".join(gaps))
    table.attrib.setdefault("columnspacing", "0.9em")
    if table.get("rowspacing") == "3pt":
        table.set("rowspacing", "0.6em")


def _check(node: Element) -> None:
    text = node.text or ""
    if node.tag in _LEAVES:
        # ziamath would drop a leaf's children, and draw an unknown command as a word.
        is_sound = not len(node) and "\\" not in text[:-1]
        is_sound &= not any(unicodedata.category(char) == "Co" for char in text)
    else:
        is_sound = node.tag in _GROUPS or len(node) == _ARGUMENTS.get(node.tag)
    if not is_sound:
        raise TexError(f"<{node.tag}> cannot be drawn.")
