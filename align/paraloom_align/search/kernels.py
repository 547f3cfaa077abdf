"""What all compiled kernels share: compiling them, running them on every core, and packing pairs into numbers."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from paraloom_core.concurrency import core_count, in_threads

F = TypeVar("F", bound=Callable[..., Any])
R = TypeVar("R")
N = TypeVar("N", bound=np.generic)

Bytes = NDArray[np.uint8]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Flags = NDArray[np.bool_]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]

STOP, DONE = range(2)  # places in a kernel's signal
_SIGNAL_SIZE = 16  # wide enough that threads share no cache line

_LOW = (1 << 32) - 1  # the lower half of a packed number
_SCALE = 1 << 30  # turns a similarity into a whole number for the upper half
_HASH_MULTIPLIER = 0x2545F4914F6CDD1D  # of xorshift*


def kernel(function: F) -> F:
    """Compile a function on first use, and cache it on disk. It runs without the interpreter's lock.

    The cache does not notice a change to a kernel called from another file: delete __pycache__ after one.
    """
    try:
        return cast(F, numba.njit(cache=True, nogil=True)(function))
    except RuntimeError:  # neither the install nor the user's cache folder can be written, so each run compiles
        return cast(F, numba.njit(nogil=True)(function))


def inlined(function: F) -> F:
    """Let kernels call a function that stays plain Python for other callers."""
    return cast(F, register_jitable(function))


def on_each_core(work: Callable[[int, int, Longs], R], tell: Callable[[int], None] = lambda done: None) -> list[R]:
    """Call `work(part, parts, signal)` side by side.

    A kernel counts its work in `signal[DONE]`, of which `tell` hears, and ends when Ctrl-C sets `signal[STOP]`.
    """
    parts = core_count()
    signals = np.zeros((parts, _SIGNAL_SIZE), np.int64)
    jobs = [partial(work, part, parts, signals[part]) for part in range(parts)]
    stop = partial(signals[:, STOP].fill, 1)
    return in_threads(jobs, lambda _: tell(int(signals[:, DONE].sum())), threads=parts, stop=stop)


def in_batches(
    work: Callable[[Longs], NDArray[N]], items: Longs, most: int, tell: Callable[[int], None] = lambda done: None
) -> NDArray[N]:
    """Call `work` side by side on batches of the items, and join its results. `tell` hears how many items are done."""
    if len(items) <= most:
        return work(items)
    jobs = [partial(work, items[start : start + most]) for start in range(0, len(items), most)]
    return np.concatenate(in_threads(jobs, lambda done: tell(done * most)))


@inlined
def mix(hashed: int, value: int) -> int:
    """Add a value to a running hash."""
    return (hashed ^ (hashed >> 29) ^ value) * _HASH_MULTIPLIER


@inlined
def partner_in(entries: Longs) -> Longs:
    """The partners in entries that `offer` has made."""
    return _LOW - (entries & _LOW)


def packed(pairs: Longs) -> Longs:
    """One number for each pair, the same whichever sentence is first."""
    numbers: Longs = np.minimum(pairs[:, 0], pairs[:, 1]) << 32 | np.maximum(pairs[:, 0], pairs[:, 1])
    return numbers


def unpacked(numbers: Longs) -> Longs:
    """The pairs of packed numbers, a row for each, with the lower index first."""
    return np.column_stack([numbers >> 32, numbers & _LOW])


@kernel
def offer(best: Longs, sentence: int, partner: int, similarity: float) -> float:
    """Put a partner among the sentence's best if it is good enough, and give the least similarity that is kept.

    A row of `best` has entries in rising order, and 0 for an empty place. Of two equal partners the earlier wins.
    """
    entry = np.int64(similarity * _SCALE) << 32 | (_LOW - partner)
    slot = 0
    if entry > best[sentence, 0]:
        while slot + 1 < best.shape[1] and best[sentence, slot + 1] < entry:
            best[sentence, slot] = best[sentence, slot + 1]
            slot += 1
        best[sentence, slot] = entry
    return float((best[sentence, 0] >> 32) / _SCALE)
