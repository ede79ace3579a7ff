"""The modules that stand in for Python in the browser, compared with Python on many inputs."""

import math

import numpy as np
import pytest

import prcbook as pb
from prcbook._utils import formatting
from prcbook.choosing.costs import money
from prcbook.core.metrics.measure import value_from_counts
from prcbook.core.metrics.registry import METRICS
from prcbook.core.tally.confusion import Confusion
from prcbook.explorers import sources
from prcbook.explorers.formulas import Figures
from prcbook.explorers.tracing import (
    OPERATIONS,
    UntraceableError,
    to_json_number,
    trace,
    with_branches,
)
from tests.explorers.cases import multiclass


@pytest.fixture(scope="module")
def call(browser):
    """Calls `function(module, argument)` in a blank page."""
    page = browser.new_page()
    link = sources.source("link.js").replace("export ", "")
    page.evaluate(f"() => {{ {link}; window.link = link }}")

    def call(module, function, argument=None):
        run = f"async ([modules, given]) => ({function})(await link(modules), given)"
        return page.evaluate(run, [[list(pair) for pair in sources.modules(module)], argument])

    yield call
    page.close()


def awkward_numbers():
    random = np.random.default_rng(0)
    ties = [k / 2**power for power in range(1, 15) for k in range(1, 40, 2)]
    spread = (random.random(400) * 10.0 ** random.integers(-12, 9, 400)).tolist()
    near_one = (1 - 10 ** -random.uniform(0, 15, 150)).tolist()
    edges = [
        0,
        1,
        0.9995,
        99.95,
        99.996,
        999.9996,
        1000.125,
        100.25,
        1e15,
        1e22,
        1 + 1e-5,
        0.1 + 0.2,
    ]
    numbers = [*ties, *spread, *near_one, *edges, *(k / 1000 for k in range(1001))]
    return [*map(float, numbers), *(-number for number in spread + ties), math.nan]


@pytest.mark.parametrize(
    "word", [formatting.percent, formatting.amount, formatting.decimal, formatting.score, money]
)
def test_numbers_are_worded_as_in_python(call, word):
    numbers = awkward_numbers()[: -1 if word is money else None]
    numbers += [math.inf, -math.inf] if word is formatting.score else []
    run = f"(module, all) => all.map(one => module.{word.__name__}(Number(one)))"
    shown = call("wording.js", run, [to_json_number(number) for number in numbers])
    assert dict(zip(numbers, shown, strict=True)) == {number: word(number) for number in numbers}


def running_total(c):
    total = 0
    for part in (c.tp, c.tn):
        total += part
    return total


def tiered(c):
    if c.fp > 3 and c.tp:
        return -c.fp
    return c.tp if c.unclassified == 0 else min(c.tp, 2)


OWN_METRICS = [
    pb.Metric("roi", lambda c: 40 * c.tp - 5 * c.fp - 0.5 * c.unclassified),
    pb.Metric("odds", lambda c: np.log(c.tp * c.tn / (c.fp * c.fn))),
    pb.Metric("gmean", lambda c: (c.tp / c.actual * c.tn / (c.tn + c.fp)) ** 0.5),
    pb.Metric("gap", lambda c: np.where(c.tp >= c.fn, abs(c.fp - c.fn), np.maximum(c.tp, 1))),
    pb.Metric("constant", lambda c: 7),
    pb.Metric("precision", running_total),
    pb.Metric("tiered", tiered),
]


@pytest.mark.parametrize("classes", [2, 4])
def test_every_metric_of_decisions_is_replayed_exactly(call, classes):
    predictions = multiclass(50, classes)._predictions
    figures = Figures.of(predictions, "multiclass", [*OWN_METRICS, "npv_weighted"])
    scope, queries = ("one", figures.one) if classes == 2 else ("all", figures.all)
    random = np.random.default_rng(0)
    tables = random.integers(0, 7, (200, classes, classes + 1))
    tables *= random.random(tables.shape) < random.random((200, 1, 1))
    counts = [Confusion.of(predictions.labels, t, t[::-1, -1]).per_class for t in tables]
    listed = [{name: part.tolist() for name, part in vars(c.map(np.array)).items()} for c in counts]
    run = """(module, [described, all]) => Object.fromEntries(
        Object.values(module.formulasFrom(described))
          .map(formula => [formula.key, all.map(counts => formula.value(counts))]))"""
    replayed = call("formulas.js", run, [figures.described[scope], listed])
    for key, query in queries.items():
        expected = [value_from_counts(query, own) for own in counts]
        np.testing.assert_allclose(replayed[key], expected, rtol=1e-13, atol=1e-15, err_msg=key)
    declared = {m.name for m in METRICS.values() if m.kind in ("class", "overall")}
    assert declared - figures.one.keys() == {"fbeta"}


def test_the_browser_knows_every_operation_that_can_be_traced(call):
    known = call("formulas.js", "module => Object.keys(module.np)")
    assert set(known) == OPERATIONS | {"where", "sum", "max", "class"}


def endless(c):
    left = c.tp
    while left > 0:
        left = left - 1
    return left


@pytest.mark.parametrize(
    "function",
    [lambda c: math.sqrt(c.tp), lambda c: np.tanh(c.tp), lambda c: {0: 1}[c.tp], endless],
)
def test_other_code_is_not_mistaken_for_arithmetic(function):
    with pytest.raises(UntraceableError):
        trace(lambda counts: with_branches(function, counts))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("precision at least 95%", {"precision": 0.95}),
        ("  PPV >= 0.95 ", {"precision": 0.95}),
        ("precision 99,5 %", {"precision": 0.995}),
        ("Sensitivity of at least 90 percent, fall-out ≤ 5%", {"recall": 0.9, "fpr": 0.05}),
        ("false positive rate at most 1%", {"fpr": 0.01}),
        ("max recall at precision 80%", {"precision": 0.8, "aim": "recall"}),
        ("best F1", {"aim": "f1"}),
        ("lowest cost with recall=.5", {"recall": 0.5, "aim": "cost"}),
        ("review at most 1,200 items", {"review": {"level": 1200, "isShare": False}}),
        ("review queue under 10%", {"review": {"level": 0.1, "isShare": True}}),
        ("precision at most 50%", None),
        ("precision 95", "Precision lies between 0 and 100%. For 95%, add the % sign."),
        ("90% precision", {"precision": 0.9}),
        ("at least 90% recall at 1% fpr", {"recall": 0.9, "fpr": 0.01}),
        ("precision at 95% and recall at 50%", {"precision": 0.95, "recall": 0.5}),
        ("at most 200 items to review", {"review": {"level": 200, "isShare": False}}),
        ("95%", "95% of what?"),
        ("95", "95 of what?"),
        (
            "threshold 0.3 and precision at least 95%",
            "A fixed cut leaves nothing to search for. Which of the two is meant?",
        ),
        (
            "best F1 and lowest cost",
            "Only one can be made best: F1 or Total cost? Give the other a number.",
        ),
        ("precision high", "Precision needs a number."),
        ("happiness at least 5", "“happiness at least 5” names no metric that is known here."),
        ("constructor", "“constructor” names no metric that is known here."),
    ],
)
def test_targets_are_read_as_people_type_them(call, text, expected):
    described = Figures.of(multiclass(50, 2)._predictions, "binary", None).described["one"]
    run = """(module, [text, described]) => {
        const formulas = Object.entries(described).map(([key, one]) => ({ key, ...one }));
        try {
          const goal = module.readGoal(text, formulas);
          return module.asKeywords(goal, ["precision", "recall", "fpr", "review"]);
        } catch (error) { return error.message.split(" Try")[0] }
    }"""
    assert call("goals.js", run, [text, described]) == expected
