"""An explorer says that it cannot price by item."""

import pytest

import prcbook as pb

COSTS = pb.Costs(fp=5, fn="amount")


@pytest.fixture
def ev():
    return pb.read(pb.datasets.payments(2000))


def test_the_page_says_so_and_shows_no_total(explore, ev):
    shown = explore(ev.choose_threshold(costs=COSTS), costs=COSTS).root.inner_text()
    assert "cannot price by item" in shown
    assert "Total cost" not in shown


def test_the_trait_refuses_them(ev):
    explorer = ev.explore(costs=COSTS)
    assert explorer.costs is None
    with pytest.raises(pb.InputError, match="cannot price by item"):
        explorer.costs = COSTS
