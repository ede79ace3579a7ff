"""The base of every object that users look at."""

from collections.abc import Iterable

from prcbook.display.blocks import View
from prcbook.display.terms import Wording
from prcbook.display.text import to_text


class Displayable:
    """Rich HTML in a notebook and readable text elsewhere, both from one view."""

    def _view(self) -> View:
        raise NotImplementedError

    def with_terms(
        self, terms: str, *, keep: Iterable[str] = (), classes: Iterable[str] = ()
    ) -> "Displayable":
        """This display in "clinical" words. List in `keep` or `classes` your own that must stay.

        >>> import prcbook as pb
        >>> pb.read(pb.datasets.toy_binary()).pr_curve().at(precision=0.9).with_terms("clinical")
        At a threshold of 0.70, sensitivity is 50% and PPV is 100%...
        """
        return _Reworded(self, Wording(terms, keep, classes))

    def _repr_html_(self) -> str:
        from prcbook.display.html import to_html

        return to_html(self._view())

    def __repr__(self) -> str:
        return to_text(self._view())


class _Reworded(Displayable):
    def __init__(self, result: Displayable, wording: Wording) -> None:
        self._result, self._wording = result, wording

    def _view(self) -> View:
        return self._wording.view(view_of(self._result))


def view_of(result: Displayable) -> View:
    """The blocks of a result's display, for a report or a widget to lay out."""
    return result._view()
