"""`pb.report`: write a report in any of six formats, all files or none."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from prcbook._utils.errors import InputError
from prcbook._utils.files import PathLike, check_outputs, expanded, write_files
from prcbook.exporting.export import Kind, check_look, render

if TYPE_CHECKING:
    from prcbook.api.point import OperatingPoint
    from prcbook.api.requirements import Requirements
    from prcbook.api.trends.results import Trend, Watch
    from prcbook.core.metrics.metric import Metric
    from prcbook.reporting.report_data import ReportSpec, Subject

_DOCUMENTS: dict[str, Kind] = {".html": "html", ".htm": "html", ".pdf": "pdf"}
_SUFFIXES = (*_DOCUMENTS, ".ipynb", ".json", ".md", ".xml")


@dataclass(frozen=True)
class Report:
    """What `report` wrote, and how its requirements came out. See `report` for an example."""

    paths: list[Path]
    requirements: Requirements
    watch: Watch | None = None

    @property
    def passed(self) -> bool:
        """Whether every requirement passed, and no alarm stands."""
        return self.requirements.passed and not (self.watch and self.watch.failed)

    def __repr__(self) -> str:
        wrote = f"Wrote {', '.join(path.name for path in self.paths)}."
        wrote += f" {self.watch.summary}" if self.watch else ""
        return f"{wrote} {self.requirements.summary}" if self.requirements.to_list() else wrote


@dataclass(frozen=True)
class Look:
    title: str | None = None
    logo: PathLike | None = None
    color: str | None = None
    template: PathLike | None = None


def report(
    obj: Any,
    outputs: PathLike | Iterable[PathLike],
    *,
    title: str | None = None,
    by: str | Sequence[str] | None = None,
    bins: Sequence[float] | Mapping[str, Sequence[float]] | None = None,
    require: str | Iterable[str] = (),
    each_slice: bool = False,
    fail_if_worse: bool = False,
    template: PathLike | None = None,
    logo: PathLike | None = None,
    color: str | None = None,
    metrics: str | Metric | Sequence[str | Metric] = (),
    terms: str = "standard",
    decision_curve: bool = False,
    baseline: Subject | None = None,
    paired: bool = False,
    chosen: OperatingPoint | None = None,
    hierarchy: Mapping[Any, Any] | str | None = None,
    class_shares: Mapping[Any, float] | None = None,
    embed_rows: bool = False,
) -> Report:
    """Write a report on an evaluation, an operating point, a comparison, a trend or its watch.

    Each output ends in .html, .pdf, .ipynb, .json, .md or, for JUnit, .xml. `each_slice` applies
    `require` to the slices too, and `fail_if_worse` requires no loss against the baseline. A
    failure does not stop the writing; see `passed` on the result.

    `by`, `metrics`, `baseline`, `hierarchy` and `class_shares` each add their section. `chosen` is
    the point, on other data, that chose the policy. Rows of your table enter the report only with
    `embed_rows`. `bins` cuts a `by` column into ranges. With `terms="clinical"`, the report says
    sensitivity, specificity, PPV and NPV.

    >>> import prcbook as pb, tempfile
    >>> ev = pb.read(pb.datasets.toy_binary())
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     pb.report(ev, f"{folder}/toy.json", require="recall>=0.9")
    Wrote toy.json. Failed: 1 of 1 requirement not met.
    """
    from prcbook.api.base import flatten
    from prcbook.reporting.arguments import validated_spec

    look = Look(title, logo, color, template)
    paths = check_report(outputs, look)
    spec = validated_spec(
        obj,
        by=[] if by is None else flatten([by]),
        bins=bins,
        terms=terms,
        decision_curve=decision_curve,
        require=flatten([require]),
        each_slice=each_slice,
        fail_if_worse=fail_if_worse,
        metrics=flatten([metrics]),
        baseline=baseline,
        paired=paired,
        chosen=chosen,
        hierarchy=hierarchy,
        class_shares=class_shares,
        embed_rows=embed_rows,
    )
    return write_report(spec, paths, look)


def check_report(
    outputs: PathLike | Iterable[PathLike], look: Look, inputs: Iterable[PathLike] = ()
) -> list[Path]:
    """Refuse bad outputs or a bad look before any long work."""
    paths = list(map(expanded, [outputs] if isinstance(outputs, str | os.PathLike) else outputs))
    if not paths:
        raise InputError("There is nothing to write. Name an output, such as report.html.")
    for path in paths:
        if path.suffix.lower() not in _SUFFIXES:
            raise InputError(
                f"Cannot write a report to {path.name}. End the name with .html, .pdf, .ipynb, "
                ".json, .md or .xml."
            )
    check_outputs(paths, [*inputs, *filter(None, (look.logo, look.template))])
    kinds = [kind for path in paths if (kind := _DOCUMENTS.get(path.suffix.lower()))]
    check_look(kinds, logo=look.logo, color=look.color, template=look.template)
    return paths


def write_report(
    spec: ReportSpec | Trend | Watch,
    paths: list[Path],
    look: Look,
    more: Mapping[Path, bytes] | None = None,
) -> Report:
    """Write the report's files, and `more` with them."""
    from prcbook._utils.progress import progress
    from prcbook.api.requirements import Requirements
    from prcbook.api.trends.results import Trend, Watch
    from prcbook.core.policy.decisions import decisions_of
    from prcbook.reporting import summaries
    from prcbook.reporting.junit import junit_xml
    from prcbook.reporting.report_data import ReportData
    from prcbook.reporting.sections import compose

    if isinstance(spec, Trend | Watch):
        return _write_trend(spec, paths, look)
    review = ReportData(spec)
    origins = (decisions_of(source).predictions.origin for source in review.sources.values())
    read = (path for origin in origins for path in origin.paths)
    check_outputs([*paths, *(more or ())], filter(None, read))
    title = look.title or ("Model comparison" if spec.comparison else "Model evaluation")
    subtitle = review.subtitle
    settings = {"title": title, "subtitle": subtitle} | (
        {"color": look.color} if look.color else {}
    )
    checked = review.requirements.value if review.requirements else Requirements([])
    watch = spec.trend if isinstance(spec.trend, Watch) else None
    homes = {path: path.parent.resolve() for path in paths if path.suffix.lower() == ".ipynb"}
    notebook_in = cache(partial(compose, review, settings))

    @cache
    def make(suffix: str, home: Path | None) -> bytes:
        if suffix == ".json":
            return _json(summaries.full_figures(review, title))
        if suffix == ".xml":
            return junit_xml(title, checked, watch)
        if suffix == ".md":
            return summaries.summary_markdown(review, title, subtitle).encode(errors="replace")
        # Documents show no code, so any of the notebooks serves them.
        notebook = notebook_in(home or next(iter(homes.values()), None))
        return _json(notebook) if suffix == ".ipynb" else _document(notebook, suffix, look)

    made = {path: make(path.suffix.lower(), homes.get(path)) for path in progress(paths, "Writing")}
    write_files({**made, **(more or {})})
    return Report(paths, checked, watch)


def _write_trend(trend: Trend | Watch, paths: list[Path], look: Look) -> Report:
    """A trend of several sources has no single table for the other sections to be about."""
    from prcbook.api.requirements import Requirements
    from prcbook.api.trends.results import Watch
    from prcbook.reporting.junit import junit_xml
    from prcbook.reporting.trend_report import TrendReport

    watch = trend if isinstance(trend, Watch) else None
    content, title = TrendReport(trend), look.title or "Model over time"
    check_outputs(paths, content.inputs)
    settings = {"title": title, "subtitle": content.subtitle}
    notebook_in = cache(
        partial(content.notebook, settings | ({"color": look.color} if look.color else {}))
    )

    def make(path: Path) -> bytes:
        suffix = path.suffix.lower()
        if suffix in _DOCUMENTS:
            return _document(notebook_in(None), suffix, look)
        if suffix == ".ipynb":
            return _json(notebook_in(path.parent.resolve()))
        if suffix == ".md":
            return content.markdown(title).encode(errors="replace")
        if suffix == ".xml":
            return junit_xml(title, Requirements([]), watch)
        return _json(content.figures(title))

    write_files({path: make(path) for path in paths})
    return Report(paths, Requirements([]), watch)


def _json(stored: Any) -> bytes:
    text = json.dumps(stored, indent=1, ensure_ascii=False, allow_nan=False, default=str)
    return (text + "\n").encode(errors="backslashreplace")


def _document(notebook: dict[str, Any], suffix: str, look: Look) -> bytes:

    import nbformat

    from_dict: Callable[[Any], Any] = nbformat.from_dict
    return render(from_dict(notebook), _DOCUMENTS[suffix], logo=look.logo, template=look.template)
