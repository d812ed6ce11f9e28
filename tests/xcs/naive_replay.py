"""XCS with a replay memory, in plain Python. Like `PlainXCS`, it draws the engine's random numbers in their order."""

import math

import numpy as np

from tests.xcs.naive import PlainXCS, Rule


class PlainReplayingXCS(PlainXCS):
    """The textbook's rules, each step of which is followed by `replay` remembered ones."""

    def __init__(self, params, n_actions, seed):
        super().__init__(params, n_actions, seed)
        self.memory = {}
        self.added = 0
        self.latest = None  # the input, the action, and whether it explored

    def act(self, x, explore):
        if self.latest:
            self.cut(x)
        action = self.best(self.perceive(x)[1])
        chance = self.params.exploration / (1 + self.params.annealing * self.time)
        if explore and (chance == 1 or self.chance(chance)):
            action = self.below(self.n_actions)
        self.latest = x, action, explore
        return action

    def best(self, payoffs):
        return int(np.argmax(payoffs))

    def reward(self, reward, done):
        self.earned = reward
        if done:
            self.cut(None)

    def cut(self, x_next):
        x, action, explored = self.latest
        self.latest = None
        self.time += explored
        transition = x, action, self.earned, x_next
        self.memory[self.added % self.params.memory_size] = transition
        self.added += 1
        self.learn(*transition, explored)
        for _ in range(self.params.replay):
            self.learn(*self.memory[self.below(len(self.memory))], explored)

    def learn(self, x, action, reward, x_next, explored):
        future = 0 if x_next is None else max(self.perceive(x_next)[1])
        self.update(x, action, reward + self.params.discount * future, explored)

    def update(self, x, action, payoff, explored):
        self.waiting = [rule for rule in self.perceive(x)[0] if rule.action == action], x, explored
        self.time -= explored  # `reinforce` counts a step
        self.reinforce(payoff)


class PlainLateXCS(PlainReplayingXCS):
    """Specific rules for the actions that have been tried, with optimism about the others and without the GA."""

    def __init__(self, params, n_actions, seed):
        super().__init__(params, n_actions, seed)
        self.payoffs_seen = []
        self.table = {}

    def perceive(self, x):
        hope = max(self.payoffs_seen, default=0) or 1e-200
        rules = [self.table.get((*x, action)) for action in range(self.n_actions)]
        return rules, [rule.fitness * rule.weights.item() / rule.fitness if rule else hope for rule in rules]

    def best(self, payoffs):
        best, *others = np.flatnonzero(payoffs == np.max(payoffs))
        for ties, action in enumerate(others, 2):
            best = action if self.below(ties) == 0 else best
        return int(best)

    def update(self, x, action, payoff, explored):
        if (*x, action) not in self.table:
            for _ in x:
                self.random.random()  # covering draws a condition, which is then made specific
            self.table[*x, action] = Rule(list(x), action, np.array([[payoff]]), 0.0, 0.01, self.time)
            self.add(self.table[*x, action])
        self.payoffs_seen.append(payoff)
        rule = self.table[*x, action]
        rule.experience += 1
        residual = payoff - rule.weights.item()
        rule.error += max(0.2, 1 / rule.experience) * (abs(residual) - rule.error)
        rule.weights += 1 / math.sqrt(rule.experience) * residual
        rule.fitness += 0.2 * (1 - rule.fitness)
