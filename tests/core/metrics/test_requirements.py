import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import prcbook as pb
from tests.support import HOSTILE_NAMES

binary = pb.read(pb.datasets.toy_binary())
three = pb.read(pb.datasets.toy_multiclass())


@pytest.mark.parametrize(
    ("text", "passed"),
    [
        ("recall>=0.5", True),
        ("recall>0.5", False),
        (" Sensitivity ≥ 50% ", True),
        ("fpr<=0", True),
        ("log_loss < .6", False),
        ("recall[0]>=1", True),
        ("f1_macro>=0.733", True),
        ("fbeta(beta=2)>=0.56", False),
        ("top_k_accuracy(k=2)>=1", True),
        ("mcc>-0.1", True),
    ],
)
def test_forms(text, passed):
    assert binary.check(text).passed is passed


def test_an_undefined_value_fails_either_way():
    checked = three.at(pb.MinScore(0.7)).check("precision[2]>=0", "precision[2]<=1")
    assert len(checked.failed) == 2
    assert [row["value"] for row in checked.to_list()] == [None, None]


def test_a_near_miss_shows_its_digits():
    ev = pb.evaluate([1, 0], y_pred=[1, 1], counts=[94_999, 5_001])
    assert "0.94999" in repr(ev.check("precision>=0.95"))


@pytest.mark.parametrize("name", [*HOSTILE_NAMES, "a]>=1", "[x]"])
def test_any_class_can_be_named(name):
    ev = pb.evaluate([name, name, "other"], y_pred=[name, "other", "other"])
    assert ev.check(f"recall[{name}]>=0.5").to_list()[0]["value"] == 0.5


def test_a_custom_metric_can_be_required():
    roi = pb.Metric("roi", lambda c: 40 * c.tp - 5 * c.fp)
    assert binary.check("roi>=80", extra=[roi])
    assert not binary.check("roi>80", extra=[roi])


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("accuracy", "comparison"),
        ("accuracy=0.9", "comparison"),
        ("accuracy>=95", "write 0.95"),
        ("acuracy>=0.9", "Did you mean 'accuracy'"),
        ("recall>=0.9", r"recall\[CLASS\]"),
        ("recall[9]>=0.9", "not a class"),
        ("__import__('os').getcwd()>=1", "does not name a figure"),
        ("accuracy>=0.1 and recall>=0.9", "does not name a figure"),
    ],
)
def test_errors_name_the_fix(text, fix):
    with pytest.raises(pb.InputError, match=fix):
        three.check(text)


PIECES = "recall f1_macro fbeta top_k_accuracy roc_auc_ovo ( ) [ ] beta= k= 2 1e999 .5 - % >= < 1 ²"


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES.split()) | st.text(max_size=3)).map("".join), st.booleans())
def test_any_text_gives_a_result_or_an_input_error(text, with_bound):
    with contextlib.suppress(pb.InputError):
        assert three.check(text + ">=0.5" * with_bound).passed in (True, False)
