"""Data sets that need no network. Each is a DataFrame of predictions that `pb.read` takes.

>>> import prcbook as pb
>>> pb.read(pb.datasets.toy_binary()).metric("accuracy")
0.75
"""

from prcbook.teaching.datasets.binary import disease, payments
from prcbook.teaching.datasets.bundled import breast_cancer, digits, toy_binary, toy_multiclass
from prcbook.teaching.datasets.photos import photo_tags
from prcbook.teaching.datasets.shop import catalogue, catalogue_tree, recommendations
from prcbook.teaching.datasets.year import claims

__all__ = [
    "breast_cancer",
    "catalogue",
    "catalogue_tree",
    "claims",
    "digits",
    "disease",
    "payments",
    "photo_tags",
    "recommendations",
    "toy_binary",
    "toy_multiclass",
]
