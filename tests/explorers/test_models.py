"""The explorer of a comparison, in an exported page and from Python."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from sklearn.metrics import precision_recall_curve

import prcbook as pb
from prcbook._utils import formatting
from prcbook.explorers.models.disagreements import disagreements
from prcbook.explorers.outputs import MIME_TYPE
from prcbook.exporting.export import render
from tests.explorers.cases import binary_columns, class_columns, multilabel, notebook_with, weights
from tests.explorers.models import ModelsScreen


def scored(n=400):
    truth, scores = binary_columns(n)
    noise = np.random.default_rng(1).normal(size=n)
    return truth, {"old": (scores + noise / 10).clip(0, 1).round(3), "<b>new</b>": 9 * scores - 4}


def binary_models(n=400, **options):
    truth, scores = scored(n)
    return {name: pb.evaluate(truth, own, **options) for name, own in scores.items()}


def class_models():
    truth, scores = class_columns(400, 3)
    other = scores + np.random.default_rng(1).random(scores.shape, np.float32)
    other /= other.sum(axis=1, keepdims=True)
    return {
        "old": pb.evaluate(truth, other[:, ::-1], labels=[2, 1, 0]),
        "new": pb.evaluate(truth, scores),
    }


def notebook_of(explorer):
    stored = {"format": 1, "state": explorer._carried()}
    return notebook_with({MIME_TYPE: stored, "text/html": explorer._still})


@pytest.fixture
def overlay(visit):
    def overlay(models, browser=None, **options):
        explorer = pb.compare(models).explore(**options)
        return ModelsScreen(visit(notebook_of(explorer), **browser or {}).root)

    return overlay


@pytest.mark.parametrize("options", [{}, {"sample_weight": weights(400)}])
def test_each_handle_moves_its_own_model_and_shows_pythons_figures(overlay, options):
    models = binary_models(**options)
    models["old"] = (evs := dict(models))["old"].at(pb.Threshold(0.41234567))
    screen = overlay(models)
    before = screen.check(evs)
    assert before["old"] == pb.Threshold(0.41234567)
    screen.drag_model(1, 0.7)
    after = screen.check(evs)
    assert (after["old"], after["<b>new</b>"] != before["<b>new</b>"]) == (before["old"], True)
    screen.type_cut(0, "0,25")
    assert screen.check(evs)["old"] == pb.Threshold(0.25)
    screen.type_cut(0, "lots")
    expect(screen.find(".pbx-typed")).to_contain_text("is not a number")
    screen.press("Undo")
    assert screen.policies == after
    screen.press("Reset")
    assert screen.policies == before


def test_models_are_held_where_a_search_of_every_cut_puts_them(overlay):
    (truth, scores), models = scored(), binary_models()
    screen = overlay(models)

    def figures(name):
        policies = screen.check(models)
        return [models[key].at(policy).metric(name) for key, policy in policies.items()]

    screen.press("Equal precision")
    screen.type_level("85")
    curves = [precision_recall_curve(truth, own) for own in scores.values()]
    best = [recall[precision >= 0.85].max() for precision, recall, _ in curves]
    assert figures("recall") == pytest.approx(best)
    recall = formatting.percent(best[1])
    said = f"At about 85% precision, “<b>new</b>” reaches the highest recall, {recall}."
    expect(screen.find(".pbx-verdict")).to_have_text(said)
    for title, name in (("recall", "recall"), ("flagged share", "selection_rate")):
        screen.press(f"Equal {title}")
        screen.drag_model(0, 0.35)
        first, second = figures(name)
        assert first == pytest.approx(second)
    screen.press("Free")
    held = screen.policies["old"]
    screen.click_curve(1)
    assert screen.policies["old"] == held
    assert figures("selection_rate")[1] != second


def test_a_model_gains_nothing_from_another_being_moved_to_a_poor_cut(overlay):
    same = pb.evaluate([1, 0, 1, 0], [0.9, 0.8, 0.7, 0.1])
    screen = overlay({"a": same, "b": same})
    screen.press("Equal precision")
    screen.type_cut(0, "0.8")
    expect(screen.find(".pbx-verdict")).to_contain_text("“a” and “b” reach the highest recall")


def test_a_level_out_of_reach_is_said(overlay):
    truth = [0, 1, 1, 0]
    models = {
        "a": pb.evaluate(truth, [0.9, 0.8, 0.7, 0.1]),
        "b": pb.evaluate(truth, [0.1, 0.8, 0.7, 0.2]),
    }
    screen = overlay(models)
    screen.press("Equal precision")
    screen.type_level("0.9")
    expect(screen.find(".pbx-verdict")).to_contain_text("cannot be held at quite 90% precision")


def test_many_classes_by_minimum_score_or_by_one_class(overlay):
    models = class_models()
    screen = overlay(models)
    screen.press("Equal coverage")
    screen.drag_model(1, 0.8)
    policies = screen.check(models)
    assert models["old"].at(policies["old"]).coverage == models["new"].at(policies["new"]).coverage
    with screen.page.expect_download() as saved:
        screen.root.get_by_label("Download the policy of “old”").click()
    policy = pb.load_policy(saved.value.path())
    assert (policy, policy.labels) == (policies["old"], (2, 1, 0))
    screen = overlay(models, label=0)
    screen.drag_model(0, 0.3)
    screen.check({name: ev.one_vs_rest(0) for name, ev in models.items()})


def test_on_a_phone_it_fits_and_a_swipe_only_scrolls(overlay):
    phone = {"viewport": {"width": 390, "height": 500}, "has_touch": True, "is_mobile": True}
    screen = overlay(binary_models(), phone)
    page, before = screen.page, screen.policies
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    devtools = page.context.new_cdp_session(page)
    for part in (".pbx-chart svg", ".pbx-track"):
        screen.find(part).first.scroll_into_view_if_needed()
        box = screen.find(part).first.bounding_box()
        x, y = box["x"] + box["width"] * 0.8, box["y"] + box["height"] / 2
        for kind, rise in (("touchStart", 0), ("touchMove", 30), ("touchMove", 80)):
            touch = {"type": kind, "touchPoints": [{"x": x, "y": y - rise}]}
            devtools.send("Input.dispatchTouchEvent", touch)
        devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        screen.settle()
    assert (screen.policies, page.evaluate("scrollY") > 0) == (before, True)


def test_disagreements_match_classes_by_name_and_rows_by_id():
    old = pd.DataFrame({"id": [1, 2, 3], "truth": [1, 0, 1], "score": [0.9, 0.8, 0.2]})
    new = old.assign(score=[0.7, 0.1, 0.3])[::-1]
    models = {"old": pb.read(old), "new": pb.read(new, labels=[1, 0])}
    explorer, sent = pb.compare(models).explore(), []
    explorer.send = sent.append
    for cuts, right in (([0.5, 0.25], None), ([0.5, 0.8], 0)):
        explorer._answer(None, {"id": 0, "rule": {"upper": cuts}, "right": right, "most": 9}, None)
    assert sent[0]["columns"] == ["Row", "Truth", "old", "new", "id"]
    assert sent[0]["rows"] == [
        ["1", "0", "1 (0.80)", "0 (0.10)", "2"],
        ["2", "1", "0 (0.20)", "1 (0.30)", "3"],
    ]
    assert (sent[1]["differing"], sent[1]["right"], sent[1]["rows"][0][-1]) == (2, [1, 1], "1")
    points = {name: ev.at(pb.MinScore(0.6)) for name, ev in class_models().items()}
    answers = [point.rows().sort_index().answer.fillna(-1) for point in points.values()]
    found = disagreements({name: x._decisions for name, x in points.items()}, None, 1)
    assert found["total"] == (answers[0] != answers[1]).sum()


def test_policies_are_set_observed_and_checked():
    models = binary_models()
    point = models["old"].choose_threshold(precision=0.8)
    explorer, seen = pb.compare(models | {"old": point}).explore(), []
    explorer.observe(lambda change: seen.append(change["new"]), "policies")
    explorer.policies = {"<b>new</b>": pb.Threshold(1.5)}
    assert seen == [{"old": point.policy, "<b>new</b>": pb.Threshold(1.5)}]
    assert explorer.policies["old"].target == point.policy.target
    for bad, message in (
        ({"third": pb.Threshold(0.5)}, "no model 'third'"),
        ({"old": pb.Band(0.1, 0.5)}, "one handle"),
        ({"old": pb.Threshold(0.5, pos_label=0)}, "positive"),
        (pb.Threshold(0.5), "Give a dict"),
    ):
        with pytest.raises(pb.InputError, match=message):
            explorer.policies = bad
    with pytest.raises(pb.InputError, match="whole trait"):
        explorer.policies["old"] = pb.Threshold(0.1)
    assert explorer.policies == seen[0]


def test_what_cannot_be_explored_is_refused():
    ev, tags = binary_models()["old"], multilabel()
    answers = pb.evaluate(scored()[0], y_pred=scored()[0])
    for models, message in (
        ([ev, answers], "'model 2', which has predicted classes only"),
        ([ev, ev.at(pb.Band(0.2, 0.6))], "one handle"),
        ([ev, ev.at(pb.MinScore(0.6))], "share no curve"),
        ([tags, tags], r"explore\(label='sky'\)"),
        ([ev] * 9, "at most 8 models"),
    ):
        with pytest.raises(pb.InputError, match=message):
            pb.compare(models).explore()
    explorer = pb.compare([tags, tags.at(pb.Threshold(0.2))]).explore(label="cat")
    assert list(explorer.policies.values()) == [pb.Threshold(0.5), pb.Threshold(0.2)]


def test_a_report_has_the_explorer_and_a_pdf_its_picture(tmp_path, visit):
    import nbformat

    models = binary_models()
    pb.report(pb.compare(models), tmp_path / "c.ipynb")
    notebook = nbformat.from_dict(json.loads(Path(tmp_path / "c.ipynb").read_text()))
    assert "comparison.explore()" in [cell.source for cell in notebook.cells]
    ModelsScreen(visit(notebook).root).check(models)
    explorer = pb.compare(models).explore()
    explorer.policies = {"old": pb.Threshold(0.25)}
    recall = models["old"].at(pb.Threshold(0.25)).metric("recall")
    assert formatting.percent(recall) in explorer._still
    assert render(notebook_of(explorer), "pdf").startswith(b"%PDF")
