"""Numbers stored as text, read on an engine by the rules of reading.values.numbers."""

import re
from collections.abc import Mapping

import narwhals as nw
import numpy as np
import pandas as pd

from prcbook._utils.errors import InputError, quote
from prcbook.engines.opening import Frame, LazyTable
from prcbook.reading.table import PERCENT_HEADING, Table
from prcbook.reading.values import numbers

_PLAIN = r"(?i)^[+-]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?|inf|infinity)$"
# Most cells fit one of these, and then say no more about the column than the example does.
_USUAL = {
    "0.5": r"^-?(0\.[0-9]+|[0-9]+\.([0-9][0-9]?|[0-9]{4,}))([eE][+-]?[0-9]+)?$",
    "0,5": r"^-?(0,[0-9]+|[0-9]+,([0-9][0-9]?|[0-9]{4,}))([eE][+-]?[0-9]+)?$",
    "1": r"^-?[0-9]+$",
}
_SPACE = r"[\s\p{Z}\x00\x{200b}\x{feff}]"
_WITH_POINT, _WITH_COMMA, _SPACED = (
    form.replace(r"\d", "[0-9]")
    for form in (numbers.WITH_POINT, numbers.WITH_COMMA, numbers.SPACED)
)
_BOXED = re.compile(r"\[+[-+\d.eE]+\]+")
_WHAT = "Reading numbers"


class _Examples(Table):
    """Cells picked from an engine's table, whose rows have no order."""

    def where(self, row: int) -> str:
        return "one or more rows"


def from_text(value: nw.Expr) -> nw.Expr:
    """Text that a program wrote as a number, and null where it is none."""
    text = value.cast(nw.String).str.strip_chars()
    return nw.when(text.str.contains(_PLAIN)).then(text).cast(nw.Float64)


def with_numbers(table: LazyTable, frame: Frame, names: Mapping[str, str]) -> Frame:
    """Turn columns of text into numbers. `names` has the user's name for each."""
    examples = _examples(table, frame, list(names))
    if boxed := [x for x, texts in examples.items() if any(map(_BOXED.fullmatch, texts))]:
        frame = frame.with_columns(nw.col(*boxed).cast(nw.String).str.strip_chars("[] "))
        examples = _examples(table, frame, list(names))
    longest = max(map(len, examples.values()))
    cells = pd.DataFrame({names[x]: np.resize(texts, longest) for x, texts in examples.items()})
    shown = _Examples(cells.astype("string"), tuple(cells.columns), sep=table.sep)
    reader = numbers.NumberReader(shown, shown.columns, table.decimal)
    plain, written = {}, {}
    for column, texts in examples.items():
        mark = reader.decimal_mark(names[column], whole=column == "items")
        expected = numbers.spelled_numbers(texts, mark)
        as_is = np.array([float(x) if re.match(_PLAIN, x) else np.nan for x in texts])
        known = np.isfinite(expected)
        if (as_is == expected)[known].all():
            plain[column] = from_text(nw.col(column))
        else:
            written[column] = mark
        for text in np.array(texts)[known].tolist():
            if any(letter.isdigit() and not letter.isascii() for letter in text):
                raise InputError(
                    f"Column {quote(names[column])} has {quote(text)}, whose digits "
                    f"{table.engine.name} does not read. Write them as 0 to 9."
                )
    frame = frame.with_columns(**plain) if plain else frame
    if not written:
        return frame
    frame = _as_written(frame, written)
    marked = [x for x in written if any("%" in text for text in examples[x])]
    bare = {x: nw.when(~nw.col(f"{x}_percent")).then(nw.col(x)) for x in marked}
    for column, value in _largest(table, frame, bare).items():
        if value > 1:
            raise InputError(
                f"Column {quote(names[column])} holds percentages, but one or more rows have "
                f"{value:g} without a % sign. Write all its cells the same way."
            )
    return frame


def with_percent_headings(
    table: LazyTable, frame: Frame, names: Mapping[str, str]
) -> tuple[Frame, list[str]]:
    """Scale the columns headed like "score (%)", if any of them exceeds 1, and name those."""
    headed = [column for column, name in names.items() if PERCENT_HEADING.search(name)]
    stored = frame.columns if headed else []
    signs = {x: nw.col(f"{x}_percent").cast(nw.Float64) for x in headed if f"{x}_percent" in stored}
    signed = _largest(table, frame, signs)
    if not any(x > 1 for x in _largest(table, frame, {x: nw.col(x) for x in headed}).values()):
        return frame, []
    scaled = {x: _hundredth(nw.col(x)) for x in headed if not signed.get(x)}
    return frame.with_columns(**scaled) if scaled else frame, [names[x] for x in scaled]


def _largest(table: LazyTable, frame: Frame, values: Mapping[str, nw.Expr]) -> dict[str, float]:
    """The greatest magnitude of each value, or 0 if it is always null."""
    if not values:
        return {}
    query = frame.select(**values).select(nw.all().abs().max())
    return {x: cells[0] or 0 for x, cells in table.engine.collect(query, _WHAT).to_pydict().items()}


def _hundredth(value: nw.Expr) -> nw.Expr:
    """Moving the point in the text keeps 7.1% equal to 0.071; dividing by 100 would not."""
    moved = from_text(nw.concat_str(value.cast(nw.String), nw.lit("e-2")))
    return nw.coalesce(moved, value / 100.0)


def _examples(table: LazyTable, frame: Frame, columns: list[str]) -> dict[str, list[str]]:
    """For each column, a cell or two of every spelling that occurs anywhere in it."""
    text = nw.col("text")
    cells = frame.select(nw.col(*columns).cast(nw.String).fill_null(""))
    cells = cells.unpivot(columns, variable_name="source", value_name="text")
    alike = text
    for example, form in reversed(_USUAL.items()):
        alike = nw.when(text.str.contains(form)).then(nw.lit(example)).otherwise(alike)
    cells = cells.with_columns(text=alike).unique().with_columns(cell=text)
    forms = (_WITH_POINT, _WITH_COMMA, ",", r"\.")
    kinds = {f"form{at}": text.str.contains(form) for at, form in enumerate(forms)}
    kinds["foreign"] = text.str.contains(r"^[^A-Za-z]*[０-９][^A-Za-z]*$")  # noqa: RUF001
    kinds["plain"] = nw.col("cell").str.contains(_PLAIN)
    query = (
        _bare(cells, ["text"])
        .with_columns(**kinds)
        .group_by("source", "text_percent", *kinds)
        .agg(first=nw.col("cell").min(), last=nw.col("cell").max())
    )
    examples: dict[str, list[str]] = {column: [] for column in columns}
    for row in table.engine.collect(query, _WHAT).to_pylist():
        examples[row["source"]] += [row["first"], row["last"]]
    return {column: sorted(texts) for column, texts in examples.items()}


def _bare(frame: Frame, columns: list[str]) -> Frame:
    """Take off padding, spaces between thousands and % signs, which "<column>_percent" recalls."""
    texts = nw.col(*columns)
    trimmed = texts.cast(nw.String).str.replace_all(f"^{_SPACE}+|{_SPACE}+$", "")
    frame = frame.with_columns(trimmed.str.replace_all("−", "-").str.replace_all(r"\p{Zs}", " "))
    frame = frame.with_columns(
        texts.str.replace_all(r"\s*%$", ""),
        **{f"{x}_percent": nw.col(x).str.ends_with("%") for x in columns},
    )
    joined = {
        x: nw.when(nw.col(x).str.contains(_SPACED))
        .then(nw.col(x).str.replace_all("[ '’]", ""))
        .otherwise(nw.col(x))
        for x in columns
    }
    return frame.with_columns(**joined)


def _as_written(frame: Frame, marks: Mapping[str, str]) -> Frame:
    """Decimal commas, grouped thousands and percentages. A column's mark settles 1,234."""
    plain, values = {}, {}
    for column, mark in marks.items():
        text = nw.col(column)
        swapped = text.str.replace_all(r"\.", "").str.replace_all(",", ".")
        readings = [
            nw.when(text.str.contains(_WITH_POINT)).then(text.str.replace_all(",", "")),
            nw.when(text.str.contains(_WITH_COMMA)).then(swapped),
        ]
        plain[column] = nw.coalesce(*(readings if mark == "." else readings[::-1]))
        moved = nw.concat_str(text, nw.lit("e-2"))
        values[column] = from_text(nw.when(nw.col(f"{column}_percent")).then(moved).otherwise(text))
    return _bare(frame, list(marks)).with_columns(**plain).with_columns(**values)
