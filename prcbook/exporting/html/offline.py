"""Making a fragment self-contained: local images go in, and whatever would be fetched goes out."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bs4 import Tag
from bs4.element import PreformattedString

from prcbook._utils.errors import quote
from prcbook.exporting.html import pictures
from prcbook.exporting.html.problems import warn
from prcbook.exporting.html.soup import attribute, element, elements

_DROPPED = {"link", "meta", "base", "title"}
_UNWRAPPED = {"html", "head", "body", "picture", "plaintext", "xmp"}
_EMBEDS = {"iframe", "frame", "embed", "object", "video", "audio"}
_FETCHING = {"src", "srcset", "poster", "background", "ping", "action", "formaction"}
_CSS_FETCH = re.compile(
    r"""@import\b[^;]*;?|url\(\s*(?!["']?\s*(?:data:|#))[^)]*\)""", re.IGNORECASE
)
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):", re.IGNORECASE)
_LINK_SCHEMES = {"http", "https", "mailto", "ftp", "tel"}


def make_offline(
    fragment: Tag,
    folder: Path | None,
    *,
    scripts: bool,
    sheets: bool = False,
    attachments: Mapping[str, Any] | None = None,
) -> Tag:
    """Edit the fragment in place. `scripts` and `sheets` keep its inline scripts and CSS."""
    for node in list(fragment.descendants):
        if isinstance(node, PreformattedString):  # Comments, doctypes and the like.
            node.extract()
    for tag in elements(fragment):
        if tag.attrs:
            _vet_attributes(tag, scripts)
        if tag.name == "img":
            _embed_image(tag, folder, attachments)
        elif tag.name == "script":
            if not scripts or tag.has_attr("src"):
                tag.extract()
        elif tag.name == "style":
            # Browsers ignore `scoped`, so one DataFrame's rules would realign all the others.
            if not sheets or (tag.has_attr("scoped") and ".dataframe" in (tag.string or "")):
                tag.extract()
            elif tag.string and _CSS_FETCH.search(tag.string):
                tag.string = type(tag.string)(_CSS_FETCH.sub("", tag.string))
        elif tag.name in _EMBEDS:
            _replace_embed(tag, scripts)
        elif tag.name in _DROPPED and not tag.find_parent("svg"):
            tag.extract()
        elif tag.name in _UNWRAPPED:
            tag.unwrap()
        elif tag.name in ("image", "use", "feimage"):
            _embed_svg_link(tag, folder)
        elif tag.attrs:
            for name in _FETCHING & tag.attrs.keys():
                if not attribute(tag, name).startswith("data:"):
                    del tag[name]
    return fragment


def is_safe_link(address: str) -> bool:
    """Whether following the link only navigates."""
    scheme = _SCHEME.match(re.sub(r"[\x00-\x20]", "", address))
    return not scheme or scheme[1].lower() in _LINK_SCHEMES


def left_out(what: str, address: str = "") -> Tag:
    """A visible stand-in, which links to the original if that is on the web."""
    on_the_web = address.lower().startswith(("http://", "https://"))
    note = element("a" if on_the_web else "span", f"[{what}]", "left-out")
    if on_the_web:
        note["href"] = address
    return note


def _vet_attributes(tag: Tag, scripts: bool) -> None:
    if "(" in (style := attribute(tag, "style")):
        tag["style"] = _CSS_FETCH.sub("none", style)
    if not scripts:
        for name in list(tag.attrs):
            is_link = tag.name not in ("image", "use") and name in ("href", "xlink:href", "to")
            if name.startswith("on") or (is_link and not is_safe_link(attribute(tag, name))):
                del tag[name]


def _embed_image(tag: Tag, folder: Path | None, attachments: Mapping[str, Any] | None) -> None:
    address = attribute(tag, "src")
    tag.attrs.pop("srcset", None)
    try:
        tag["src"] = pictures.load(address, folder, attachments).url
    except pictures.PictureError as reason:
        warn(f"The image {quote(address)} is left out: it {reason}.")
        name = "" if address.startswith("data:") else address.rpartition("/")[2][:60]
        label = f"Image: {attribute(tag, 'alt') or name or 'unreadable'}"
        tag.replace_with(left_out(label, "" if tag.find_parent("a") else address))


def _embed_svg_link(tag: Tag, folder: Path | None) -> None:
    for name in {"href", "xlink:href", "src"} & tag.attrs.keys():
        if not attribute(tag, name).startswith("#"):
            try:
                tag[name] = pictures.load(attribute(tag, name), folder).url
            except pictures.PictureError:
                del tag[name]


def _replace_embed(tag: Tag, scripts: bool) -> None:
    sources = [attribute(tag, "src"), attribute(tag, "data")]
    sources += [attribute(source, "src") for source in tag.find_all("source")]
    address = next(filter(None, sources), "")
    tag.attrs.pop("poster", None)
    is_media = tag.name in ("video", "audio") and address.startswith("data:")
    if is_media or (scripts and tag.has_attr("srcdoc") and not address):
        return
    warn(f"The embedded {tag.name} {quote(address)} is left out: an export fetches nothing.")
    shown = "" if address.startswith("data:") else address[:80]
    tag.replace_with(left_out(f"Embedded content: {shown or tag.name}", address))
