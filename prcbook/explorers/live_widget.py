"""A widget that has a picture where it cannot run, and that runs in exported HTML.

JupyterLab shows only the richest form of an output, and for a widget without its kernel that is
"Loading widget...". So the picture is a second output. Style rules show one of the two: the widget
if it is running, and otherwise the picture. The picture's output is kept up to date, along with
the state that has changed, so a saved notebook knows where the user left the widget.
"""

from typing import Any

import anywidget
import traitlets
from IPython.display import DisplayHandle, display

from prcbook.explorers.outputs import FORMAT, LIVE_CLASS, MIME_TYPE, carried_state, picture_output


class LiveWidget(anywidget.AnyWidget):
    """Subclasses set `_esm` and `_css`, and define `_picture`."""

    # An exported page has the explorers' code already. Any other widget brings its own.
    _brings_code = True
    _moving = traitlets.Bool(False).tag(sync=True)
    # In the model too, since a widget inside another has no output of its own.
    _still = traitlets.Unicode().tag(sync=True)

    def __init__(self, **traits: Any) -> None:
        self._shown: list[tuple[DisplayHandle, dict[str, Any]]] = []
        self._pictured: dict[str, Any] | None = None
        super().__init__(_dom_classes=(LIVE_CLASS,), **traits)
        self._watch()

    def _picture(self) -> str:
        """Static HTML of the current state."""
        raise NotImplementedError

    def _watch(self) -> None:
        self._refresh()
        self.observe(self._changed, [*self._carried(), "_moving"])

    def _changed(self, _: Any) -> None:
        if not self._moving:
            self._refresh()

    def _carried(self) -> dict[str, Any]:
        return carried_state(self.get_state())

    def _refresh(self) -> None:
        state = self._carried()
        if state == self._pictured:
            return
        self._pictured, self._still = state, self._picture()
        for handle, first in self._shown:
            changed = {name: value for name, value in state.items() if value != first[name]}
            handle.update(self._follower(changed), raw=True)  # type: ignore[no-untyped-call]

    def _follower(self, changed: dict[str, Any]) -> dict[str, Any]:
        return {
            "text/html": picture_output(self._still),
            "text/plain": repr(self),
            MIME_TYPE: {"format": FORMAT, "changed": changed},
        }

    def _ipython_display_(self, **_: Any) -> None:
        self._refresh()
        state, (view, metadata) = self._carried(), self._repr_mimebundle_() or ({}, {})
        code = {"esm": self._esm, "css": getattr(self, "_css", "")} if self._brings_code else {}
        # Where widgets are not allowed, the empty HTML is shown in place of a line of text.
        leader = {**view, "text/html": "<span></span>"}
        leader[MIME_TYPE] = {"format": FORMAT, "state": state, **code}
        display(leader, metadata=metadata, raw=True)  # type: ignore[no-untyped-call]
        handle = display(self._follower({}), raw=True, display_id=True)  # type: ignore[no-untyped-call]
        if handle is not None:
            self._shown.append((handle, state))
