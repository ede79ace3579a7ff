"""A trend's code in a report, and a report on a trend that has no single table behind it."""

import inspect
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from prcbook._utils import formatting
from prcbook._utils.version import __version__
from prcbook.api.base import BaseEvaluation
from prcbook.api.displayable import view_of
from prcbook.api.trend_sources import read_with_gaps, trend
from prcbook.api.trends.results import Trend, Watch, history_of, made_by, watch_call_of
from prcbook.core.metrics.metric import Metric
from prcbook.core.policy.decisions import decisions_of
from prcbook.core.policy.policies import Policy
from prcbook.core.policy.policy_files import policy_to_dict
from prcbook.display.markdown import literal, to_markdown
from prcbook.reporting.loading import loading_code, path_from
from prcbook.reporting.script import Script, Term, code_of

_OWN_OPTIONS = inspect.signature(trend).parameters


def _arguments(given: Mapping[str, Any], function: Callable[..., Any]) -> str:
    """The keywords that differ from the defaults. A function cannot be written into a notebook."""
    defaults = {name: one.default for name, one in inspect.signature(function).parameters.items()}
    own = dict(given, metrics=[x for x in given.get("metrics", ()) if not isinstance(x, Metric)])
    if isinstance(policy := own.get("policy"), Policy):
        own["policy"] = _policy(policy)
    kept = {k: v for k, v in own.items() if v != defaults.get(k) and v != []}
    return "".join(f", {name}={code_of(value)}" for name, value in kept.items())


def _policy(policy: Policy) -> Term:
    return Term(f"pb.load_policy({code_of(policy_to_dict(policy))})", policy)


def _watched(code: str, result: Trend | Watch) -> str:
    if not isinstance(result, Watch):
        return code
    texts, settings = watch_call_of(result)
    return f"{code}.watch({', '.join(map(code_of, texts))}{_arguments(settings, Trend.watch)})"


def cut_by(result: Trend | Watch | None) -> list[Any]:
    """The name of the column that a trend was cut by, if it has one."""
    column = None if result is None else made_by(result)[1]["column"]
    return [column] if isinstance(column, str) else []


def over_code(subject: Term, result: Trend | Watch) -> str:
    """The code that cuts the report's subject into this trend."""
    given = dict(made_by(result)[1])
    column = code_of(given.pop("column"))
    return _watched(
        f"{subject.code}.over({column}{_arguments(given, BaseEvaluation.over)})", result
    )


class TrendReport:
    """The formats of a report on a period from each of several sources."""

    def __init__(self, result: Trend | Watch) -> None:
        self.result, self._history = result, history_of(result)
        self._sources, self._given = made_by(result)

    @property
    def inputs(self) -> list[Any]:
        return [one for one in self._sources.values() if isinstance(one, str | os.PathLike)]

    @property
    def subtitle(self) -> str:
        periods, noun = self._history.periods, self._history.noun
        items = formatting.counted(sum(period.volume for period in periods), "item")
        span = f"{formatting.counted(len(periods), noun)}, {periods[0].key} to {periods[-1].key}"
        return f"{span} · {self._history.like.task} task, {items}"

    def figures(self, title: str) -> dict[str, Any]:
        stored = self.result.to_dict()
        sources = self.result.provenance().to_frame().reset_index().to_dict("records")
        provenance = {"periods": sources, "version": __version__}
        return {
            "format": stored["format"],
            "title": title,
            "trend": stored,
            "provenance": provenance,
        }

    def markdown(self, title: str) -> str:
        body = to_markdown(view_of(self.result))
        return f"## {literal(title)}\n\n{body}\n\n<sub>{literal(self.subtitle)}</sub>\n"

    def notebook(self, settings: dict[str, str], folder: Path | None) -> dict[str, Any]:
        """Only a notebook that is saved in a `folder` loads its periods."""
        script = Script()
        script.run("import prcbook as pb")
        if folder is not None:
            periods = {
                key: self._source(script, f"period_{number}", source, folder)
                for number, (key, source) in enumerate(self._sources.items(), 1)
            }
            code = f"pb.trend({code_of(periods)}{_arguments(self._given, trend)})"
            script.run(f"trend = {_watched(code, self.result)}")
        result = Term("trend", self.result)
        script.heading("Over time")
        script.show(result)
        script.heading("Glossary")
        script.show(result.call("glossary"))
        script.heading("Provenance")
        script.show(result.call("provenance"))
        return script.notebook(settings)

    def _source(self, script: Script, name: str, source: Any, folder: Path) -> Any:
        if isinstance(source, str | os.PathLike):
            return path_from(folder, Path(source).expanduser().absolute())
        if isinstance(source, Mapping) and "format" in source:
            return source
        if not isinstance(source, BaseEvaluation):
            options = {k: v for k, v in self._given.items() if k not in _OWN_OPTIONS}
            source = read_with_gaps(self._given["policy"], source, **options)
        decisions = decisions_of(source)
        script.run(loading_code(name, decisions.predictions, (), folder), folded=True)
        policy = decisions.policy
        return Term(name if policy is None else f"{name}.at({_policy(policy).code})", source)
