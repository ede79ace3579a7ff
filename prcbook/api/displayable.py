"""The base of every object that users look at."""

from prcbook.display.blocks import View
from prcbook.display.text import to_text


class Displayable:
    """Rich HTML in a notebook and readable text elsewhere, both from one view."""

    def _view(self) -> View:
        raise NotImplementedError

    def _repr_html_(self) -> str:
        from prcbook.display.html import to_html

        return to_html(self._view())

    def __repr__(self) -> str:
        return to_text(self._view())


def view_of(result: Displayable) -> View:
    """The blocks of a result's display, for a report or a widget to lay out."""
    return result._view()
