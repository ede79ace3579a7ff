import warnings

import pytest

import prcbook as pb
from prcbook.choosing.menu import menu

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    "dataset", ["toy_binary", "toy_multiclass", "payments", "catalogue", "photo_tags"]
)
def test_suggestions_are_distinct_and_their_calls_give_them(dataset):
    ev = pb.read(getattr(pb.datasets, dataset)())
    offers = menu(ev._predictions)
    assert 2 <= len(offers) == len({offer.policy for offer in offers}) <= 5
    for offer in offers:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*never answered", pb.TargetWarning)
            point = eval(f"ev.{offer.call}")
        assert point.policy == offer.policy
        assert point.met is not False


def test_targets_move_to_where_the_model_is(large):
    offers = {offer.name: large.at(offer.policy) for offer in menu(large._predictions)}
    for name, metric in (("Few false alarms", "precision"), ("Few misses", "recall")):
        assert offers[name].metric(metric) > offers["Balanced"].metric(metric)


@pytest.mark.parametrize(
    ("ev", "count"),
    [
        (pb.evaluate([0, 1], y_pred=[0, 1]), 0),
        (pb.evaluate([0, 0], [0.1, 0.9]), 0),
        (pb.evaluate([0, 1, 1], [0.1, 0.8, 0.9]), 1),
        (pb.evaluate(list("abc"), y_pred=list("bca"), top_score=[0.5, 0.6, 0.7]), 0),
    ],
)
def test_nothing_is_made_up_where_there_is_no_choice(ev, count):
    assert len(menu(ev._predictions)) == count
