"""Agents that plan for the best model in a confidence set. They differ in the set."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from tsde.learning.episodes import Episode
from tsde.numerics.arrays import Floats
from tsde.numerics.compiling import compiled, inlined
from tsde.planning.extended import BERNSTEIN, KL, L1, extended_value_iteration
from tsde.planning.planner import cost_scale
from tsde.priors.arguments import OpenFraction, Positive, built_in
from tsde.priors.history import History, costs_unknown


@built_in
class UCRL2(NamedTuple):
    """Each row lies within an L1 distance of its estimate (Jaksch, Ortner and Auer, 2010).

    Args:
        delta: The chance that some confidence set ever misses the truth.
        width: Multiplies the published radius. Below 1, the guarantee is lost.
    """

    delta: OpenFraction = 0.05
    width: Positive = 1.0

    def next_episode(self, history: History, rng: Generator) -> Episode:
        S, A = history.visits.shape
        n = np.maximum(1, history.visits)
        radius = self.width * np.sqrt(14 * S * np.log(2 * A * history.t / self.delta) / n)
        bonus = self.width * np.sqrt(3.5 * np.log(2 * S * A * history.t / self.delta) / n)
        return optimistic_episode(history, L1, radius, bonus)


@built_in
class KLUCRL(NamedTuple):
    """Each row lies within a KL divergence of its estimate (Filippi, Cappé and Garivier, 2010).

    The constants are those of the paper's theorem, with the time in place of the horizon.
    `delta` is as for `UCRL2`. A divergence is like a squared distance, so the published radius
    is multiplied by the square of `width`.
    """

    delta: OpenFraction = 0.05
    width: Positive = 1.0

    def next_episode(self, history: History, rng: Generator) -> Episode:
        S, A = history.visits.shape
        n, log_t = np.maximum(1, history.visits), np.log(max(3, history.t))
        B = np.log(2 * np.e * S**2 * A * log_t / self.delta)
        C = S * (B + np.log(B + 1 / log_t) * (1 + 1 / (B + 1 / log_t)))
        bonus = self.width * np.sqrt(np.log(4 * S * A * log_t / self.delta) / 1.99 / n)
        return optimistic_episode(history, KL, self.width**2 * C / n, bonus)


@built_in
class UCRL2B(NamedTuple):
    """Each entry has an empirical Bernstein interval (Fruit, Pirotta and Lazaric, 2020).

    Unknown costs get the interval of the largest variance that their average allows. `delta` is
    as for `UCRL2`, and the square of `width` multiplies the interval's logarithmic term.
    """

    delta: OpenFraction = 0.05
    width: Positive = 1.0

    def next_episode(self, history: History, rng: Generator) -> Episode:
        S, A = history.visits.shape
        n = np.maximum(1, history.visits)
        radius = self.width**2 * np.log(6 * S * A * n / self.delta) / n
        average = np.minimum(np.maximum(history.costs, 0.0), 1.0)
        variance = np.maximum(average * (1 - average), 0.25 * (history.noise > 0))
        bonus = 2 * np.sqrt(variance * radius) + 6 * radius
        return optimistic_episode(history, BERNSTEIN, radius, bonus)


@inlined
def optimistic_episode(history: History, shape: int, radius: Floats, bonus: Floats) -> Episode:
    """Play the best plausible model until the next pair's visits would more than double."""
    costs = optimistic_costs(history, bonus)
    tolerance = cost_unit(history, costs) / np.sqrt(history.t)
    policy, P = extended_value_iteration(history.transitions, costs, radius, tolerance, shape)
    n = np.maximum(1, history.visits)
    return Episode(policy, stop_before=history.visits + n, model=(P, costs))


@compiled
def optimistic_costs(history: History, bonus: Floats) -> Floats:
    """Return the costs if they are known, or else the least that are plausible."""
    if history.costs_known:
        return history.costs
    costs = history.costs.copy()
    for s, a in np.ndindex(costs.shape):
        least = history.least_costs[s, a] if history.move_costs.size else 0.0
        if history.move_costs.size:
            spread = history.move_costs[s, a].max() - history.move_costs[s, a].min()
        elif history.noise:
            spread = 2 * history.noise  # The bonus is for outcomes in [0, 1], whose sd is <= 1/2.
        else:
            spread = 1.0
        costs[s, a] = max(least, costs[s, a] - spread * bonus[s, a])
    return costs


@inlined
def cost_unit(history: History, costs: Floats) -> float:
    """Return the size of the costs that matter, of which the planner's tolerance is a share."""
    if not costs_unknown(history):
        return ordinary_range(costs)
    if history.noise:
        return min(1.0, max(ordinary_range(costs), history.noise))
    return 1.0  # Any step may cost anything in the range.


@inlined
def ordinary_range(costs: Floats) -> float:
    """Return the greatest cost, leaving out any so dear that no good policy pays it often."""
    return cost_scale(np.where(costs <= cost_scale(costs), costs, np.inf))
