"""How a live widget is stored in a notebook: what live_widget.py writes and an export reads."""

from collections.abc import Mapping
from html import escape
from typing import Any

MIME_TYPE = "application/vnd.prcbook.explorer+json"
FORMAT = 1
LIVE_CLASS = "prcbook-live"
# While no widget runs in the output before the picture, that output is hidden.
_STYLE = (
    "<style>.jp-OutputArea-child:has(+ .jp-OutputArea-child .prcbook-still)"
    f":not(:has(.{LIVE_CLASS})){{display:none}}"
    f".jp-OutputArea-child:has(.{LIVE_CLASS}) + .jp-OutputArea-child:has(.prcbook-still),"
    f"body:has(.{LIVE_CLASS}):not(:has(.jp-OutputArea-child)) .prcbook-still"
    "{display:none}</style>"
)
_OPENING, _CLOSING = '<div class="prcbook-still">', "</div>"
_PLUMBING = ("_model_", "_view_", "_anywidget_", "_dom_classes", "_esm", "_css", "_still")
_NOT_STATE = {"layout", "tabbable", "tooltip", "_moving", "_stored"}


def carried_state(traits: Mapping[str, Any]) -> dict[str, Any]:
    """The traits that a widget needs in an exported page."""
    return {
        name: value
        for name, value in traits.items()
        if name not in _NOT_STATE and not name.startswith(_PLUMBING)
    }


def picture_output(picture: str, restoring: str | None = None, is_named: bool = True) -> str:
    """`restoring` is the Python that brings back what the user did. Only a notebook shows it."""
    if restoring is None:
        return f"{_STYLE}{_OPENING}{picture}{_CLOSING}"
    rerun = "run the cell again" + ("" if is_named else " as “explorer = ….explore()”")
    note = (
        '<p class="prcbook-still">This is a picture of the explorer as you left it. To restore '
        f"your work, copy this line, {rerun}, and then run the line: "
        f"<code>{escape(restoring)}</code></p>"
    )
    return f"{_STYLE}{note}{_OPENING}{picture}{_CLOSING}"


def picture_in(html: str) -> str:
    """The reverse of `picture_output`, without the rules that only a notebook needs.

    >>> picture_in(picture_output("<p>Hello</p>"))
    '<p>Hello</p>'
    """
    return html.partition(_OPENING)[2].removesuffix(_CLOSING) or html
