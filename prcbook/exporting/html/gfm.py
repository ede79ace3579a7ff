"""The parts of GitHub's Markdown that JupyterLab reads and mistune reads differently."""

import re
from typing import Any

from mistune import BlockParser, BlockState, InlineParser, InlineState, Markdown
from mistune.plugins.table import table

_DASHES = r"[ \t]*:?-+:?[ \t]*"
_TABLE = rf"^ {{0,3}}\S[^\n]*\n(?=[^\n]*\|) {{0,3}}\|?{_DASHES}(?:\|{_DASHES})*\|?[ \t]*(?:\n|$)"
_ENDS_TABLE = re.compile(
    r"\s*$| {4}| {0,3}(?:>|#{1,6}\s|```|~~~|(?:[-*+]|1[.)])\s|([-*_])(?:\s*\1){2,}\s*$"
    r"|<(?:!--|/?(?:div|p|table|details|center|pre|hr|h[1-6]|ul|ol)\b))"
)
_ALIGNMENTS = {(True, True): "center", (True, False): "left", (False, True): "right"}
_STRUCK = r"(?<!~)~(?=[^\s~])[^~]*[^\s~\\]~(?!~)"
_ADDRESS = r"(?<![\w/.@-])www\.[\w-]+\.[^\s<]*[^\s<.,:;!?\"')\]*_~]"


def github_flavour(markdown: Markdown) -> None:
    """A mistune plugin: tables with uneven rows, ~single tildes~ and bare www. addresses."""
    table(markdown)  # For its renderers.
    block = markdown.block
    block.rules.remove("nptable")
    block.register("table", _TABLE, _table, before="paragraph")
    for rules in (block.list_rules, block.block_quote_rules):
        block.insert_rule(rules, "table", before="paragraph")
    markdown.inline.register("single_tilde", _STRUCK, _struck)
    markdown.inline.register("bare_address", _ADDRESS, _address)


def _cells(line: str) -> list[str]:
    inside = re.sub(r"^\||(?<!\\)\|$", "", line.strip())
    return [cell.strip().replace(r"\|", "|") for cell in re.split(r"(?<!\\)\|", inside)]


def _table(_: BlockParser, match: re.Match[str], state: BlockState) -> int | None:
    head, dashes = map(_cells, match[0].split("\n")[:2])
    if len(head) != len(dashes):
        return None
    alignments = [_ALIGNMENTS.get((cell[0] == ":", cell[-1] == ":")) for cell in dashes]

    def row(kind: str, texts: list[str]) -> dict[str, Any]:
        # A short row is filled with empty cells, and a long one is cut.
        cells = zip(texts + [""] * len(head), alignments, strict=False)
        is_head = kind == "table_head"
        children = [
            {"type": "table_cell", "text": text, "attrs": {"align": align, "head": is_head}}
            for text, align in cells
        ]
        return {"type": kind, "children": children}

    end, rows = match.end(), []
    for line in re.findall(r".*\n|.+", state.src[end:]):
        if _ENDS_TABLE.match(line):
            break
        rows.append(row("table_row", _cells(line)))
        end += len(line)
    body = {"type": "table_body", "children": rows}
    state.append_token({"type": "table", "children": [row("table_head", head), body]})
    return end


def _struck(inline: InlineParser, match: re.Match[str], state: InlineState) -> int:
    inner = state.copy()
    inner.src = match[0][1:-1]
    state.append_token({"type": "strikethrough", "children": inline.render(inner)})
    return match.end()


def _address(_: InlineParser, match: re.Match[str], state: InlineState) -> int:
    text = {"type": "text", "raw": match[0]}
    link = {"type": "link", "children": [text], "attrs": {"url": f"http://{match[0]}"}}
    state.append_token(text if state.in_link else link)
    return match.end()
