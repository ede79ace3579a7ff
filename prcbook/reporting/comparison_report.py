"""What a report on several models has beyond a report on the last of them."""

from dataclasses import replace
from itertools import takewhile
from typing import Any

import numpy as np

from prcbook._utils.errors import InputError
from prcbook.api.comparison import Comparison, figures_asked_of, model_comparison_of, orders_of
from prcbook.api.displayable import view_of
from prcbook.api.internals import source_of
from prcbook.core.data.labels import Coded
from prcbook.core.data.multilabel import AnyPredictions
from prcbook.core.metrics.hierarchy import subclasses_of
from prcbook.core.metrics.metric import Metric
from prcbook.core.policy.decisions import decisions_of
from prcbook.display.blocks import Heading, Row, View
from prcbook.reporting.loading import is_in_a_file
from prcbook.reporting.script import Script, code_of


def verdict_view(comparison: Comparison) -> View:
    """The verdict and the table of figures, without the pictures and details that follow."""
    return list(takewhile(lambda block: not isinstance(block, Row | Heading), view_of(comparison)))


def show_explorer(comparison: Comparison, terms: str, script: Script) -> None:
    """The models' explorer, if they have one. On paper, the comparison's own curves serve."""
    from prcbook.explorers.models.page import Page, static_bundle
    from prcbook.explorers.models.picture import Pictures

    try:
        page = Page(model_comparison_of(comparison).models, comparison.paired, None, terms)
        picture = Pictures(page).html(page.opening)
    except InputError:
        return
    invitation = "**Try it.** Drag a model's handle, or hold the models at an equal figure."
    script.text(invitation, "screen-only")
    code = "comparison.explore()" if terms == "standard" else f"comparison.explore(terms={terms!r})"
    script.show_bundle(code, static_bundle(page, picture), "screen-only")


def each_model(comparison: Comparison) -> list[dict[str, Any]]:
    """Every model's own figures and its source, for JSON."""
    stored = []
    for name, model in comparison.models.items():
        origin = decisions_of(model).predictions.origin
        columns = {role: list(columns) for role, columns in origin.roles.items()}
        source = {"file": origin.name, "sha256": origin.sha256, "columns": columns}
        stored.append({"name": str(name), **model.to_dict(), "provenance": source})
    return stored


def compare_code(comparison: Comparison, models: dict[Any, Any]) -> str:
    """The call that makes a comparison again. A function cannot be written into a notebook."""
    compared = model_comparison_of(comparison)
    more = f", paired={comparison.paired}"
    if figures := [x for x in figures_asked_of(comparison) if not isinstance(x, Metric)]:
        more += f", metrics={code_of(figures)}"
    if compared.level != 0.95:
        more += f", confidence_level={code_of(compared.level)}"
    return f"pb.compare({code_of(models)}{more})"


def as_paired(predictions: AnyPredictions, comparison: Comparison | None) -> AnyPredictions:
    """Predictions for a notebook to load, so that it pairs their rows as the comparison did.

    Packed rows lose their ids. So if any model must be packed, all are, with numbers for ids.
    """
    if comparison is None or not (orders := orders_of(comparison)):
        return predictions
    models = {k: decisions_of(source_of(x)).predictions for k, x in comparison.models.items()}
    *_, (last, subject) = comparison.models.items()
    if rolled := subclasses_of(decisions_of(subject)):
        models[last] = rolled[0].predictions  # The notebook rolls these up again.
    name = next((name for name, own in models.items() if own is predictions), None)
    if name is None or all(map(is_in_a_file, models.values())):
        return predictions
    rows = predictions.need_rows()
    places = np.argsort(orders.get(str(name), np.arange(len(rows.truth))))
    return replace(rows, carried={**rows.carried, "item_id": Coded(places, range(len(places)))})
