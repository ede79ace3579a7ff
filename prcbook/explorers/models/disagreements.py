"""The items that compared models answer differently."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from prcbook._utils import formatting
from prcbook._utils.types import Array
from prcbook.core.data.direction import as_given, sign_of
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.policies import MinScore
from prcbook.explorers.rows import as_text
from prcbook.explorers.stops import as_written


def disagreements(models: Mapping[str, Decisions], right: int | None, most: int) -> dict[str, Any]:
    """The first such rows of paired models; or of those, the ones that model `right` gets right."""
    first = next(iter(models.values())).predictions.need_rows()
    # Models may order their classes differently, and one may have a class that another lacks.
    labels = list(dict.fromkeys(x for model in models.values() for x in model.predictions.labels))
    names, places = (
        [*map(str, labels), formatting.UNCLASSIFIED],
        {x: k for k, x in enumerate(labels)},
    )
    answers = [
        np.array([*map(places.get, model.predictions.labels), len(labels)], np.int16)[model.given]
        for model in models.values()
    ]
    differ = np.logical_or.reduce([own != answers[0] for own in answers[1:]])
    found = np.flatnonzero(differ if first.weights is None else differ & (first.weights > 0))
    hits = [own[found] == first.truth[found] for own in answers]
    listed = found if right is None else found[hits[right]]
    shown = listed[:most]
    verdicts = [
        [
            f"{names[answer]} ({formatting.score(score)})"
            for answer, score in zip(own[shown], _scores(model, shown).tolist(), strict=True)
        ]
        for own, model in zip(answers, models.values(), strict=True)
    ]
    columns, cells = as_text(first, shown)
    # The first model's outputs would read as those of all.
    outputs = {
        x for role in ("score", "pred", "top_score") for x in first.origin.roles.get(role, ())
    }
    hidden = outputs | set(first.origin.roles.get("truth", ()))
    kept = [at for at, name in enumerate(columns) if at and name not in hidden]
    return {
        "columns": [columns[0], "Truth", *models, *(columns[at] for at in kept)],
        "rows": [
            [own[0], names[truth], *said, *(own[at] for at in kept)]
            for own, truth, *said in zip(cells, first.truth[shown], *verdicts, strict=True)
        ],
        "total": len(listed),
        "differing": len(found),
        "right": [int(own.sum()) for own in hits],
    }


def _scores(model: Decisions, rows: Array) -> Array:
    predictions: Any = model.predictions
    if isinstance(model.policy, MinScore):
        return as_written(predictions.top_scores(rows))
    ranked = predictions.class_scores(predictions.positive(), rows)
    return as_written(as_given(ranked, sign_of(predictions)))
