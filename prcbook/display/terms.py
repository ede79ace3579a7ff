"""A view in another field's words: clinics say sensitivity for recall, and PPV for precision."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import fields, is_dataclass, replace
from typing import TYPE_CHECKING, Any

from prcbook._utils.errors import InputError, listing, quote
from prcbook.display.blocks import Block, Cell, Code, Picture, Table, View

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TERMS: dict[str, dict[str, str]] = {
    "standard": {},
    "clinical": {
        "recall": "sensitivity",
        "Recall": "Sensitivity",
        "precision": "PPV",
        "Precision": "PPV",
    },
}
# The figures that lead a clinical display.
CLINICAL_RATES = ("recall", "specificity", "precision", "npv")
_ON_AXES = {"clinical": {"False positive rate": "1 − specificity"}}
# Quoted names, code, and a metric that has one name in every field.
_VERBATIM = (r"“[^”]*”", r"`[^`]*`", r"[Aa]verage precision")


def check_terms(terms: object) -> str:
    if not isinstance(terms, str) or terms not in TERMS:
        raise InputError(f"`terms=` is {quote(terms)}. Use one of {listing(TERMS)}.")
    return terms


class Wording:
    """Rewrites our words, and never a text in `keep` or a name in `classes`.

    >>> Wording("clinical").text("Recall of “recall” is 80%, and its precision 50%.")
    'Sensitivity of “recall” is 80%, and its PPV 50%.'
    """

    def __init__(self, terms: str, keep: Iterable[str] = (), classes: Iterable[str] = ()) -> None:
        self.terms, self._words = terms, TERMS[check_terms(terms)]
        self.keep, self.classes = self._at_risk(keep), self._at_risk(classes)
        # Sentences quote a class, so one that is itself called "recall" need not stop the rest.
        named = [f"of {name}" if name in self._words else name for name in self.classes]
        self._in_text = self._pattern([*self.keep, *named])
        self._in_pictures = self._pattern([*self.keep, *self.classes])

    def _at_risk(self, texts: Iterable[str]) -> list[str]:
        return sorted({text for text in texts if any(word in text for word in self._words)})

    def _pattern(self, kept: list[str]) -> re.Pattern[str]:
        skipped = [*map(re.escape, sorted(kept, key=len, reverse=True)), *_VERBATIM]
        # A word that touches one of these signs is part of a key, as in recall[cat]>=0.9.
        word = rf"\b(?P<word>{'|'.join(self._words)})\b(?![\[<>=]|\.\w)"
        return re.compile("|".join([*skipped, word]))

    def _replaced(self, pattern: re.Pattern[str], text: str) -> str:
        return pattern.sub(lambda found: self._words.get(found["word"], found[0]), text)

    def text(self, text: str) -> str:
        return text if text in self.classes else self._replaced(self._in_text, text)

    def view(self, view: Sequence[Block]) -> View:
        return [self._part(block) for block in view] if self._words else list(view)

    def _part(self, part: Any) -> Any:
        if isinstance(part, str):
            return self.text(part)
        if isinstance(part, list | tuple):
            return type(part)(map(self._part, part))
        if isinstance(part, Picture):
            return replace(part, draw=lambda ax: self._draw(part, ax), alt=self.text(part.alt))
        if isinstance(part, Code) or (isinstance(part, Cell) and part.code):
            return part
        if isinstance(part, Table) and part.matrix and len(part.body) == 2 and part.foot:
            # Of two classes, one margin holds sensitivity and specificity, the other PPV and NPV.
            *totals, (title, *margins) = part.foot
            part = replace(
                part,
                head=[*part.head[:-1], Cell("Called right", muted=True)],
                foot=[*totals, [replace(title, text="Predictive value"), *margins]],  # type: ignore[type-var]
            )
        if is_dataclass(part) and not isinstance(part, type):
            return replace(
                part, **{f.name: self._part(getattr(part, f.name)) for f in fields(part)}
            )
        return part

    def _draw(self, picture: Picture, ax: "Axes") -> None:
        from matplotlib.text import Text

        picture.draw(ax)
        for axis in (ax.xaxis, ax.yaxis):
            title = axis.get_label_text()
            axis.set_label_text(_ON_AXES[self.terms].get(title, title))
            ticks = [tick.get_text() for tick in axis.get_ticklabels()]
            if (worded := [self._replaced(self._in_pictures, tick) for tick in ticks]) != ticks:
                axis.set_ticks(axis.get_ticklocs(), worded)
        for text in ax.findobj(Text):
            text.set_text(self._replaced(self._in_pictures, text.get_text()))
