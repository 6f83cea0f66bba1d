"""Measure the recommended agent against its rivals.

    python benchmarks/recommended.py [suite] [million] [search] [unknown] [speed]

Regret is the gap estimate. Time is CPU time on one core, once the agents are compiled. A number
after ± is one standard error.
"""

import json
import subprocess
import sys
import time
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from learners import peer_python
from random_problems import KINDS, drawn

import tsde
from tsde.agents import KLUCRL, TSDE, UCRL2, recommended
from tsde.envs.traps import sparse_mdp
from tsde.numerics.arrays import Floats

MILLION = 10**6
RIVALS: dict[str, Any] = {"TSDE": TSDE(), "KL-UCRL": KLUCRL(), "UCRL2": UCRL2()}


def regrets(agent: Any, mdp: tsde.MDP, horizon: int, runs: int) -> Floats:
    return tsde.run(agent, mdp, horizon, runs, seed=1, jobs=1, progress=False).gap_regret[:, -1]


def timed(agent: Any, mdp: tsde.MDP, horizon: int, runs: int) -> tuple[Floats, float]:
    """Return the regret of each run, and the seconds that they took."""
    regrets(agent, mdp, 10, 1)
    start = time.process_time()
    return regrets(agent, mdp, horizon, runs), time.process_time() - start


def shown(samples: Floats) -> str:
    return "{:12,.1f} ± {:<10,.1f}".format(*tsde.mean_and_error(samples))


def best_rival(mdp: tsde.MDP, runs: int) -> tuple[float, str]:
    """Return the least mean regret of TSDE, KL-UCRL and UCRL2 at a million steps, and whose it is.

    A rival is stopped early once it has lost more than another does in the whole million.
    """
    best, winner = regrets(TSDE(), mdp, MILLION, runs).mean(), "TSDE"
    for name in ("KL-UCRL", "UCRL2"):
        for horizon in (10**3, 10**4, 10**5, MILLION):
            regret = regrets(RIVALS[name], mdp, horizon, runs).mean()
            if regret >= best:
                break
        else:
            best, winner = regret, name
    return best, winner


def suite() -> None:
    """100,000 steps, 100 runs: TSDE, the recommended agent, and the ratios of regret and time."""
    for half in ("tuning", "held-out"):
        ratios = []
        for name, mdp in tsde.envs.suite(half).items():
            theirs, usual = timed(TSDE(), mdp, 100_000, 100)
            ours, spent = timed(recommended(), mdp, 100_000, 100)
            ratios.append(ours.mean() / theirs.mean())
            print(f"{name:14}{shown(theirs)}{shown(ours)}{ratios[-1]:7.3f}{spent / usual:7.2f}")
        mean = np.exp(np.log(ratios).mean())
        print(f"{half}: geometric mean {mean:.3f}; worst {max(ratios):.2f}\n")


def million() -> None:
    """A million steps, 20 runs: the best rival, the recommended agent, and the ratio."""
    for name, mdp in tsde.envs.suite().items():
        best, winner = best_rival(mdp, 20)
        ours = regrets(recommended(), mdp, MILLION, 20)
        print(f"{name:14}{winner:8}{best:14,.1f}{shown(ours)}{ours.mean() / best:7.2f}")


def search() -> None:
    """20 random problems of each kind, with costs known and unknown; a million steps, 10 runs each.

    A problem is lost if the mean regret is above twice the best rival's, and above 50. One run can
    decide that, so the best rival plays again with another seed, to show how often chance does.
    A run is stuck if it loses over 0.01 a step in its second half. TSDE alone is judged likewise.
    """
    for noise, kind in product((None, "bernoulli"), KINDS):
        bests, played = [], []
        for seed in range(2000, 2020):
            mdp = drawn(kind, seed, noise)
            best, winner = best_rival(mdp, 10)
            bests.append(best)
            agents = (recommended(), RIVALS[winner], TSDE())
            played.append([long_runs(agent, mdp) for agent in agents])
        regret, stuck = np.transpose(played)
        lost = regret > np.maximum(2 * np.array(bests), 50)
        print(
            f"{kind.__name__:14}{noise or 'known':10} ours, best again, TSDE:",
            f"mean {regret.mean(axis=1).round().astype(int)}; stuck {stuck.sum(axis=1)};",
            f"lost {lost.sum(axis=1)}",
        )


def long_runs(agent: Any, mdp: tsde.MDP) -> tuple[float, int]:
    """Return the mean regret of ten new runs of a million steps, and how many of them end stuck."""
    half = MILLION // 2
    result = tsde.run(agent, mdp, MILLION, 10, seed=2, jobs=1, progress=False, times=[half])
    early, late = result.gap_regret.T
    return late.mean(), int(np.sum(late - early > 0.01 * half))


def four_rooms() -> tsde.MDP:
    """Return the "grid-4-room" of statisticalrl-environments, with a Bernoulli reward."""
    picture = [".....", "..x..", ".xx.x", ".....", "..x.."]
    cells = [(row, column) for row, column in np.ndindex(5, 5) if picture[row][column] == "."]
    steps = [(-1, 0), (0, 1), (1, 0), (0, -1)]
    P, rewards = np.zeros((20, 4, 20)), np.zeros((20, 4))
    for s, (row, column) in enumerate(cells[:-1]):
        P[s, :, s] = 0.1
        for a, (turn, chance) in product(range(4), [(0, 0.7), (1, 0.1), (3, 0.1)]):
            down, right = steps[(a + turn) % 4]
            cell = (row + down, column + right)
            P[s, a, cells.index(cell) if cell in cells else s] += chance
    P[-1, :, 0] = 1
    rewards[-1] = 0.99
    return tsde.MDP(P, rewards=rewards, noise="bernoulli", start=0)


def imed_rl(mdp: tsde.MDP, steps: int, runs: int) -> Floats:
    """Return the peer's regrets, by the same gap estimate as ours."""
    job = {"P": mdp.P.tolist(), "rewards": mdp.rewards.tolist(), "start": 0}
    command = [peer_python(), str(Path(__file__).with_name("peer_imed_rl.py"))]
    answer = subprocess.check_output(
        command, input=json.dumps({**job, "steps": steps, "runs": runs}), text=True
    )
    best = tsde.solve_average(mdp)
    gaps = best.gain[0] + best.bias[:, None] - mdp.rewards - mdp.expect(best.bias)
    ends = map(json.loads, answer.splitlines())
    return np.array([(gaps * plays).sum() + best.bias[s] - best.bias[0] for plays, s in ends])


def unknown() -> None:
    """Unknown rewards, 5,000 steps: IMED-RL over 10 runs, and the recommended agent over 200."""
    river, sparse = tsde.envs.river_swim(), sparse_mdp(8, 3, successors=3, seed=0)
    problems = {
        "four rooms": four_rooms(),
        "river": tsde.MDP(river.P, rewards=1 - river.costs, noise="bernoulli", start=0),
        "sparse": tsde.MDP(sparse.P, rewards=sparse.costs, noise="bernoulli", start=0),
        "bandit": tsde.envs.bandit([0.3, 0.4, 0.5, 0.6]),
    }
    for name, mdp in problems.items():
        theirs, ours = imed_rl(mdp, 5000, 10), regrets(recommended(), mdp, 5000, 200)
        print(f"{name:14}{shown(theirs)}{shown(ours)}{ours.mean() / theirs.mean():7.2f}")


def speed() -> None:
    """Seconds for a run of 3,000 steps: the mean of three."""
    import gymnasium

    taxi = next(name for name in gymnasium.registry if name.startswith("Taxi"))
    problems = {
        "slippery grid": slippery_grid(20),
        "continuing Taxi": tsde.MDP.from_gymnasium(gymnasium.make(taxi), continuing=True),
    }
    for name, mdp in problems.items():
        print(f"{name:16}{timed(recommended(), mdp, 3000, 3)[1] / 3:6.2f}")


def slippery_grid(side: int) -> tsde.MDP:
    """Return a walk from one corner to the other, and back at once. One step in ten is random."""
    S = side**2
    P = np.zeros((S, 4, S))
    for row, column, way in np.ndindex(side, side, 4):
        down, right = [(-1, 0), (0, 1), (1, 0), (0, -1)][way]
        after = np.clip(row + down, 0, side - 1) * side + np.clip(column + right, 0, side - 1)
        P[row * side + column, :, after] += 0.1 / 4
        P[row * side + column, way, after] += 0.9
    P[-1] = np.eye(S)[0]
    costs = np.ones((S, 4))
    costs[-1] = 0
    return tsde.MDP(P, costs=costs, start=0)


if __name__ == "__main__":
    for part in (suite, million, search, unknown, speed):
        if part.__name__ in sys.argv or not sys.argv[1:]:
            print(part.__doc__)
            part()
            sys.stdout.flush()
