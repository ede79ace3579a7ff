"""How a live widget is stored in a notebook: what live_widget.py writes and an export reads."""

from collections.abc import Mapping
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
_OPENING, _CLOSING = f'{_STYLE}<div class="prcbook-still">', "</div>"
_PLUMBING = ("_model_", "_view_", "_anywidget_", "_dom_classes", "_esm", "_css", "_still")
_NOT_STATE = {"layout", "tabbable", "tooltip", "_moving"}


def carried_state(traits: Mapping[str, Any]) -> dict[str, Any]:
    """The traits that a widget needs in an exported page."""
    return {
        name: value
        for name, value in traits.items()
        if name not in _NOT_STATE and not name.startswith(_PLUMBING)
    }


def picture_output(picture: str) -> str:
    return f"{_OPENING}{picture}{_CLOSING}"


def picture_in(html: str) -> str:
    """The reverse of `picture_output`, without the rules that only a notebook needs.

    >>> picture_in(picture_output("<p>Hello</p>"))
    '<p>Hello</p>'
    """
    return html.partition('<div class="prcbook-still">')[2].removesuffix(_CLOSING) or html
