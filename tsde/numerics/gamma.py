"""Quick draws from the gamma distribution, and from the Dirichlet, which is made of them."""

import math

import numpy as np
from numpy.random import Generator

from tsde.numerics.arrays import Floats
from tsde.numerics.compiling import compiled, inlined
from tsde.numerics.elementary import FUSE, exp, log

REJECTED = -1.0
BITS_OF_ONE = np.float64(1).view(np.uint64)


@compiled(_nrt=False, forceinline=True)
def draw_dirichlet(row: Floats, alpha: Floats, rng: Generator) -> None:
    """Fill `row` with a draw from Dirichlet(alpha): gamma variables, over their sum."""
    total = 0.0
    for j in range(len(row)):
        row[j] = x = gamma(alpha[j], rng)
        total += x
    if total < 1e-200:
        total = _draw_again(row, alpha, rng)
    share = 1 / total
    for j in range(len(row)):
        row[j] *= share


@compiled(_nrt=False)
def _draw_again(row: Floats, alpha: Floats, rng: Generator) -> float:
    """Replace gamma variables that underflowed, and return their sum.

    The sum is independent of the shares, so starting again is fair. Imagine one move, drawn from
    the prior, and sample its posterior: that is the same law.
    """
    left = rng.random() * alpha.sum()
    for j in range(len(row)):
        imagined = 0 <= left < alpha[j]
        row[j] = gamma(alpha[j] + imagined, rng)
        left -= alpha[j]
    return row.sum()


@inlined
def gamma(shape: float, rng: Generator) -> float:
    """Draw from Gamma(shape). Below 1, rejection (Ahrens and Dieter, 1974) is twice as quick."""
    if shape >= 1:
        return rng.standard_gamma(shape)
    while shape > 0:
        u = rng.random() * (1 + shape / math.e)
        if u < 1:  # propose from x^(shape - 1) on (0, 1); u is uniform, and decides
            y = rng.standard_exponential() / shape
            # With x = exp(-y), a bound shows that u < 1 - x in most cases, before x is known.
            if (1 - u) * (1 + y * (1 + y * (0.5 + y * (1 / 6)))) > 1:
                return math.exp(-y)
            x = math.exp(-y)
            if u < 1 - x or u < math.exp(-x):
                return x
        else:  # propose from exp(-x) on (1, ∞)
            x = 1 + rng.standard_exponential()
            if rng.random() < x ** (shape - 1):
                return x
    return 0.0


@compiled(_nrt=False)
def fill_gamma(row: Floats, shape: float, room: Floats, rng: Generator) -> None:
    """Fill a long row with draws from Gamma(shape), working in `room`, which is as long.

    This is rejection, in passes that the processor can do for several entries at once.
    """
    if shape == 1:  # The exponential distribution needs no rejection.
        _fill_uniform(row, rng)
        for j in range(len(row)):
            row[j] = -log(row[j])
        return
    if shape > 1e6:  # The test of a proposal would lose too many digits.
        for j in range(len(row)):
            row[j] = rng.standard_gamma(shape)
        return
    while len(row):
        _fill_uniform(row, rng)
        _fill_uniform(room[: len(row)], rng)
        if shape < 1:
            _propose_below_one(row, shape, room)
        else:
            _propose_above_one(row, shape, room)
        kept = np.uint64(0)
        for j in range(len(row)):
            x = row[j]
            row[kept] = x
            kept += np.uint64(x != REJECTED)
        row = row[kept:]


@compiled(_nrt=False, fastmath=FUSE)
def _propose_below_one(row: Floats, shape: float, chances: Floats) -> None:
    """Turn uniform draws into proposals, and judge each by its chance, as `gamma` does."""
    top = 1 + shape / math.e
    power = 1 / shape
    tail = math.e / shape
    for j in range(len(row)):
        u = row[j] * top
        y = log(u if u <= 1 else (u - 1) * tail)
        row[j] = y * power if u <= 1 else 1 - y
    for j in range(len(row)):
        y = row[j]
        small = exp(min(y, 0.0))
        x = small if y <= 0 else y
        limit = -x if y <= 0 else (shape - 1) * log(max(y, 1.0))
        row[j] = x if log(chances[j]) < limit else REJECTED


@compiled(_nrt=False, fastmath=FUSE)
def _propose_above_one(row: Floats, shape: float, chances: Floats) -> None:
    """Do the same with log-logistic proposals (Cheng, 1977)."""
    root = math.sqrt(2 * shape - 1)
    for j in range(len(row)):
        u = row[j]
        chances[j] = log(4 * u * u * chances[j])
        row[j] = log(u / (1 - u)) / root
    for j in range(len(row)):
        x = shape * exp(row[j])
        row[j] = x if chances[j] <= shape - x + (shape + root) * row[j] else REJECTED


@compiled(_nrt=False)
def _fill_uniform(out: Floats, rng: Generator) -> None:
    """Stretch one draw into many on (0, 1), by SplitMix64 (Steele, Lea and Flood, 2014)."""
    state = np.uint64(rng.random() * 2.0**64)
    for j in range(len(out)):
        state += np.uint64(0x9E3779B97F4A7C15)
        z = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        z ^= z >> np.uint64(31)
        one_to_two = np.uint64(z >> np.uint64(12) | BITS_OF_ONE).view(np.float64)
        out[j] = one_to_two - (1 - 2.0**-53)
