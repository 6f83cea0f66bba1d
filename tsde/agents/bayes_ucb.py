"""The recommended agent: optimism in the manner of Bayes-UCB, sized by empirical Bayes.

Chapter 19 explains each formula, and proves that its regret is sublinear.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from tsde.agents.margins import optimism_for
from tsde.learning.engine.memory import random_action
from tsde.learning.episodes import Episode
from tsde.numerics.arrays import Bools, Floats, Ints
from tsde.numerics.compiling import compiled, compiled_as
from tsde.planning.optimistic import (
    EmpiricalModel,
    Optimism,
    extended_policy_iteration,
    optimistic_model,
)
from tsde.priors.arguments import Switch, built_in
from tsde.priors.history import History


@built_in
class Hopeful(NamedTuple):
    """Plan for the moves seen, with each row tilted towards cheap states and given a lucky move.

    The tilt follows Bayes-UCB (Kaufmann, Cappé and Garivier, 2012), the imagined move Bayes-UCBVI
    (Tiapkin and others, 2022), and an unknown cost KL-UCB (Garivier and Cappé, 2011). All grow
    while a pair is neglected, so the regret is sublinear in every weakly communicating model.

    Args:
        tilt: Whether to tilt the rows.
        luck: Whether to imagine moves of pairs that have been tried. The guarantee needs them.
    """

    tilt: Switch = True
    luck: Switch = True

    def next_episode(self, history: History, rng: Generator) -> Episode:
        S, A = history.visits.shape
        model = empirical_model(history)
        horizon = float(history.t + S)
        optimism = optimism_for(history, model, horizon, self.tilt, self.luck)
        policy = starting_policy(history, rng)
        first_action = int(A * rng.random())
        value = extended_policy_iteration(model, optimism, horizon, policy, first_action)
        return Episode(
            policy,
            max_steps=1 + history.t // 10,
            stop_before=history.visits + history.visits // 4 + 1,
            model=ModelOnDemand(model, optimism, horizon, value),
        )


def recommended() -> Hopeful:
    """Return the agent to try first on a problem about which little is known.

    It needs no tuning. Chapter 19 measures it against the others, and says where it loses.

    >>> recommended()
    Hopeful(tilt=True, luck=True)
    """
    return Hopeful()


@compiled
def empirical_model(history: History) -> EmpiricalModel:
    """Return the moves that have been seen, with their frequencies."""
    if history.n_successors.shape != history.visits.shape:
        raise ValueError("This agent needs the history's successors: use a Learner's history")
    S, A = history.visits.shape
    n_moves = history.n_successors.sum()
    starts = np.zeros(S * A + 1, np.int64)
    successors = np.empty(n_moves, np.int64)
    frequencies = np.empty(n_moves)
    move_costs = np.zeros(n_moves)
    move = 0
    for s, a in np.ndindex(S, A):
        for i in range(history.n_successors[s, a]):
            j = history.successors[s, a, i]
            successors[move] = j
            frequencies[move] = history.transitions[s, a, j] / history.visits[s, a]
            if history.move_costs.size:
                move_costs[move] = history.move_costs[s, a, j]
            move += 1
        starts[s * A + a + 1] = move
    reachable = _reachable(starts[::A], successors, history.state)
    tried = _cheapest_tried(history)
    known = reachable & tried
    lost = ~reachable & (history.visits.sum(axis=1) > 0)
    hidden = ~reachable & ~tried
    return EmpiricalModel(starts, successors, frequencies, move_costs, known, lost, hidden)


@compiled
def starting_policy(history: History, rng: Generator) -> Ints:
    """Return the last policy, with a random action wherever its own has never been tried."""
    policy = history.policy.copy()
    for s in range(len(policy)):
        if history.visits[s, policy[s]] == 0:
            policy[s] = random_action(history.available, s, rng)
    return policy


@compiled
def _cheapest_tried(history: History) -> Bools:
    """Return the states in which every action that may be the cheapest has been tried."""
    S, A = history.visits.shape
    tried = np.ones(S, np.bool_)
    for s in range(S):
        least = history.least_costs[s].min()
        for a in range(A):
            if history.visits[s, a] == 0 and history.least_costs[s, a] == least:
                tried[s] = False
    return tried


@compiled
def _reachable(starts: Ints, successors: Ints, state: int) -> Bools:
    """Return the states to which the moves lead from `state`, by depth-first search."""
    found = np.zeros(len(starts) - 1, np.bool_)
    found[state] = True
    stack = np.empty(len(found), np.int64)
    stack[0] = state
    depth = 1
    while depth:
        depth -= 1
        s = stack[depth]
        for move in range(starts[s], starts[s + 1]):
            if not found[successors[move]]:
                found[successors[move]] = True
                stack[depth] = successors[move]
                depth += 1
    return found


@compiled
def _no_model(model: EmpiricalModel, optimism: Optimism, horizon: float, value: Floats) -> None:
    """Stand in for `ModelOnDemand` in compiled runs, where nobody looks at the model."""


@compiled_as(_no_model)
class ModelOnDemand(Sequence[Floats]):
    """The dense `(P, costs)` of an episode, which are built only if somebody reads them."""

    def __init__(
        self, model: EmpiricalModel, optimism: Optimism, horizon: float, value: Floats
    ) -> None:
        self._plan = (model, optimism, horizon, value)

    @cached_property
    def _arrays(self) -> tuple[Floats, Floats]:
        return optimistic_model(*self._plan)

    def __getitem__(self, index: Any) -> Any:
        return self._arrays[index]

    def __len__(self) -> int:
        return 2
