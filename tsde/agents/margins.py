"""How much the recommended agent hopes for from each pair. Chapter 19 explains each formula."""

import math

import numpy as np

from tsde.agents.search_horizon import return_horizon, search_horizon, search_patience
from tsde.numerics.arrays import Bools, Ints
from tsde.numerics.compiling import compiled, inlined
from tsde.planning.optimistic import TINY, EmpiricalModel, Optimism
from tsde.priors.history import History, costs_unknown, mean_cost

ROUTE = 4  # how many other pairs are taken to lie before a pair on its route, and how many after
COST_LEVEL = 2 / 3  # of Lai's ln(t / n), which suits a bandit's arm


@compiled
def optimism_for(
    history: History, model: EmpiricalModel, horizon: float, tilt: bool, luck: bool
) -> Optimism:
    """Return what each pair may hope for, which grows with how far it has been neglected."""
    S, A = history.visits.shape
    optimism = _untried(history, model.known)
    state_visits = history.visits.sum(axis=1)
    fair_share = history.t / history.available.sum()
    new_moves, mixed_costs = novelty_rates(history)
    searching, returning = not model.known.all(), model.lost.any()
    patience = search_patience(history, model, optimism.eden_cost)
    for s, a in np.ndindex(S, A):
        n = int(history.visits[s, a])
        search = search_horizon(history.t, horizon, float(patience[s]), n) if searching else 0.0
        if n == 0:
            optimism.escapes[s, a] = min(0.5, search / horizon)
            continue
        neglect = fair_share / n
        share = share_of_doubt(model, state_visits, s, s * A + a, n)
        lucky_moves = (1 + share * math.log1p(new_moves * neglect)) / 2
        if costs_unknown(history):
            level = COST_LEVEL * share * math.log1p(history.t / n)
            cost = mean_cost(history, s, a)
            if cost == 1 and not history.noise:  # as in a maze, where few pairs ever pay
                level *= mixed_costs
            optimism.costs[s, a] = cost
            optimism.margins[s, a] = cost_margin(cost, level / n, history.noise)
        optimism.tilts[s, a] = math.sqrt(math.log1p(neglect) / (n + 1)) if tilt else 0.0
        optimism.jumps[s, a] = -math.expm1(-lucky_moves / n) if luck else 0.0
        optimism.escapes[s, a] = min(0.5, search / horizon) if luck else 0.0
        if luck and returning:
            optimism.returns[s, a] = return_horizon(history.t, horizon, n) / horizon
    return optimism


@inlined
def share_of_doubt(model: EmpiricalModel, state_visits: Ints, s: int, pair: int, n: int) -> float:
    """Estimate the pair's share of the variance of a route that runs through it.

    A variance is about 1 over a count. The pairs before this one are taken to have its state's
    count, and those after it the next state's. A move that stays in place needs no route.
    """
    others = 0.0
    for move in range(model.starts[pair], model.starts[pair + 1]):
        j = model.successors[move]
        if j != s:
            chance = model.frequencies[move]
            others += chance / state_visits[s] + chance**2 / max(1, state_visits[j])
    return 1 / (1 + ROUTE * n * others)


@inlined
def cost_margin(mean: float, divergence: float, noise: float) -> float:
    """Return how far below `mean` lies the mean at this Kullback-Leibler divergence from it.

    The costs are normal with standard deviation `noise` or, if that is 0, Bernoulli.
    """
    if noise:
        return noise * math.sqrt(2 * divergence)
    if mean < TINY or mean == 1:
        return -mean * math.expm1(-divergence)
    fall = math.sqrt(2 * divergence * (1 - mean) / mean) + divergence / mean  # ln(mean / low)
    for _ in range(3):  # Newton's method
        margin = -mean * math.expm1(-fall)
        excess = mean * fall - (1 - mean) * math.log1p(margin / (1 - mean)) - divergence
        fall -= excess * (1 - mean + margin) / margin
    return -mean * math.expm1(-fall)


@compiled
def novelty_rates(history: History) -> tuple[float, float]:
    """Estimate how readily a pair shows a new successor, and the share of pairs whose costs vary.

    Under a Dirichlet process of concentration θ, n tries show about 1 + θ ln n different outcomes.
    Pool all the pairs, with one imagined novelty, and solve for θ.
    """
    S, A = history.visits.shape
    moves = exposure = 1.0
    mixed = repeated = 3.0  # Three imagined pairs steady the first estimates.
    for s, a in np.ndindex(S, A):
        if history.visits[s, a] > 1:
            exposure += math.log(history.visits[s, a])
            moves += int(history.n_successors[s, a]) - 1
            repeated += 1
            if 0 < history.costs[s, a] < 1:
                mixed += 1
    return moves / exposure, mixed / repeated


@compiled
def _untried(history: History, known: Bools) -> Optimism:
    """Return the optimism due to untried pairs: the least cost, and a move to the best state."""
    S, A = history.visits.shape
    costs = history.least_costs.copy()
    jump_costs = np.zeros((S, A))
    eden = 0
    eden_cost = np.inf
    for s, a in np.ndindex(S, A):
        if not known[s] and costs[s, a] < eden_cost:
            eden = s
            eden_cost = float(costs[s, a])
        if history.move_costs.size and history.available[s, a]:  # Each move bears the whole cost.
            jump_costs[s, a] = costs[s, a]
            costs[s, a] = 0.0
    eden_cost = min(1.0, eden_cost)
    margins, tilts = np.zeros((S, A)), np.zeros((S, A))
    jumps, escapes, returns = np.ones((S, A)), np.zeros((S, A)), np.zeros((S, A))
    return Optimism(costs, margins, tilts, jumps, jump_costs, escapes, returns, eden, eden_cost)
