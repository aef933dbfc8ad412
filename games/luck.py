"""Addressed randomness: a draw depends on the seed and on what it is for, never on execution order."""

import hashlib
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

T = TypeVar("T")

MASK = 2**64 - 1
GOLDEN = 0x9E3779B97F4A7C15
MIXERS = (0xBF58476D1CE4E5B9, 0x94D049BB133111EB)


def address(*parts: object) -> int:
    """A 64-bit key for a purpose. The hash is one-way, so a key tells nothing of the seed behind it."""
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=8).digest(), "little")


def splitmix(key: int, index: int) -> int:
    """The output at `index` of SplitMix64 (Steele, Lea and Flood, 2014) started at `key`."""
    z = (key + (index + 1) * GOLDEN) & MASK
    z = ((z ^ (z >> 30)) * MIXERS[0]) & MASK
    z = ((z ^ (z >> 27)) * MIXERS[1]) & MASK
    return z ^ (z >> 31)


class Luck:
    """The random numbers of one decision or one chance event."""

    __slots__ = ("_drawn", "_key", "_wasted")

    def __init__(self, key: int, index: int = 0) -> None:
        self._key = splitmix(key, index)
        self._drawn = self._wasted = 0

    @property
    def used(self) -> bool:
        """Whether anything has been drawn that could have come out otherwise."""
        return self._drawn > self._wasted

    def bits(self) -> int:
        """A whole number below 2**64."""
        self._drawn += 1
        return splitmix(self._key, self._drawn - 1)

    def random(self) -> float:
        """A number in [0, 1)."""
        return (self.bits() >> 11) * 2.0**-53

    def choice(self, options: Sequence[T], probabilities: Sequence[float] | None = None) -> T:
        """One of the options, uniformly unless `probabilities` are given."""
        if probabilities is None:
            probabilities = [1 / len(options)] * len(options)
        draw, total = self.random(), 0.0
        for option, probability in zip(options, probabilities, strict=True):
            total += probability
            if draw < total:
                self._wasted += probability == 1
                return option
        return options[int(np.argmax(probabilities))]  # Rounding left the sum just short of 1.

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return sorted(items, key=lambda _: self.bits())

    def numpy(self) -> np.random.Generator:
        """A NumPy generator, for every other distribution."""
        return np.random.default_rng(self.bits())


class Deal:
    """All the luck that the matches of one deal share. Players never get this."""

    def __init__(self, seed: int, number: int = 0) -> None:
        self._address = (seed, number)
        self._keys: dict[tuple[object, ...], int] = {}

    def key(self, *purpose: object) -> int:
        if purpose not in self._keys:
            self._keys[purpose] = address(*self._address, *purpose)
        return self._keys[purpose]

    def chance(self, purpose: str, index: int) -> Luck:
        return Luck(self.key("chance", purpose), index)

    def decision(self, seat: int, step: int, match: str = "") -> Luck:
        """A seat's luck at one step. Naming the match makes it differ between the matches of the deal."""
        return Luck(self.key("seat", seat, match), step)
