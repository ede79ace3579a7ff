"""The title, the headings' anchors and the table of contents."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from bs4 import Tag
from bs4.element import NavigableString

from prcbook.exporting.html.soup import attribute, elements

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")


@dataclass(frozen=True)
class Entry:
    """A line of the contents; `level` is 1 or 2."""

    level: int
    text: str
    anchor: str


def plain_text(tag: Tag) -> str:
    """An element's words, with images and formulas as their descriptions."""
    parts = (
        attribute(node, "alt") if isinstance(node, Tag) else str(node)
        for node in tag.descendants
        if isinstance(node, Tag) or type(node) is NavigableString
    )
    return " ".join("".join(parts).split())


def take_title(fragments: Sequence[Tag], title: str | None, subtitle: str) -> str | None:
    """The title, removing the heading that the title block replaces."""
    found = [tag for fragment in fragments for tag in elements(fragment) if tag.name == "h1"]
    if not found:
        return title
    first, text = found[0], plain_text(found[0])
    opens = not first.find_previous(HEADINGS) and not any(
        fragment.find(HEADINGS) for fragment in _before(fragments, first)
    )
    if opens and (not title or len(found) == 1 or text.split() == title.split()):
        following = first.find_next_sibling()
        if subtitle and following and plain_text(following).split() == subtitle.split():
            following.extract()
        first.extract()
    return title or text


def number_headings(fragments: Sequence[Tag]) -> list[Entry]:
    """Give each heading an anchor and a `data-level`, and list the top two levels."""
    tags = [tag for fragment in fragments for tag in elements(fragment)]
    headings = [tag for tag in tags if tag.name in HEADINGS]
    top = min((int(tag.name[1]) for tag in headings), default=2)
    taken = {attribute(tag, "id") for tag in tags if "id" in tag.attrs}
    entries = []
    anchors: dict[str, str] = {}
    for tag in headings:
        text, rank = plain_text(tag), int(tag.name[1])
        if "id" not in tag.attrs:
            # Spaces become hyphens and nothing else changes, as in Jupyter.
            stem = anchor = text.replace(" ", "-") or "section"
            count = 1
            while anchor in taken:
                count += 1
                anchor = f"{stem}-{count}"
            taken.add(anchor)
            tag["id"] = anchor
        anchors.setdefault(_slug(text), attribute(tag, "id"))
        level = rank - min(top, 2) + 1
        tag["data-level"] = str(level)
        if text and rank <= min(3, top + 1) and not tag.find_parent(("details", "table")):
            entries.append(Entry(rank - top + 1, text, attribute(tag, "id")))
    for tag in tags:
        target = attribute(tag, "href") if tag.name == "a" else ""
        # Links written for GitHub spell the same anchors in lower case, without punctuation.
        if target.startswith("#") and (name := unquote(target[1:])) not in taken:
            tag["href"] = "#" + anchors.get(_slug(name), target[1:])
    return entries


def _before(fragments: Sequence[Tag], tag: Tag) -> Sequence[Tag]:
    root = [*tag.parents][-1]
    return fragments[: next(at for at, fragment in enumerate(fragments) if fragment is root)]


def _slug(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())
