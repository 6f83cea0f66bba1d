"""What a learner has seen: the data that turn a prior into a posterior."""

from typing import NamedTuple

import numpy as np

from tsde.numerics.arrays import Bools, Floats, Ints
from tsde.numerics.compiling import inlined


class History(NamedTuple):
    """All that a learner knows at the start of an episode. Costs are on the scale 0 to 1.

    Attributes:
        t: The time t_k, counted from 1: one more than the steps taken so far.
        state: The present state.
        episode: The number k of the episode about to start, counted from 1.
        last_length: The length of the episode before, taken as 1 at the start.
        policy: The policy of the episode before, which is a good `start` for `plan`.
        visits: `visits[s, a]`, how often each pair has been played.
        transitions: `transitions[s, a, s']`, how often each move has been seen.
        available: `available[s, a]`, the actions that may be played.
        costs: `costs[s, a]`, infinite where an action is unavailable. Unless `costs_known`,
            these are the averages seen so far, and 0 for a pair that is untried.
        costs_known: Whether `costs` are the true mean costs.
        move_costs: The costs `c[s, a, s']` if they are known and depend on the next state;
            otherwise empty.
        noise: The standard deviation of normal noise in the costs, or 0 if they stay in [0, 1].
        units: A cost c is `units[0] + units[1] * c` to the user. For rewards, `units[1] < 0`.
        successors: `successors[s, a, :n_successors[s, a]]` lists, in order, the states to which a
            pair has been seen to lead. It spares a large problem a search of `transitions`.
        n_successors: See `successors`.
        least_costs: The least that each pair's step can cost: 0 if costs are unknown, and infinite
            where an action is unavailable.
    """

    t: int
    state: int
    episode: int
    last_length: int
    policy: Ints
    visits: Ints
    transitions: Ints
    available: Bools
    costs: Floats
    costs_known: bool
    move_costs: Floats
    noise: float
    units: tuple[float, float]
    successors: Ints = np.empty((0, 0, 0), np.int64)
    n_successors: Ints = np.empty((0, 0), np.int64)
    least_costs: Floats = np.empty((0, 0))


@inlined
def costs_unknown(history: History) -> bool:
    """Tell whether the costs must be learnt, being known neither by the pair nor by the move."""
    return not history.costs_known and history.move_costs.size == 0


@inlined
def mean_cost(history: History, s: int, a: int) -> float:
    """Return the pair's cost, or its average so far, which noise may have taken out of range."""
    return min(1.0, max(0.0, history.costs[s, a]))
