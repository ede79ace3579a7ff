"""Parsing an HTML fragment the way a browser would."""

from typing import Any

from bs4 import BeautifulSoup, Tag

_CELLS = {"td", "th"}
_SECTIONS = {"thead", "tbody", "tfoot"}
# A start tag, the open elements that it ends, and those that stop the search.
_IMPLIED_ENDS = {
    **dict.fromkeys(_CELLS, (_CELLS, {"tr", "table"})),
    **dict.fromkeys(_SECTIONS, (_SECTIONS | _CELLS | {"tr", "caption", "colgroup"}, {"table"})),
    **dict.fromkeys(("dt", "dd"), ({"dt", "dd"}, {"dl"})),
    "tr": (_CELLS | {"tr", "caption", "colgroup"}, _SECTIONS | {"table"}),
    "li": ({"li"}, {"ul", "ol"}),
    "p": ({"p"}, _CELLS | {"div", "li", "blockquote", "details"}),
}


class _Fragment(BeautifulSoup):
    """Python's parser does not know that `<td>a<td>b` is two cells."""

    def handle_starttag(self, name: str, *args: Any, **kwargs: Any) -> Tag | None:
        if name in _IMPLIED_ENDS:
            ended, boundary = _IMPLIED_ENDS[name]
            for tag in self.tagStack[:0:-1]:
                if tag.name in boundary:
                    break
                if tag.name in ended:
                    self.handle_endtag(tag.name)
        return super().handle_starttag(name, *args, **kwargs)


def parse(html: str) -> Tag:
    """The fragment as a tree, with every element closed.

    >>> str(parse("<ul><li>a<li>b"))
    '<ul><li>a</li><li>b</li></ul>'
    """
    # The comment stops BeautifulSoup from warning that short text looks like a file name.
    soup = _Fragment("<!---->" + html, "html.parser", multi_valued_attributes=None)
    soup.contents[0].extract()
    return soup


def element(name: str, text: str = "", kind: str = "") -> Tag:
    """A new element that holds plain text."""
    tag = Tag(name=name, attrs={"class": kind} if kind else {})
    tag.string = text
    return tag


def holding(tag: Tag) -> Tag:
    """A fragment of one element."""
    fragment = parse("")
    fragment.append(tag)
    return fragment


def attribute(tag: Tag, name: str) -> str:
    value = tag.attrs.get(name) or ""
    return value if isinstance(value, str) else " ".join(value)


def classes(tag: Tag) -> list[str]:
    return attribute(tag, "class").split()


def elements(root: Tag) -> list[Tag]:
    """Every element under `root`; several times faster than `find_all`."""
    return [node for node in root.descendants if isinstance(node, Tag)]
