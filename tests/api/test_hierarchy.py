import numpy as np
import pytest
from sklearn import metrics

import prcbook as pb
from tests import review_samples

LEAVES = np.array(["cat", "dog", "trout", "oak", "moss"])
TREE = {"cat": "mammal", "dog": "mammal", "trout": "fish", "mammal": "animal", "fish": "animal"}
TREE["oak"] = "plant"
PARENTS = np.array(["mammal", "mammal", "fish", "plant", "moss"])
TOPS = np.array(["animal", "animal", "animal", "plant", "moss"])


def lineage(names):
    nodes = set(names)
    while more := {TREE[node] for node in nodes if node in TREE} - nodes:
        nodes |= more
    return nodes


def by_sets(truths, answers, weights):
    pairs = [(lineage(true), lineage(given)) for true, given in zip(truths, answers, strict=True)]
    shared, true, given = weights @ np.array([[len(a & b), len(a), len(b)] for a, b in pairs])
    return shared / given, shared / true, 2 * shared / (true + given)


@pytest.fixture(scope="module")
def nature():
    truth, scores = review_samples.multiclass(classes=5)
    counts = np.random.default_rng(0).integers(1, 4, 400)
    return truth, scores, counts, pb.evaluate(LEAVES[truth], scores, labels=LEAVES, counts=counts)


@pytest.mark.parametrize(("level", "names"), [(None, PARENTS), (1, TOPS), (3, LEAVES)])
def test_a_rollup_judges_the_same_decisions_at_any_level(nature, level, names):
    truth, scores, counts, ev = nature
    rolled = ev.rollup(TREE, level=level)
    expected = metrics.confusion_matrix(
        names[truth], names[scores.argmax(1)], labels=rolled.labels, sample_weight=counts
    )
    assert rolled.labels == list(dict.fromkeys(names))
    assert (rolled.confusion().counts == expected).all()
    summed = scores[:, names == names[0]].sum(axis=1)
    area = metrics.roc_auc_score(names[truth] == names[0], summed, sample_weight=counts)
    assert rolled.metric("roc_auc", label=names[0]) == pytest.approx(area)


@pytest.mark.parametrize(
    "cuts", [0.0, 0.6, dict(zip(LEAVES, [0.5, 0.9, None, 0.4, 0.7], strict=True))]
)
def test_hierarchical_figures_match_sets_of_ancestors_under_any_policy(nature, cuts):
    truth, scores, counts, ev = nature
    answers = pb.MinScore(cuts).apply(scores, labels=LEAVES)
    kept = np.array([answer is not None for answer in answers])
    rolled = ev.at(pb.MinScore(cuts)).rollup(TREE)
    found = rolled.hierarchy()
    expected = by_sets(LEAVES[truth, None][kept], answers[kept, None], counts[kept])
    assert (found.precision, found.recall, found.f1) == pytest.approx(expected)
    assert rolled.coverage == pytest.approx(np.average(kept, weights=counts))
    low, high = rolled.interval("hierarchical_f1")
    assert low < rolled.metric("hierarchical_f1") < high < low + 0.1
    assert found.matrix().to_numpy().sum() == found.to_frame().to_numpy().sum() == counts.sum()
    assert "wrong subclass" in rolled._repr_html_()


def test_near_mistakes_are_told_from_plain_wrong_ones():
    ev = pb.evaluate(["a/x", "a/x", "a/y", "b/z"], y_pred=["a/x", "a/y", "b/z", "b/z"])
    for tree in ("/", {"a": ["a/x", "a/y"], "b": ["b/z"]}):
        found = ev.rollup(tree).hierarchy()
        assert found.to_frame().loc["a"].tolist() == [1, 1, 1, 0]
        assert found.matrix().loc[("a", "a/x"), ("a", "a/y")] == 1


def test_numbered_parents_are_groups_and_not_the_classes_with_those_numbers():
    ev = pb.evaluate([0, 1, 2, 3], y_pred=[1, 1, 1, 3])
    rolled = ev.rollup({0: 0, 1: 0, 2: 1, 3: 1})
    assert rolled.confusion().counts.tolist() == [[2, 0], [1, 1]]
    assert rolled.hierarchy().f1 == 5 / 8


def test_slices_and_reweighting_keep_the_tree(nature):
    truth, scores, counts, ev = nature
    half = np.arange(400) < 200
    alone = pb.evaluate(LEAVES[truth][half], scores[half], labels=LEAVES, counts=counts[half])
    assert ev.rollup(TREE).by(half)[True].hierarchy().f1 == alone.rollup(TREE).hierarchy().f1
    even = ev.rollup(TREE).reweight(dict.fromkeys(PARENTS, 0.25)).hierarchy().to_frame()
    assert even.sum(axis=1).tolist() == pytest.approx([counts.sum() / 4] * 4)


@pytest.mark.parametrize("cuts", [0.6, dict(zip(LEAVES, [0.5, 0.9, 0.3, 0.4, 0.7], strict=True))])
def test_an_item_has_a_parent_label_if_it_has_any_child(cuts):
    truth, scores = review_samples.multilabel(labels=5)
    given = scores >= (list(cuts.values()) if isinstance(cuts, dict) else cuts)
    rolled = pb.evaluate(truth, scores, labels=LEAVES).at(pb.Threshold(cuts)).rollup(TREE)
    expected = metrics.f1_score(truth[:, :2].any(axis=1), given[:, :2].any(axis=1))
    assert rolled.metric("f1", label="mammal") == pytest.approx(expected)
    sets = [[LEAVES[row == 1] for row in side] for side in (truth, given)]
    assert rolled.hierarchy().f1 == pytest.approx(by_sets(*sets, np.ones(400))[2])


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        ({"Cat": "mammal"}, "gives no class a parent"),
        ({"cat": "a", "a": "b", "b": "a"}, "circle"),
        ({"a": ["cat"], "b": ["cat"]}, "under both"),
        (dict.fromkeys(LEAVES, "life"), "two or more parents"),
        (["cat"], "needs a dict"),
    ],
)
def test_bad_trees_are_refused(nature, tree, message):
    with pytest.raises(pb.InputError, match=message):
        nature[-1].rollup(tree)


def test_hierarchical_figures_are_only_for_the_decisions_that_were_rolled_up(nature):
    for judged in (nature[-1], nature[-1].rollup(TREE).at(pb.MinScore(0.9))):
        with pytest.raises(pb.InputError, match="rollup"):
            judged.metric("hierarchical_f1")
