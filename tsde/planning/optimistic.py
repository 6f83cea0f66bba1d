"""Policy iteration on the moves that have been seen, with each row improved a little."""

from typing import NamedTuple

import numpy as np

from tsde.numerics.arrays import Bools, Floats, Ints
from tsde.numerics.compiling import compiled, inlined
from tsde.numerics.evaluation import CostedChain, discounted_costs

TINY = 1e-290  # nearly the least positive number that is safe to divide by


class EmpiricalModel(NamedTuple):
    """The moves seen. Those of pair (s, a) run from `starts[s * A + a]` to the next start.

    Attributes:
        starts: Where each pair's moves begin.
        successors: Each move's next state.
        frequencies: Each move's share of its pair's tries.
        move_costs: Each move's cost if costs depend on the move, and otherwise 0.
        known: The states to which these moves lead from the present one, itself included, and in
            which the actions that may be cheapest have been tried.
        lost: The states that have been visited, but to which these moves do not lead back.
        hidden: The states to which they do not lead, and in which such an action is untried.
    """

    starts: Ints
    successors: Ints
    frequencies: Floats
    move_costs: Floats
    known: Bools
    lost: Bools
    hidden: Bools


class Optimism(NamedTuple):
    """What each pair (s, a) may hope for. No cost is negative.

    The *Garden of Eden* is an imagined state that is never left, and stands for those not known.

    Attributes:
        costs: The part of the cost that is the same for every move; infinite if unavailable.
        margins: How far that cost may be lowered, if it is unknown.
        tilts: By how many standard deviations the outcome of a step is lowered.
        jumps: The chance of an imagined move to the best known state.
        jump_costs: The `move_costs` of an imagined move.
        escapes: The chance of an imagined move to the Garden of Eden, in place of any other.
        returns: Likewise, the chance of one to the best lost state.
        eden: The cheapest state that is not known.
        eden_cost: Its least cost, which is what a step costs in the Garden of Eden.
    """

    costs: Floats
    margins: Floats
    tilts: Floats
    jumps: Floats
    jump_costs: Floats
    escapes: Floats
    returns: Floats
    eden: int
    eden_cost: float


class Outlook(NamedTuple):
    """The values of the next states, with Eden's last, and the best known and lost ones, or -1."""

    value: Floats
    discount: float
    best_known: int
    best_lost: int


@compiled
def extended_policy_iteration(
    model: EmpiricalModel, optimism: Optimism, horizon: float, policy: Ints, first_action: int
) -> Floats:
    """Improve `policy` in place at discount 1 - 1 / horizon, and return its optimistic values.

    At the end, no action's optimistic row improves on a state's value v by more than
    v / horizon². Ties go to `first_action`, and then to the actions after it. One more value
    follows the states': that of the Garden of Eden.
    """
    S, A = optimism.costs.shape
    chain = _blank_chain(model, S + 2)  # Row S is Eden's, and the last is for trying actions out.
    chain.costs[S] = optimism.eden_cost
    chain.sizes[S] = 0  # It has no move to another state.
    value = np.full(S + 1, np.inf)
    value[S] = optimism.eden_cost
    for s, a in np.ndindex(S, A):  # a first guess at which states are good
        value[s] = min(value[s], optimism.costs[s, a])
    outlook = _outlook(value, horizon, model)
    for s in range(S):
        _write_row(chain, s, model, optimism, outlook, s, policy[s])
    before = np.inf
    while True:
        value = discounted_costs(chain, horizon, _worst_first(value))
        if value.sum() >= before:  # Only rounding made the last change seem better.
            return value
        before = value.sum()
        outlook = _outlook(value, horizon, model)
        order = _worst_first(value)
        if not _improve(chain, model, optimism, outlook, order, horizon, policy, first_action):
            return value


@compiled
def optimistic_model(
    model: EmpiricalModel, optimism: Optimism, horizon: float, value: Floats
) -> tuple[Floats, Floats]:
    """Return every pair's optimistic row and cost for these values, as `P[s, a, s']`, `c[s, a]`.

    A move to the Garden of Eden is shown as one to the state that it stands for.
    """
    S, A = optimism.costs.shape
    P = np.zeros((S, A, S))
    costs = np.full((S, A), np.inf)
    chain = _blank_chain(model, 1)
    outlook = _outlook(value, horizon, model)
    for s, a in np.ndindex(S, A):
        if optimism.costs[s, a] < np.inf:
            _write_row(chain, 0, model, optimism, outlook, s, a)
            costs[s, a] = chain.costs[0]
            for entry in range(chain.sizes[0]):
                j = chain.columns[0, entry]
                P[s, a, j if j < S else optimism.eden] += chain.chances[0, entry]
    return P, costs


@compiled(_nrt=False)
def _improve(
    chain: CostedChain,
    model: EmpiricalModel,
    optimism: Optimism,
    outlook: Outlook,
    order: Ints,
    horizon: float,
    policy: Ints,
    first_action: int,
) -> bool:
    """Give each state its best action and row, and tell whether any has changed.

    The best states go first, and each passes its new value on at once, which saves rounds.
    """
    S, A = optimism.costs.shape
    value = outlook.value
    changed = False
    for s in order[::-1]:
        if s == S:
            continue
        best = value[s] - (value[s] + TINY) / horizon**2
        chosen = -1
        for turn in range(first_action, first_action + A):
            a = turn if turn < A else turn - A
            if optimism.costs[s, a] < np.inf:
                q = _write_row(chain, S + 1, model, optimism, outlook, s, a)
                if q < best:
                    best = q
                    chosen = a
        if chosen >= 0:
            policy[s] = chosen
            value[s] = _write_row(chain, s, model, optimism, outlook, s, chosen)
            changed = True
    return changed


@compiled(_nrt=False, forceinline=True)
def _write_row(
    chain: CostedChain,
    row: int,
    model: EmpiricalModel,
    optimism: Optimism,
    outlook: Outlook,
    s: int,
    a: int,
) -> float:
    """Write the pair's optimistic row and cost into the chain, and return its action value.

    A move's outcome is its own cost plus the discounted next value. Its frequency is multiplied by
    exp(-tilt * (outcome - mean) / standard deviation). The margins of the row and of an unknown
    cost are independent, so they are scaled down to add up like standard deviations.
    """
    pair = s * optimism.costs.shape[1] + a
    first = model.starts[pair]
    seen = model.starts[pair + 1] - first
    mean = 0.0
    for i in range(seen):
        mean += model.frequencies[first + i] * _outcome(model, outlook, first, i)
    variance = 0.0
    for i in range(seen):
        variance += model.frequencies[first + i] * (_outcome(model, outlook, first, i) - mean) ** 2
    tilt, jump = optimism.tilts[s, a], optimism.jumps[s, a]
    margin = np.sqrt(((1 - jump) * tilt) ** 2 * variance + optimism.margins[s, a] ** 2)
    slope = 0.0
    cost = optimism.costs[s, a]
    if margin > 0:
        slope = (1 - jump) * tilt**2 / margin
        cost = max(0.0, cost - optimism.margins[s, a] ** 2 / margin)

    escape, back = optimism.escapes[s, a], optimism.returns[s, a]
    usual = 1 - escape - back
    total = 0.0
    for i in range(seen):
        factor = np.exp(-slope * (_outcome(model, outlook, first, i) - mean))
        chain.columns[row, i] = model.successors[first + i]
        chain.chances[row, i] = model.frequencies[first + i] * factor
        total += chain.chances[row, i]
    for i in range(seen):
        chain.chances[row, i] *= usual * (1 - jump) / total
        cost += chain.chances[row, i] * model.move_costs[first + i]

    target = _target(model, outlook, s, first, seen)
    chain.columns[row, seen] = target
    chain.chances[row, seen] = usual * jump
    chain.columns[row, seen + 1] = _better(outlook, target, len(outlook.value) - 1)
    chain.chances[row, seen + 1] = escape
    chain.columns[row, seen + 2] = _better(outlook, target, outlook.best_lost)
    chain.chances[row, seen + 2] = back
    chain.sizes[row] = seen + 3
    chain.costs[row] = cost + (1 - usual * (1 - jump)) * optimism.jump_costs[s, a]

    expected = 0.0
    for i in range(seen + 3):
        expected += chain.chances[row, i] * outlook.value[chain.columns[row, i]]
    return chain.costs[row] + outlook.discount * expected


@inlined
def _outcome(model: EmpiricalModel, outlook: Outlook, first: int, i: int) -> float:
    """Return the outcome of a pair's move i less that of its first, so that ties are exact."""
    rise = outlook.value[model.successors[first + i]] - outlook.value[model.successors[first]]
    return model.move_costs[first + i] - model.move_costs[first] + outlook.discount * rise


@inlined
def _target(model: EmpiricalModel, outlook: Outlook, s: int, first: int, seen: int) -> int:
    """Return the best of the known states and, if the pair is tried, its state and successors.

    An untried pair of a known state may hope for a lost one. Elsewhere it may not even stay put,
    or any state that is hard to enter would be a Garden of Eden, to be sought at any price.
    """
    target = outlook.best_known if outlook.best_known >= 0 else s
    if seen:
        target = _better(outlook, target, s)
    elif model.known[s]:
        target = _better(outlook, target, outlook.best_lost)
    for i in range(seen):
        target = _better(outlook, target, model.successors[first + i])
    return target


@inlined
def _better(outlook: Outlook, one: int, other: int) -> int:
    return other if other >= 0 and outlook.value[other] < outlook.value[one] else one


@compiled
def _outlook(value: Floats, horizon: float, model: EmpiricalModel) -> Outlook:
    return Outlook(value, 1 - 1 / horizon, _best(value, model.known), _best(value, model.lost))


@inlined
def _best(value: Floats, among: Bools) -> int:
    best = -1
    for s in range(len(among)):
        if among[s] and (best < 0 or value[s] < value[best]):
            best = s
    return best


@compiled
def _worst_first(value: Floats) -> Ints:
    """Return an order of elimination that adds few moves, since most lead to better states."""
    return np.argsort(value, kind="mergesort")[::-1]


@compiled
def _blank_chain(model: EmpiricalModel, n_rows: int) -> CostedChain:
    most = 0
    for pair in range(len(model.starts) - 1):
        most = max(most, model.starts[pair + 1] - model.starts[pair])
    shape = (n_rows, most + 3)
    sizes = np.empty(n_rows, np.int64)
    return CostedChain(np.empty(n_rows), sizes, np.empty(shape, np.int64), np.empty(shape))
