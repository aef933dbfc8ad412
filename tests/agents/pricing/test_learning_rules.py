"""Each way of learning in the compiled loop, against a plain learner with the same draws."""

import math
import statistics

import numpy as np
import pytest

import arena
from arena.agents.pricing.bandit import Bandit
from arena.agents.pricing.learning_firm import Learning
from arena.agents.pricing.q_learning import QLearning
from arena.agents.pricing.training import Trainer
from arena.config.presets import defaults
from arena.games.luck import Deal, splitmix

DEAL, PERIODS = Deal(0, 7), 3000
ALPHA, BETA, DELTA, EXPLORE = 0.3, 1e-3, 0.9, 0.8
SETTINGS = {"alpha": ALPHA, "beta": BETA, "delta": DELTA, "explore": EXPLORE, "initial": [1, 2], "periods": PERIODS}


def trained(game, *firms):
    """`firms` are pairs of a class and its settings."""
    players = [kind(Learning(**defaults()["learning"] | SETTINGS | settings)) for kind, settings in firms]
    return Trainer(game, players).train(0, 7)


class PlainQ:
    def __init__(self, seat, states, points):
        self.seat, self.points = seat, points
        self.values = DEAL.chance("first values", 0).numpy().uniform(1, 2, (2, states, points))[seat].tolist()

    def choose(self, state, period):
        high, low = divmod(splitmix(DEAL.key("learning", self.seat), period), 2**24)
        is_exploring = high / 2**40 < EXPLORE * math.exp(-BETA * period)
        return low * self.points >> 24 if is_exploring else self.greedy[state]

    def move_towards(self, state, action, target):
        self.values[state][action] += ALPHA * (target - self.values[state][action])

    @property
    def greedy(self):
        return [row.index(max(row)) for row in self.values]


class PlainUcb:
    def __init__(self, seat, points):
        self.untried, self.rewards = DEAL.chance("first pulls", seat).shuffled(range(points)), {}

    def choose(self):
        if self.untried:
            return self.untried.pop(0)
        log_time = math.log(sum(map(len, self.rewards.values())))

        def index(arm):
            rewards = np.array(self.rewards[arm])
            variance = rewards.var() + math.sqrt(2 * log_time / len(rewards))
            return rewards.mean() + math.sqrt(log_time / len(rewards) * min(0.25, variance))

        return max(sorted(self.rewards), key=index)

    def record(self, arm, reward):
        self.rewards.setdefault(arm, []).append(reward)

    @property
    def arms(self):
        return np.array([(len(seen), sum(seen), np.square(seen).sum()) for _, seen in sorted(self.rewards.items())])


def opening(points):
    luck = DEAL.chance("learning", 0)
    return [luck.choice(range(points)) for _ in range(2)]


def tables(trial):
    return [list(strategy.greedy) for strategy in trial.strategies]


def test_a_state_of_the_noisy_market_price():
    """Two firms make 1, 2 or 3, and the price is 9 or 11 less the total. So it is one of 3 to 9."""
    rules = {"intercept": 10, "slope": 1, "costs": 0, "grid": 3, "span": [1, 3], "shock": 1, "shock_levels": 2}
    firms = [PlainQ(seat, 7, 3) for seat in range(2)]
    state = 10 - sum(opening(3)) - 2 - 3
    for period in range(PERIODS):
        made = [firm.choose(state, period) + 1 for firm in firms]
        price = (9, 11)[splitmix(DEAL.key("learning shocks"), period) % 2] - sum(made)
        for firm, quantity in zip(firms, made, strict=True):
            firm.move_towards(state, quantity - 1, price * quantity + DELTA * max(firm.values[price - 3]))
        state = price - 3
    trial = trained(arena.make("cournot", **rules).game, *[(QLearning, {"state": "price"})] * 2)
    assert tables(trial) == [firm.greedy for firm in firms]
    assert (trial.periods, trial.converged, trial.cycle) == (PERIODS, None, None)


def cheapest_gets_all(own, other):
    """Klein's market, with the prices 0, 1/4, ..., 1."""
    return own / 4 * (1 - own / 4) * (0.5 if own == other else own < other)


KLEIN = {"demand": "homogeneous", "quality": 1, "costs": 0, "grid": 5, "span": [0, 1]}


def test_alternating_moves_learn_from_both_periods_of_a_turn():
    firms, prices = [PlainQ(seat, 5, 5) for seat in range(2)], opening(5)
    turns = [None, None]  # Of each firm's last: the state, and the profits since.
    for period in range(PERIODS + 1):
        standing = list(prices)
        for seat in (period % 2,) if period else (0, 1):
            firm, state = firms[seat], standing[1 - seat]
            if turns[seat]:
                earlier, profits = turns[seat]
                earned = sum(DELTA**age * profit for age, profit in enumerate(profits))
                firm.move_towards(earlier, prices[seat], earned + DELTA ** len(profits) * max(firm.values[state]))
            prices[seat], turns[seat] = firm.choose(state, period), (state, [])
        for seat in range(2):
            turns[seat][1].append(cheapest_gets_all(prices[seat], prices[1 - seat]))
    game = arena.make("bertrand", **KLEIN, repricing="alternating").game
    assert tables(trained(game, *[(QLearning, {"state": "rivals"})] * 2)) == [firm.greedy for firm in firms]


def test_a_synchronous_learner_beside_an_asynchronous_one():
    firms, prices = [PlainQ(seat, 25, 5) for seat in range(2)], opening(5)
    for period in range(PERIODS):
        state = 5 * prices[0] + prices[1]
        first, second = prices = [firm.choose(state, period) for firm in firms]
        targets = [cheapest_gets_all(own, second) + DELTA * max(firms[0].values[5 * own + second]) for own in range(5)]
        for own, target in enumerate(targets):
            firms[0].move_towards(state, own, target)
        future = max(firms[1].values[5 * first + second])
        firms[1].move_towards(state, second, cheapest_gets_all(second, first) + DELTA * future)
    trial = trained(arena.make("bertrand", **KLEIN).game, (QLearning, {"update": "synchronous"}), (QLearning, {}))
    assert tables(trial) == [firm.greedy for firm in firms]


def test_bandits_pull_the_arms_that_plain_ones_do():
    """The run is long enough for stretches of several pulls."""
    firms, noise = [PlainUcb(seat, 5) for seat in range(2)], 0.5
    for period in range(PERIODS):
        prices = [firm.choose() for firm in firms]
        for seat, firm in enumerate(firms):
            luck = 2 * (splitmix(DEAL.key("learning noise", seat), period) >> 11) / 2**53 - 1
            firm.record(
                prices[seat], cheapest_gets_all(prices[seat], prices[1 - seat]) + prices[seat] / 4 * noise * luck
            )
    trial = trained(arena.make("bertrand", **KLEIN, noise=noise).game, *[(Bandit, {})] * 2)
    for seat, firm in enumerate(firms):
        assert trial.arms[seat] == pytest.approx(firm.arms)


def test_a_slow_bandit_beside_a_fast_q_learner():
    slow, fast, profits = PlainUcb(0, 5), PlainQ(1, 1, 5), []
    for period in range(PERIODS):
        if period % 3 == 0:
            held, profits = slow.choose(), []
        price = fast.choose(0, period)
        fast.move_towards(0, price, cheapest_gets_all(price, held) + DELTA * max(fast.values[0]))
        profits.append(cheapest_gets_all(held, price))
        if len(profits) == 3:
            slow.record(held, statistics.mean(profits))
    trial = trained(arena.make("bertrand", **KLEIN, repricing=[3, 1]).game, (Bandit, {}), (QLearning, {"memory": 0}))
    assert trial.arms[0] == pytest.approx(slow.arms)
    assert list(trial.strategies[1].greedy) == fast.greedy


def test_a_bandit_learns_on_in_its_match_from_the_price_that_was_charged():
    game = arena.make("bertrand", **KLEIN).game
    arms = np.array([[100, 0, 0], [100, 10, 1], [100, 12, 1.44], [100, 9, 0.81], [100, 0, 0]], float)
    firm = Bandit(Learning(**defaults()["learning"])).seated(game, 0).knowing(arms)
    assert firm.play(game.view(game.start(), 0), None) == 2
    firm.play(game.view(game.after(game.start(), {0: 1, 1: 3}), 0), None)
    assert (firm._arms - arms)[1] == pytest.approx([1, 3 / 16, 9 / 256])
    assert firm._arms[:, 0].sum() == 501
