import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import rel_entr

import tsde
from tsde.agents import KLUCRL, TSDE, Hopeful, bayes_ucb, recommended
from tsde.agents.margins import cost_margin, optimism_for
from tsde.agents.search_horizon import search_patience
from tsde.envs import bandit, engine_replacement, random_mdp, river_swim, suite
from tsde.envs.traps import detour, needle, six_arms, sparse_mdp
from tsde.numerics.evaluation import CostedChain, discounted_costs
from tsde.planning.optimistic import extended_policy_iteration, optimistic_model

KINDS = {
    "deterministic": {"successors": 1},
    "sparse": {"successors": 3},
    "Bernoulli costs": {"successors": 2, "noise": "bernoulli"},
    "normal costs": {"successors": 2, "noise": 0.5},
    "unreachable": {"successors": 3, "unreachable": 1},
    "unreachable, noisy": {"successors": 2, "unreachable": 1, "noise": "bernoulli"},
}


def regret(agent, mdp, horizon, runs=8):
    return tsde.run(agent, mdp, horizon, runs, seed=0, jobs=1).gap_regret[:, -1].mean()


def planned(agent, log, **task):
    """Return the model that the agent plans for after a log."""
    learner = tsde.Learner(agent, seed=0, **task)
    learner.observe_log(log)
    return agent.next_episode(learner.history, np.random.default_rng(0)).model


def drawn(kind, seed):
    rng = np.random.default_rng(seed)
    return sparse_mdp(rng.integers(3, 9), rng.integers(2, 4), seed=rng, **KINDS[kind])


@pytest.mark.parametrize("kind", KINDS)
def test_no_random_model_keeps_it_stuck(kind):
    for seed in range(30):
        result = tsde.run(recommended(), drawn(kind, seed), 200_000, seed=seed, times=[100_000])
        early, late = result.gap_regret[0]
        assert (late - early) / 100_000 < 0.01, f"seed {seed}"


@pytest.mark.parametrize("n_states", [3, 15])
def test_a_better_place_is_found_however_comfortable_this_one_is(n_states):
    assert regret(recommended(), detour(n_states, comfort=0.1), 10**6) < 100


def test_a_state_that_never_occurs_is_given_up():
    mdp = tsde.MDP([[[1, 0], [1, 0]]] * 2, costs=[[0.2, 0.8], [0.5, 0.5]], noise="bernoulli")
    assert regret(recommended(), mdp, 10**6) < 1000


def test_a_cheap_state_that_cannot_be_reached_is_sought_ever_less():
    P = random_mdp(5, 2, concentration=1, seed=0).P.copy()
    P[:, :, 4] = 0
    mdp = tsde.MDP(P / P.sum(axis=2, keepdims=True), costs=[[0.6, 1.0]] * 4 + [[0.0, 0.0]])
    early, late = tsde.run(recommended(), mdp, 10**6, 4, 0, times=[10**5]).gap_regret.mean(axis=0)
    assert late < 2.5 * early
    assert late < 2 * regret(TSDE(), mdp, 10**6)


def test_six_arms_costs_less_than_twice_what_it_costs_kl_ucrl():
    mdp = six_arms()
    assert regret(recommended(), mdp, 10**5, 40) < 2 * regret(KLUCRL(), mdp, 10**5, 40)


def test_no_swimmer_gives_up_on_the_river():
    result = tsde.run(recommended(), river_swim(), 100_000, 100, seed=0, jobs=1)
    assert result.gap_regret[:, -1].mean() < 100


def test_a_useless_action_of_vast_cost_changes_nothing():
    river = river_swim()
    P = np.concatenate([river.P, river.P[:, :1]], axis=1)
    regrets = [
        regret(recommended(), tsde.MDP(P, costs=np.c_[river.costs, np.full(6, cost)]), 20_000)
        for cost in (2.0**16, 2.0**24, 2.0**40)
    ]
    assert regrets == pytest.approx([regrets[0]] * 3)
    assert regrets[0] < regret(TSDE(), river, 20_000)


@pytest.mark.parametrize("mdp", [river_swim(12, "osband"), engine_replacement(10, 0.3, price=30)])
def test_regret_is_below_half_of_tsdes_where_exploring_is_hard(mdp):
    assert regret(recommended(), mdp, 20_000, 20) < regret(TSDE(), mdp, 20_000, 20) / 2


@pytest.mark.parametrize("kind", KINDS)
def test_each_plan_has_the_properties_that_the_proof_uses(kind):
    for played in tsde.trace(recommended(), drawn(kind, 0), 3000, seed=0).episodes[::4]:
        history = played.history
        model = bayes_ucb.empirical_model(history)
        horizon = float(history.t + len(history.policy))
        optimism = optimism_for(history, model, horizon, True, True)
        values = extended_policy_iteration(model, optimism, horizon, history.policy.copy(), 0)
        value, eden = values[:-1], values[-1]
        assert eden == pytest.approx(optimism.eden_cost * horizon)

        tried = history.visits > 0
        states = np.nonzero(tried)[0]
        frequencies = history.transitions[tried] / history.visits[tried][:, None]
        estimate = history.costs[tried].clip(0, 1) + (1 - 1 / horizon) * frequencies @ value
        assert (value[states] <= estimate + 2 / horizon).all()

        if model.known.any():
            hoped = history.least_costs + (1 - 1 / horizon) * value[model.known].min()
            assert (value[:, None] <= hoped + 2 / horizon)[~tried].all()

        P, _ = optimistic_model(model, optimism, horizon, values)
        moved = np.maximum(P[tried] - frequencies, 0).sum(axis=1)
        rarest = np.where(frequencies > 0, frequencies, 1).min(axis=1)
        imagined = (optimism.jumps + optimism.escapes + optimism.returns)[tried]
        assert (moved <= 2 * optimism.tilts[tried] / np.sqrt(rarest) + imagined + 1e-12).all()


@pytest.mark.parametrize("seed", range(5))
def test_elimination_in_any_order_solves_the_linear_system(seed):
    rng = np.random.default_rng(seed)
    columns, chances = rng.integers(9, size=(9, 3)), rng.dirichlet(np.ones(3), 9)
    chain = CostedChain(rng.random(9), np.full(9, 3), columns, chances)
    P = np.zeros((9, 9))
    np.add.at(P, (np.arange(9)[:, None], columns), chances)
    expected = np.linalg.solve(np.eye(9) - 0.99 * P, chain.costs)
    assert discounted_costs(chain, 100.0, rng.permutation(9)) == pytest.approx(expected)


def test_the_tilt_is_exponential_in_standard_errors():
    log = [(0, 0, 0)] * 60 + [(0, 0, 1)] * 40 + [(1, 0, 0), (1, 0, 1)] * 50
    P, _ = planned(Hopeful(luck=False), log, costs=[[0], [1]])
    tilt = np.sqrt(np.log(1 + 201 / 2 / 100) / 101)
    odds = 0.6 / 0.4 * np.exp(tilt / np.sqrt(0.6 * 0.4))
    assert P[0, 0, 0] / P[0, 0, 1] == pytest.approx(odds)


def test_imagined_moves_go_to_the_best_state():
    log = [(0, 0, 1), (1, 0, 2), (2, 0, 0)] * 9
    P, _ = planned(Hopeful(tilt=False), log, costs=[[0, 9], [1, 9], [1, 9]])
    novelty, neglect, share = 1 / (1 + 3 * np.log(9)), 28 / 6 / 9, 1 / 9
    jump = 1 - np.exp(-(1 + share * np.log(1 + novelty * neglect)) / 2 / 9)
    assert P[0, 0] == pytest.approx([jump, 1 - jump, 0])
    assert P[1, 1] == pytest.approx([1, 0, 0])  # never tried


def test_an_unknown_cost_is_lowered_by_standard_errors():
    task = {"cost_range": (0, 1), "noise": 0.25, "states": 1, "actions": 1}
    _, costs = planned(recommended(), [(0, 0, 0, 0.5)] * 399, **task)
    z = np.sqrt(2 * 2 / 3 * np.log(1 + 400 / 399))
    assert 0.5 - costs[0, 0] == pytest.approx(z * 0.25 / np.sqrt(399))


@pytest.mark.parametrize("mean", [1e-6, 0.02, 0.5, 0.9, 1 - 1e-9, 1.0])
@pytest.mark.parametrize("divergence", [1e-8, 1e-3, 0.3, 10.0])
def test_a_bounded_costs_margin_is_at_the_given_divergence(mean, divergence):
    def excess(low):
        return rel_entr(mean, low) + rel_entr(1 - mean, 1 - low) - divergence

    low = brentq(excess, 1e-300, mean - 1e-15, xtol=1e-16) if excess(1e-300) > 0 else 0.0
    assert cost_margin(mean, divergence, 0.0) == pytest.approx(mean - low, rel=1e-3)


@pytest.mark.parametrize("unreachable_cost", [0, 1])
def test_a_good_state_that_was_left_is_found_again(unreachable_cost):
    """The start is the best place to rest. Only a costly action returns there, once in 30 tries."""
    P = [[[1, 0, 0], [0, 1, 0]], [[0, 1, 0], [1 / 30, 29 / 30, 0]], [[0, 1, 0], [0, 1, 0]]]
    mdp = tsde.MDP(P, costs=[[0.05, 0.1], [0.15, 1], [unreachable_cost] * 2], start=0)
    for seed in range(20):
        visits = tsde.trace(recommended(), mdp, 10**5, seed=seed).beliefs.visits
        assert visits[0, 0] > 0.9 * 10**5, f"seed {seed}"


def test_the_budget_of_a_search_is_shared_as_the_chapter_says():
    """State 2 is hidden and free. Each of the others enters its fellow once in four tries."""
    log = [(0, 0, 0)] * 3 + [(0, 0, 1), (1, 0, 1), (1, 0, 1), (1, 0, 1), (1, 0, 0)]
    learner = tsde.Learner(recommended(), costs=[[1], [0.5], [0]], seed=0)
    learner.observe_log(log)
    stake, odds, luck = 0.75, 1 / 4, (1 - 0.5) ** 2
    budget = 350 * odds / (odds + luck) / (stake + 0.05)
    doors = np.array([4, 4, 1])
    patience = search_patience(learner.history, bayes_ucb.empirical_model(learner.history), 0.0)
    assert patience == pytest.approx(budget * doors / 4**0.75 / 3)


@pytest.mark.parametrize("useless", [1, 2.0**30])
def test_a_needle_is_found_whatever_a_useless_action_costs(useless):
    mdp = needle(8, 2, chance=0.01, seed=0)
    P = np.concatenate([mdp.P, mdp.P[:, :1]], axis=1)
    mdp = tsde.MDP(P, costs=np.c_[mdp.costs, np.full(8, useless)], start=0)
    result = tsde.run(recommended(), mdp, 200_000, 20, seed=0, jobs=1, times=[100_000])
    early, late = result.gap_regret.T
    assert (late - early).max() < 0.01 * 100_000


def test_a_rare_room_that_is_only_a_little_better_is_found():
    mdp = six_arms(chances=(1, 0.05, 0.01, 0.003), prizes=(0.2, 0.5, 0.85, 1))
    result = tsde.run(recommended(), mdp, 10**6, 20, seed=0, jobs=1, times=[500_000])
    early, late = result.gap_regret.T
    assert (late - early).max() < 0.01 * 500_000  # The second best room loses 0.15 a step.


def test_a_state_entered_by_a_fluke_is_not_sought_at_any_price():
    """Action 1 costs 0.6 more, and enters state 1 once in 5,000 tries. Nothing there is cheap."""
    P = [[[1, 0], [0.9998, 0.0002]], [[1, 0], [1, 0]]]
    mdp = tsde.MDP(P, costs=[[0.2, 0.8], [0.9, 0.9]], noise="bernoulli", start=0)
    learner = tsde.Learner(recommended(), cost_range=(0, 1), states=2, actions=2, seed=0)
    rests = [(0, 0, 0, cost) for cost in (0, 0, 0, 0, 1)] * 20_000
    searches = [(0, 1, 0, cost) for cost in (1, 1, 1, 1, 0)] * 1000
    learner.observe_log([*searches, (0, 1, 1, 1), (1, 0, 0, 1), *rests])
    assert learner.act(0) == 0
    assert regret(recommended(), mdp, 10**6) < 2 * regret(TSDE(), mdp, 10**6)


@pytest.mark.parametrize("kind", KINDS)
def test_on_random_models_its_usual_regret_is_at_most_twice_tsdes(kind):
    for seed in range(8):
        mdp = drawn(kind, 100 + seed)
        results = tsde.compare({"ours": recommended(), "TSDE": TSDE()}, mdp, 10**5, 5, 0, jobs=1)
        ours, theirs = (np.median(results[name].gap_regret[:, -1]) for name in ("ours", "TSDE"))
        assert ours < max(50, 2 * theirs), f"seed {seed}"


def test_costs_that_depend_on_the_move_are_averaged_under_the_optimistic_rows():
    costs = np.array([[[1, 0]], [[1, 0]]])
    log = [(s, 0, j) for s in (0, 1) for j in (0, 1)] * 20
    P, hoped = planned(Hopeful(luck=False), log, costs=costs)
    assert hoped == pytest.approx((P * costs).sum(axis=2))
    assert (hoped < 0.45).all()


@pytest.mark.parametrize("name", suite("tuning"))
def test_episodes_are_few_and_their_rows_are_distributions(name):
    mdp, T = suite("tuning")[name], 2000
    episodes = tsde.trace(recommended(), mdp, T, seed=0).episodes
    pairs = mdp.available.sum()
    assert len(episodes) <= 1 + np.log(T) / np.log(1.1) + pairs * (1 + np.log(T) / np.log(1.25))
    rows = np.array([each.episode.model[0][mdp.available] for each in episodes])
    assert rows.min() >= 0
    assert rows.sum(axis=2) == pytest.approx(1)


def test_the_order_of_the_actions_does_not_decide_the_first():
    learners = [
        tsde.Learner(recommended(), costs=np.ones((2, 3)), seed=seed) for seed in range(300)
    ]
    assert np.bincount([each.act(0) for each in learners]) == pytest.approx([100] * 3, abs=30)


def test_an_arm_that_began_badly_is_tried_again():
    learner = tsde.Learner(recommended(), reward_range=(0, 1), states=1, actions=2, seed=0)
    learner.observe_log([(0, 0, 0, None, 0)] * 3 + [(0, 1, 0, None, 0.5)] * 1000)
    assert learner.act(0) == 0
    assert regret(recommended(), bandit([0.2, 0.8]), 10_000) < 20


def test_a_learner_saved_in_version_1_opens_and_goes_on():
    learner = tsde.Learner.load(Path(__file__).with_name("hopeful-version-1.npz"))
    assert learner.agent == Hopeful(tilt=False)
    assert learner.beliefs.visits.tolist() == [[40, 0], [10, 10]]
    learner.observe_log([("new", "keep", "new")] * 20)
    assert learner.act("worn") == "replace"


def test_without_numba_the_run_is_the_same():
    call = "tsde.run(tsde.agents.recommended(), tsde.envs.river_swim(4), 300, seed=0).regret[0, -1]"
    script = f"import sys; sys.modules['numba'] = None; import tsde; print({call})"
    plain = float(subprocess.check_output([sys.executable, "-c", script], text=True))
    assert plain == pytest.approx(eval(call))
