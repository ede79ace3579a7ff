"""Ranked lists against the items that are relevant: one figure for each query."""

from collections.abc import Hashable, Iterable, Mapping, Set
from dataclasses import dataclass
from itertools import islice
from numbers import Integral
from typing import Any

import numpy as np

from prcbook._utils.errors import InputError, listing, quote
from prcbook._utils.types import Array
from prcbook.core.data.labels import tidy
from prcbook.core.tally.counts import divide

DENOMINATORS = {
    "min": "the smaller of k and its number of relevant items",
    "relevant": "its number of relevant items",
    "k": "k",
}


@dataclass(frozen=True, eq=False)
class Rankings:
    """For each query: its relevant items, its hits in the top k, and their precisions' sum."""

    k: int
    relevant: Array
    hits: Array
    precisions: Array
    names: list[Any] | None

    def precision(self) -> Array:
        return self.hits / self.k

    def recall(self) -> Array:
        return np.asarray(np.nan_to_num(divide(self.hits, self.relevant)))

    def average_precision(self, denominator: str) -> Array:
        if not isinstance(denominator, str) or denominator not in DENOMINATORS:
            raise InputError(
                f"`denominator=` is {quote(denominator)}. Give one of {listing(DENOMINATORS)}."
            )
        wholes = {"min": self.relevant.clip(max=self.k), "relevant": self.relevant, "k": self.k}
        return np.asarray(np.nan_to_num(divide(self.precisions, wholes[denominator])))


def judge_rankings(relevant: Any, ranked: Any, k: int) -> Rankings:
    """Find the hits in each ranking's first `k` places. A repeat takes a place but is no hit.

    >>> judge_rankings([{"a", "b"}], [["a", "a", "b"]], 3).hits
    array([2])
    """
    if isinstance(k, bool) or not isinstance(k, Integral) or not 1 <= k < 2**53:
        raise InputError(f"`k=` is {quote(k)}. Give a whole number of places, 1 or more.")
    names, truths, rankings = _queries(relevant, ranked)
    sizes, hits, precisions = [], [], []
    kinds: tuple[dict[bool, Any], ...] = ({}, {})
    for row, (truth, ranking) in enumerate(zip(truths, rankings, strict=True)):
        where = f"query {row} (counting from 0)" if names is None else f"query {quote(names[row])}"
        wanted = set(_items(truth if _is_list(truth) else [truth], None, "relevant", where))
        wanted.discard(None)
        top = _items(_in_order(ranking, where), k, "ranked", where)
        for seen, items in zip(kinds, (wanted, top), strict=True):
            seen.update((isinstance(x, str), x) for x in islice(items, 1) if x is not None)
        size, found, total = len(wanted), 0, 0.0
        for place, item in enumerate(top, 1):
            if item in wanted:
                wanted.remove(item)
                found += 1
                total += found / place
        sizes.append(size)
        hits.append(found)
        precisions.append(total)
    if not any(hits):
        _check_comparable(*kinds)
    return Rankings(int(k), np.array(sizes), np.array(hits), np.array(precisions), names)


def _is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _is_joined(value: Any) -> bool:
    return isinstance(value, str) and any(mark in value for mark in " ,;|")


def _queries(relevant: Any, ranked: Any) -> tuple[list[Any] | None, list[Any], list[Any]]:
    if isinstance(relevant, Mapping) or isinstance(ranked, Mapping):
        return _by_name(relevant, ranked)
    if not _is_list(relevant) or not _is_list(ranked):
        raise InputError("`relevant=` and `ranked=` must each hold a list of items for each query.")
    if isinstance(ranked, Set):
        _in_order(ranked, "the query")
    truths, rankings = (
        column.to_numpy().tolist() if hasattr(column, "to_numpy") else list(column)
        for column in (relevant, ranked)
    )
    is_flat = not any(map(_is_list, [*truths, *rankings])) and not hasattr(ranked, "to_numpy")
    # One query's items, unless they look like several queries that were never split.
    if is_flat and (truths or rankings) and not any(map(_is_joined, rankings)):
        return None, [truths], [rankings]
    if not truths or len(truths) != len(rankings):
        raise InputError(
            f"`relevant=` has {len(truths):,} queries and `ranked=` has {len(rankings):,}. Give "
            "one list in each for every query, even if there is only one."
        )
    return None, truths, rankings


def _by_name(relevant: Any, ranked: Any) -> tuple[list[Any], list[Any], list[Any]]:
    if not (isinstance(relevant, Mapping) and isinstance(ranked, Mapping) and relevant):
        raise InputError(
            "Give `relevant=` and `ranked=` both as dicts of queries, or both as lists."
        )
    if odd := [name for name in (*relevant, *ranked) if name not in relevant or name not in ranked]:
        raise InputError(
            f"Only one of `relevant=` and `ranked=` has {listing(odd)}. Give each query in both, "
            "with an empty list if there is nothing."
        )
    return list(relevant), list(relevant.values()), [ranked[name] for name in relevant]


def _in_order(ranking: Any, where: str) -> Any:
    if isinstance(ranking, Set | Mapping) or not _is_list(ranking):
        fix = "Split the text into items." if _is_joined(ranking) else "List the best first."
        raise InputError(f"`ranked=` has {quote(ranking)} for {where}, which is no list. {fix}")
    return ranking


def _items(values: Any, most: int | None, role: str, where: str) -> list[Any]:
    """Items as plain values, with None for the padding of a short list."""
    if isinstance(values, Mapping):
        raise InputError(f"`{role}=` has a dict for {where}. Give a list of the items alone.")
    items = list(islice(values.tolist() if isinstance(values, np.ndarray) else values, most))
    for place, item in enumerate(items):
        if type(item) in (int, str):
            continue
        if not isinstance(item, Hashable):
            raise InputError(f"`{role}=` has {quote(item)} in {where}. Items must be names or ids.")
        items[place] = item if isinstance(item, tuple | str) else tidy(item)
        if isinstance(items[place], float):
            raise InputError(
                f"`{role}=` has {quote(item)} in {where}, which looks like a score. Give the items "
                "themselves, best first, for example from np.argsort(-scores)."
            )
    return items


def _check_comparable(relevant: dict[bool, Any], ranked: dict[bool, Any]) -> None:
    if relevant and ranked and relevant.keys().isdisjoint(ranked):
        ours, theirs = (quote(next(iter(kinds.values()))) for kinds in (relevant, ranked))
        raise InputError(
            f"`relevant=` has items such as {ours} and `ranked=` such as {theirs}. Text never "
            "matches a number, so convert them to one type."
        )
