"""How long the recommended agent searches for states that it does not know, or has lost."""

import math

import numpy as np

from tsde.numerics.arrays import Floats
from tsde.numerics.compiling import compiled, inlined
from tsde.planning.optimistic import TINY, EmpiricalModel
from tsde.priors.history import History, costs_unknown, mean_cost

BUDGET = 350  # By time t, a patient search in vain may cost about BUDGET * t^(1/4).


@inlined
def search_horizon(t: int, horizon: float, patience: float, n: int) -> float:
    """Return how many steps' saving a pair may hope for from the states that are not known.

    They may be out of reach for good, so this grows far more slowly than the time t. The quick
    part pays for a few tries of each pair, and the patient part for a search for a rare move.
    Both are capped before they are divided, so that the least tried pairs always come first.
    """
    quick = min(horizon / 2, 2 * math.sqrt(t))
    patient = min(horizon / 2, patience * math.sqrt(math.sqrt(t)))
    return quick / (n + 1.0) ** 5 + patient / (n + 1.0)


@inlined
def return_horizon(t: int, horizon: float, n: int) -> float:
    """Return how many steps' saving a tried pair may hope for from the states that are lost."""
    return min(horizon / 2, 8 * math.sqrt(t)) / (n + 1.0)


@compiled
def search_patience(history: History, model: EmpiricalModel, eden_cost: float) -> Floats:
    """Share the budget among the pairs, with more for those of a state that has had rare doors.

    Each step of a search horizon is worth the stake: how much less a step costs in Eden than here.
    """
    if not model.hidden.any() or history.visits[~model.lost].sum() == 0:
        return np.zeros(len(model.hidden))
    costs, tries = _costs_in_reach(history, model, eden_cost)
    stake = (costs * tries).sum() / tries.sum()
    budget = BUDGET * _chance_of_prize(history, model, costs, stake) / (stake + 0.05)
    doors = _doors(model)
    usual = doors[history.visits.sum(axis=1) > 0].mean()
    return doors / usual**0.75 * (budget / history.available.sum())


@compiled
def _costs_in_reach(
    history: History, model: EmpiricalModel, eden_cost: float
) -> tuple[Floats, Floats]:
    """Return the costs and counts of the pairs tried in reach. Eden costs 0, and the dearest 1."""
    S, A = history.visits.shape
    costs, tries = np.empty(S * A), np.empty(S * A)
    m = 0
    for s, a in np.ndindex(S, A):
        if history.visits[s, a] > 0 and not model.lost[s]:
            costs[m] = max(0.0, mean_cost(history, s, a) - eden_cost)
            tries[m] = history.visits[s, a]
            m += 1
    return costs[:m] / (costs[:m].max() + TINY), tries[:m]


@compiled
def _chance_of_prize(history: History, model: EmpiricalModel, costs: Floats, stake: float) -> float:
    """Return the chance, by Bayes' rule, that the hidden states hold a prize worth a long search.

    Each state that is found halves the prior odds. But if costs fell at random, then some of those
    tried would be nearly as low as Eden's, so a wide gap is evidence of a prize.
    """
    found = len(model.hidden) - model.hidden.sum()
    odds = 0.5 ** float(found)
    gap = costs.min()
    if costs_unknown(history):  # Eden's cost is only a hope, and a low cost is hard to beat.
        odds *= stake / 2
        gap /= 2
    odds += TINY
    return float(odds / (odds + (1 - gap) ** len(costs)))


@compiled
def _doors(model: EmpiricalModel) -> Floats:
    """Return for each state 1, plus the tries that fail before it opens the states behind it.

    A state lies behind the one that has the likeliest move into it.
    """
    S = len(model.known)
    A = (len(model.starts) - 1) // S
    ease = np.zeros(S)
    door = np.zeros(S, np.int64)
    for s in range(S):
        for move in range(model.starts[s * A], model.starts[(s + 1) * A]):
            j = model.successors[move]
            if j != s and model.frequencies[move] > ease[j]:
                ease[j] = model.frequencies[move]
                door[j] = s
    failures = np.ones(S)
    for j in range(S):
        if ease[j] > 0:
            failures[door[j]] += 1 / ease[j] - 1
    return failures
