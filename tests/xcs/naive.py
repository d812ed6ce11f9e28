"""XCS on bits, in plain Python. It draws the engine's random numbers in the engine's order, so whole runs agree."""

import copy
import math
from dataclasses import dataclass

import numpy as np

from tests.kernels import naive
from tests.xcsf.naive import features


@dataclass(eq=False)
class Rule:
    condition: list
    action: int
    weights: np.ndarray
    error: float
    fitness: float
    time_stamp: int
    gains: np.ndarray = None
    set_size: float = 1.0
    numerosity: int = 1
    experience: int = 0
    slot: int = -1

    def matches(self, x):
        return all(symbol in (-1, bit) for symbol, bit in zip(self.condition, x, strict=True))

    def holds(self, other):
        return self.matches(other.condition)


class PlainXCS:
    def __init__(self, params, n_actions, seed):
        self.params, self.n_actions, self.rules, self.time = params, n_actions, [], 0
        self.random = np.random.Generator(np.random.SFC64(np.random.SeedSequence(seed, spawn_key=(0,))))
        self.waiting, self.earned, self.wheel_mean = None, 0.0, 0.0
        self.strangers = 0  # how often a waiting set's slot had gone to another rule

    def act(self, x, explore):
        matching, payoffs = self.perceive(x)
        if self.waiting:
            self.reinforce(self.earned + self.params.discount * max(payoffs))
        action = int(np.argmax(payoffs))
        if explore and (self.params.exploration == 1 or self.chance(self.params.exploration)):
            action = self.below(self.n_actions)
        self.waiting = [rule for rule in matching if rule.action == action], x, explore
        return action

    def reward(self, reward, done):
        self.earned = reward
        if done:
            self.reinforce(reward)

    def cut(self, x):
        self.reinforce(self.earned + self.params.discount * max(self.perceive(x)[1]))

    def chance(self, probability):
        return self.random.random() < probability

    def below(self, bound):
        return int(self.random.random() * bound)

    def prediction(self, rule, x):
        return (rule.weights @ features(self.params, x)).item()

    def perceive(self, x):
        params = self.params
        while True:
            matching = [rule for rule in self.rules if rule.matches(x)]
            if not (missing := set(range(self.n_actions)) - {rule.action for rule in matching}):
                break
            condition = [-1 if self.chance(params.dont_care) else int(bit) for bit in x]
            weights = np.zeros((1, len(features(params, x))))
            weights[0, 0] = params.initial_prediction
            self.make_room(1)
            self.add(Rule(condition, min(missing), weights, params.initial_error, params.initial_fitness, self.time))
        sets = [[rule for rule in matching if rule.action == action] for action in range(self.n_actions)]
        payoffs = [sum(r.fitness * self.prediction(r, x) for r in each) / sum(r.fitness for r in each) for each in sets]
        return matching, payoffs

    def reinforce(self, payoff):
        (members, x, explored), self.waiting, params = self.waiting, None, self.params
        self.time += explored
        self.strangers += any(not old.numerosity and new.slot == old.slot for old in members for new in self.rules)
        if not (members := [rule for rule in members if rule.numerosity]):
            return
        copies, total_fitness = sum(rule.numerosity for rule in members), sum(rule.fitness for rule in members)
        for rule in members:
            rule.experience += 1
            averaging = max(params.beta, 1 / rule.experience)
            rate, residual = averaging if params.averaging else params.beta, payoff - self.prediction(rule, x)
            rule.error += rate * (abs(residual) - rule.error)
            scale = rule.fitness / total_fitness if params.gradient and rule.experience > 1 else 1
            self.move_prediction(rule, x, residual * scale, rate)
            rule.set_size += averaging * (copies - rule.set_size)
        shares = [naive.accuracy(r.error, params.target_error, params.alpha, params.nu) * r.numerosity for r in members]
        for rule, share in zip(members, shares, strict=True):
            rule.fitness += params.beta * (share / sum(shares) - rule.fitness)
        if params.action_set_subsumption:
            members = self.absorb(members)
        if explored and sum((self.time - r.time_stamp) * r.numerosity for r in members) >= params.theta_ga * copies:
            self.evolve(members, x)

    def move_prediction(self, rule, x, residual, rate):
        phi, target = features(self.params, x), np.array([self.prediction(rule, x) + residual])
        if self.params.predictor == "constant":
            rule.weights = rule.weights + rate * residual
        elif self.params.predictor == "linear_nlms":
            rule.weights = naive.nlms(rule.weights, phi, target, self.params.nlms_rate)
        else:
            rule.weights, rule.gains = naive.rls(rule.weights, rule.gains, phi, target, 1.0)

    def is_reliable(self, rule):
        return rule.numerosity and rule.experience > self.params.theta_sub and rule.error < self.params.target_error

    def absorb(self, members):
        if general := max(filter(self.is_reliable, members), key=lambda rule: rule.condition.count(-1), default=None):
            for rule in (rule for rule in members if rule is not general and general.holds(rule)):
                general.numerosity, rule.numerosity = general.numerosity + rule.numerosity, 0
                self.rules.remove(rule)
        return [rule for rule in members if rule.numerosity]

    def evolve(self, members, x):
        params = self.params
        for rule in members:
            rule.time_stamp = self.time
        parents = [self.tournament(members) for _ in range(2)]
        children = copy.deepcopy(parents[0]), copy.deepcopy(parents[1])
        for child in children:
            child.fitness = params.offspring_fitness * child.fitness / child.numerosity
        if params.condensation_start is None or self.time <= params.condensation_start:
            if self.chance(params.crossover_rate):
                self.cross(*children)
            for child in children:
                self.mutate(child, x)
        self.make_room(2)
        for child in children:
            subsumers = [p for p in parents if params.subsumption and self.is_reliable(p) and p.holds(child)]
            twins = [rule for rule in self.rules if rule.condition == child.condition]
            if taker := next((rule for rule in subsumers + twins if rule.action == child.action), None):
                taker.numerosity += 1
            else:
                self.add(child)

    def tournament(self, members):
        """The best copy that enters, when each does with probability τ, and the draw is repeated until one has."""
        ranked = sorted(members, key=lambda rule: -rule.fitness / rule.numerosity)
        copies = [rule for rule in ranked for _ in range(rule.numerosity)]
        passed_over = math.log(1 - self.random.random()) / math.log1p(-self.params.tournament_fraction)
        return copies[int(passed_over) % len(copies)]

    def cross(self, a, b):
        for name in ("weights", "error", "fitness"):
            mean = (getattr(a, name) + getattr(b, name)) / 2
            setattr(a, name, mean), setattr(b, name, mean)
        for i in range(len(a.condition)):
            if i % 64 == 0:
                coins = int(self.random.bit_generator.random_raw())
            if coins >> i % 64 & 1:
                a.condition[i], b.condition[i] = b.condition[i], a.condition[i]

    def mutate(self, child, x):
        for i, bit in enumerate(x):
            if self.chance(self.params.mutation_rate):
                child.condition[i] = int(bit) if child.condition[i] == -1 else -1
        if self.chance(self.params.mutation_rate) and self.n_actions > 1:
            others = [action for action in range(self.n_actions) if action != child.action]
            child.action = others[self.below(len(others))]

    def add(self, rule):
        rule.slot = min(set(range(len(self.rules) + 1)) - {other.slot for other in self.rules})
        rule.numerosity, rule.experience, rule.gains = 1, 0, self.params.rls_scale * np.eye(rule.weights.size)
        self.rules = sorted([*self.rules, rule], key=lambda rule: rule.slot)

    def vote(self, rule, mean):
        per_copy = rule.fitness / rule.numerosity
        weak = rule.experience >= self.params.theta_del and per_copy < self.params.delta * mean
        return rule.set_size * rule.numerosity * (mean / per_copy if weak else 1)

    def make_room(self, newcomers):
        """Roulette, by rejection from the votes for a mean that is up to 8% too high. Both draws see the same votes."""
        copies, victims = sum(rule.numerosity for rule in self.rules), []
        if copies + newcomers <= self.params.population_size:
            return
        mean = sum(rule.fitness for rule in self.rules) / copies
        if not mean <= self.wheel_mean <= mean * 1.04**2:
            self.wheel_mean = mean * 1.04
        while len(victims) < copies + newcomers - self.params.population_size:
            bounds = [self.vote(r, self.wheel_mean) * (r not in victims or r.numerosity > 1) for r in self.rules]
            place = np.searchsorted(np.cumsum(bounds), self.random.random() * sum(bounds), "right")
            if self.random.random() * bounds[place] <= self.vote(self.rules[place], mean):
                victims.append(self.rules[place])
        for victim in victims:
            victim.numerosity -= 1
        self.rules = [rule for rule in self.rules if rule.numerosity]
