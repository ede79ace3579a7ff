"""The costs in a policy file, as `Costs`."""

from prcbook.choosing.costs import Costs
from prcbook.core.policy.base_policy import BasePolicy


def saved_costs(policy: BasePolicy) -> Costs | None:
    """None if the policy has none.

    >>> import prcbook as pb
    >>> saved_costs(pb.Threshold(0.5, costs={"fp": 5, "fn": 50}))
    Costs(fp=5, fn=50)
    """
    if not policy.costs:
        return None
    prices = dict(policy.costs)
    if "matrix" in prices and policy.labels is not None:
        # By name, since other data may have the classes in another order.
        rows = (dict(zip(policy.labels, row, strict=True)) for row in prices["matrix"])
        prices["matrix"] = dict(zip(policy.labels, rows, strict=True))
    return Costs(**prices)
