"""A widget that has a picture where it cannot run, and that runs in exported HTML.

JupyterLab shows only the richest form of an output, and for a widget without its kernel that is
"Loading widget...". So the picture is a second output. Style rules show one of the two: the widget
if it is running, and otherwise the picture. The picture's output is kept up to date, along with
the state that has changed, so a saved notebook knows where the user left the widget. After a
reload only the page can reach that output, so js/hosting/notebook.js writes it too.
"""

from typing import Any
from uuid import uuid4

import anywidget
import traitlets
from IPython.core.getipython import get_ipython
from IPython.display import DisplayHandle, display

from prcbook.explorers import sources
from prcbook.explorers.outputs import FORMAT, LIVE_CLASS, MIME_TYPE, carried_state, picture_output


class LiveWidget(anywidget.AnyWidget):
    """Subclasses set `_esm` to a path and `_css`, and define `_picture`."""

    # An exported page has the explorers' code already. Any other widget brings its own.
    _brings_code = True
    _esm: Any
    _moving = traitlets.Bool(False).tag(sync=True)
    # In the model too, since a widget inside another has no output of its own.
    _still = traitlets.Unicode().tag(sync=True)
    # The model's id, the widget's name in the notebook, and the `data` of the picture's output.
    _stored = traitlets.Dict().tag(sync=True)
    # The traits that the picture's output holds. Any other joins them once it changes.
    _changing: frozenset[str] = frozenset()

    def __init__(self, **traits: Any) -> None:
        self._shown: list[DisplayHandle] = []
        self._pictured: dict[str, Any] | None = None
        own = self._brings_code and (("widget.js", str(self._esm)),)
        self._esm = sources.widget_module(own or sources.modules())
        with_id = {"model_id": (model_id := uuid4().hex), "_stored": {"id": model_id}}
        super().__init__(_dom_classes=(LIVE_CLASS,), **with_id, **traits)
        self._watch()

    def _picture(self) -> str:
        """Static HTML of the current state."""
        raise NotImplementedError

    def _restoring(self, name: str) -> str | None:
        """The Python that repeats the user's changes on a new widget of this name, if any."""
        return None

    def _name(self) -> str | None:
        shell = get_ipython()
        variables = dict(shell.user_ns) if shell else {}
        return next((n for n, value in variables.items() if value is self and n[0] != "_"), None)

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
        before, self._pictured = self._pictured or state, state
        self._changing |= {name for name, value in state.items() if value != before[name]}
        with self.hold_sync():
            self._still = self._picture()
            self._store(state)
        for handle in self._shown:
            handle.update(self._stored["data"], raw=True)  # type: ignore[no-untyped-call]

    def _store(self, state: dict[str, Any]) -> None:
        name, changed = self._name(), {key: state[key] for key in sorted(self._changing)}
        restoring = self._restoring(name or "explorer")
        data = {
            "text/html": picture_output(self._still, restoring, name is not None),
            "text/plain": repr(self),
            MIME_TYPE: {"format": FORMAT, "changed": changed},
        }
        self._stored = {"id": self._stored["id"], "name": name, "data": data}

    def _ipython_display_(self, **_: Any) -> None:
        self._refresh()
        state, (view, metadata) = self._carried(), self._repr_mimebundle_() or ({}, {})
        self._store(state)
        code = {"esm": self._esm, "css": getattr(self, "_css", "")} if self._brings_code else {}
        # Where widgets are not allowed, the empty HTML is shown in place of a line of text.
        leader = {**view, "text/html": "<span></span>"}
        leader[MIME_TYPE] = {"format": FORMAT, "state": state, **code}
        display(leader, metadata=metadata, raw=True)  # type: ignore[no-untyped-call]
        handle = display(self._stored["data"], raw=True, display_id=True)  # type: ignore[no-untyped-call]
        if handle is not None:
            self._shown.append(handle)
