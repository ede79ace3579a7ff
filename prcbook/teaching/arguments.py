"""Checks on the arguments that the teaching tools share."""

from collections.abc import Collection
from numbers import Integral, Real

import numpy as np

from prcbook._utils.errors import InputError, listing, quote

_LARGEST_SEED = 2**32 - 1


def whole_number(value: object, name: str, least: int, most: int) -> int:
    if isinstance(value, Integral) and not isinstance(value, bool) and least <= int(value) <= most:
        return int(value)
    raise InputError(f"`{name}=` is {quote(value)}. Give a whole number from {least} to {most:,}.")


def number(value: object, name: str, least: float, most: float) -> float:
    if isinstance(value, Real) and not isinstance(value, bool) and least <= float(value) <= most:
        return float(value)
    raise InputError(f"`{name}=` is {quote(value)}. Give a number from {least:g} to {most:g}.")


def one_of(value: object, name: str, choices: Collection[object]) -> None:
    if not isinstance(value, str | bool | np.bool_) or value not in choices:
        raise InputError(f"`{name}=` is {quote(value)}. Give one of {listing(choices)}.")


def seeded(seed: object) -> np.random.RandomState:
    """NumPy freezes this generator's streams, so a seed means the same data in every version."""
    return np.random.RandomState(whole_number(seed, "seed", 0, _LARGEST_SEED))
