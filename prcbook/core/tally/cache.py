"""A size-bounded cache of tallies. Each is at least twice the size of its scores."""

import threading
from collections.abc import Callable, Hashable
from weakref import WeakKeyDictionary

from prcbook.core.tally.tally import Tally

# Bytes that may stay while another tally is made: two tallies of a million distinct scores.
ROOM = 2**25
_LOCK = threading.Lock()


class TallyCache:
    """The tallies of some predictions, and of the slices and variants that come from them.

    A large tally gives way to the next one, which trades a second sort for half the memory.
    """

    def __init__(self) -> None:
        self._by_owner: WeakKeyDictionary[object, dict[Hashable, list[Tally]]] = WeakKeyDictionary()
        self._added_bytes = 0

    def __reduce__(self) -> tuple[type, tuple[()]]:
        # Weak references cannot be pickled, and a copy can sort again.
        return TallyCache, ()

    def get(self, owner: object, name: Hashable, make: Callable[[], list[Tally]]) -> list[Tally]:
        """An owner's tallies of that name, made now unless they are still here."""
        with _LOCK:
            if found := self._by_owner.get(owner, {}).get(name):
                return found
            if self._added_bytes > ROOM:
                self._by_owner.clear()
                self._added_bytes = 0
        made = make()
        with _LOCK:
            self._by_owner.setdefault(owner, {})[name] = made
            self._added_bytes += sum(tally.nbytes for tally in made)
        return made
