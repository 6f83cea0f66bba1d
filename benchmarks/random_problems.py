"""Kinds of problem for a learner. Each function draws one of its kind, with 3 to 12 states."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from tsde import MDP, envs
from tsde.envs import traps
from tsde.numerics.arrays import Floats


def sizes(rng: Generator) -> tuple[int, int]:
    return int(rng.integers(3, 13)), int(rng.integers(2, 5))


def rare(rng: Generator, size: int | None = None) -> Floats:
    """Return chances from 0.001 to 0.1, evenly spread on a logarithmic scale."""
    return np.asarray(10 ** rng.uniform(-3, -1, size))


def deterministic(rng: Generator) -> MDP:
    return traps.sparse_mdp(*sizes(rng), successors=1, seed=rng)


def sparse(rng: Generator) -> MDP:
    return traps.sparse_mdp(*sizes(rng), successors=3, seed=rng)


def dense(rng: Generator) -> MDP:
    return envs.random_mdp(*sizes(rng), concentration=1, seed=rng)


def unreachable(rng: Generator) -> MDP:
    return traps.sparse_mdp(*sizes(rng), successors=3, unreachable=1, seed=rng)


def river(rng: Generator) -> MDP:
    return envs.river_swim(sizes(rng)[0], str(rng.choice(["strehl-littman", "osband"])))


def detour(rng: Generator) -> MDP:
    return traps.detour(sizes(rng)[0], comfort=rng.uniform(0.02, 0.5))


def arms(rng: Generator) -> MDP:
    """The richer a room, the harder it is to enter."""
    rooms = sizes(rng)[0] // 2 + 1
    chances = [1, *np.sort(rare(rng, rooms - 1))[::-1]]
    return traps.six_arms(chances, prizes=np.sort(rng.random(rooms)).tolist())


def needle(rng: Generator) -> MDP:
    """One pair has a small chance of leading to a free state."""
    return traps.needle(*sizes(rng), chance=float(rare(rng)), seed=int(rng.integers(2**32)))


def no_needle(rng: Generator) -> MDP:
    """The free state is there, but nothing leads to it."""
    mdp = traps.needle(*sizes(rng), chance=0, seed=int(rng.integers(2**32)))
    P = mdp.P.copy()
    P[-1, 0] = P[-1, 1]
    return mdp.replace(P=P)


def two_regions(rng: Generator) -> MDP:
    """Two ordinary regions, and one rare move each way between them."""
    S, A = sizes(rng)
    regions = [np.arange(S // 2), np.arange(S // 2, S)]
    P = np.zeros((S, A, S))
    for here, there in (regions, regions[::-1]):
        P[np.ix_(here, range(A), here)] = rng.dirichlet(np.ones(len(here)), (len(here), A))
        door, chance = P[rng.choice(here), rng.integers(A)], rare(rng)
        door *= 1 - chance
        door[rng.choice(there)] = chance
    return MDP(P, costs=rng.random((S, A)))


KINDS: list[Callable[[Generator], MDP]] = [
    deterministic,
    sparse,
    dense,
    unreachable,
    river,
    detour,
    arms,
    two_regions,
    needle,
    no_needle,
]


def drawn(kind: Callable[[Generator], MDP], seed: int, noise: str | float | None) -> MDP:
    """Return a problem with costs from 0 to 1, which are unknown if there is noise.

    It starts in its first state, and its actions are shuffled in each state.
    """
    rng = np.random.default_rng([KINDS.index(kind), seed])
    mdp = kind(rng)
    costs = mdp.costs
    if costs.min() < 0 or costs.max() > 1:
        costs = (costs - costs.min()) / np.ptp(costs)
    states = np.arange(mdp.n_states)[:, None]
    actions = rng.random(costs.shape).argsort(axis=1)
    return MDP(mdp.P[states, actions], costs=costs[states, actions], noise=noise, start=0)
