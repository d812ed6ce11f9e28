"""The Python that drives XCS's loop: feeding it, reviewing the memory between its calls, and watching its progress."""

import dataclasses

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array, numeric_array
from lcs_fast._base.guards import one_at_a_time
from lcs_fast._compiler.handles import Handle
from lcs_fast.michigan import CURVE_WINDOW, CoveringWarning
from lcs_fast.michigan.inputs import check_magnitudes, kernel_array
from lcs_fast.michigan.params import NEVER
from lcs_fast.michigan.ranged_model import RangedModel
from lcs_fast.michigan.state import REFUSED, TARGET_ERROR
from lcs_fast.xcs.experience import compile_routine, relearned
from lcs_fast.xcs.loop import run_steps
from lcs_fast.xcs.merging import merged_conditions
from lcs_fast.xcs.params import XCSParams
from lcs_fast.xcs.review import review
from lcs_fast.xcs.state import ACTED, CUT, ENDED, FIRST_REVIEW, GOING_ON, IDLE, Agent
from lcs_fast.xcs.transitions import LARGEST_INPUT

_SHORTEST_LOG = 16  # steps from which a range is taken
_TURNOVERS = 5  # of the whole population, after which deletion is no longer a rarity
_TOO_FEW_RULES = "the specific rules that this task needs do not fit, so it may be learned badly: raise population_size"

NO_INPUT = np.empty(0)
_NOT_BY_HAND = IDLE, NO_INPUT, 0.0, False
# By the phase to which a call leads: the phases that it may follow, and what is wrong otherwise.
_PHASES_BEFORE = {ACTED: (IDLE, GOING_ON), GOING_ON: (ACTED,), ENDED: (ACTED,), CUT: (GOING_ON,)}
_OUT_OF_TURN = {
    ACTED: "the last action has no reward yet: call reward(), or cut() to drop its episode",
    GOING_ON: "there is no action to reward: call act() first",
    ENDED: "there is no action to reward: call act() first",
    CUT: "cut(x) must follow reward(..., done=False)",
}


class XCSDriver(RangedModel[XCSParams]):
    """The part of `XCS` that users do not see."""

    _loop = run_steps
    _agent: Agent
    _hand_feed: Handle

    def _check_inputs(self, name: str, inputs: Array) -> None:
        self._space.check(inputs, learning=not self.params.observed_range, name=name)
        if self.params.observed_range:
            check_magnitudes(name, inputs, LARGEST_INPUT)

    def _run_feed(self, feed: Handle, steps: int, most_iterations: int) -> None:
        """Run the loop on a chunk of about so many steps. It stops early when a review is due."""
        self._review_if_due()
        with self._pace.timing(steps):
            self._iterate(most_iterations, feed, self._space.ends, *_NOT_BY_HAND)

    def _prepare_for_log(self) -> None:
        compile_routine(self._core, self._agent, self._space.ends)
        if self.params.observed_range and not self._agent.memory.added[0]:
            self._agent.step.next_review = _SHORTEST_LOG  # it may end before the usual first review

    def _review_if_due(self) -> None:
        """Learn the rules anew if the memory calls for other ones, and merge them if condensation has begun."""
        memory = self._agent.memory
        added = int(memory.added[0])
        step = self._agent.step
        due = step["next_review"]
        if due == NEVER or (added < due and self.condensing <= step["condensed"]):
            return
        findings = added and not step.has_own_rules and review(self._agent, self._settings, self._space.ends)
        if findings:
            core, agent, space = relearned(self._core, self._agent, *findings)
            last_look = self.iteration, core.counters.covers
            with self._turns.take(writing=True):
                vars(self).update(_core=core, _agent=agent, _space=space, _last_look=last_look)
            if agent.step.evolving > step.evolving and due > FIRST_REVIEW:  # single steps are found at once
                self._warn_once(CoveringWarning, _TOO_FEW_RULES)
        if self.condensing:
            self._merge_rules()
        step = self._agent.step
        step.condensed = self.condensing
        if added >= due:
            step.next_review = added + min(added, max(len(memory.rows), FIRST_REVIEW))

    def _merge_rules(self) -> None:
        step = self._agent.step
        if self._settings.binary and self.params.predictor == "constant" and not step.evolving:
            rules = self.population
            target_error = self._core.classifiers.live_params[TARGET_ERROR]
            conditions = merged_conditions(rules, target_error, self.params.discount)
            self.population = dataclasses.replace(rules, conditions=conditions)
            self._agent.step.has_own_rules = step.has_own_rules

    def _one_input(self, x: ArrayLike) -> Array:
        row = kernel_array(numeric_array("x", x))  # a lone number becomes a vector
        if row.shape != (self._settings.n_inputs,):
            raise ValueError(f"x must be one input of shape ({self.n_inputs},), not {row.shape}")
        return row

    @property
    def _phase(self) -> int:
        return int(self._agent.step["phase"])

    def _require_idle(self) -> None:
        if self._phase != IDLE:
            raise RuntimeError("an episode of act() is under way: end it with reward(..., done=True) or cut()")

    @one_at_a_time
    def _cut_without_future(self) -> None:
        self._drop_episode()

    def _drop_episode(self) -> None:
        with self._turns.take(writing=True):
            self._agent.step["phase"] = IDLE

    def _step_by_hand(self, phase: int, x: Array, reward: float, explore: bool) -> int:
        """Give the loop a call that leads to this phase, and return the step's action."""
        action = self._attempt(self._loop, self._hand_feed, self._space.ends, phase, x, reward, explore)
        return self._step_checked(phase, x, reward, explore) if action == REFUSED else action

    @one_at_a_time
    def _step_checked(self, phase: int, x: Array, reward: float, explore: bool) -> int:
        if self._phase not in _PHASES_BEFORE[phase]:
            raise RuntimeError(_OUT_OF_TURN[phase])
        if len(x):
            self._check_inputs("x", x[None])
        if phase == ACTED:
            self._review_if_due()
        action = self._iterate(1, self._hand_feed, self._space.ends, phase, x, reward, explore)
        self._check_progress()
        return action

    def _own_state(self) -> Agent:
        if len(self._agent.memory.rows):
            compile_routine(self._core, self._agent, self._space.ends)
        return self._agent

    def _recover(self) -> None:
        self._core.counters.iteration = self._agent.step.finished
        self._agent.step.phase = IDLE
        self._core.repair()

    def _check_progress(self) -> None:
        if self.iteration < CURVE_WINDOW:  # at first, everything is new
            return
        if self._agent.step["evolving"]:
            super()._check_progress()
        elif not self._settings.binary and self._core.counters["departures"] > _TURNOVERS * self.params.population_size:
            self._warn_once(CoveringWarning, _TOO_FEW_RULES)
        largest = max(self._agent.step["highest_reward"], -self._agent.step["lowest_reward"])
        if 0 < largest < self._settings.target_error:
            self._warn_once(
                RuntimeWarning,
                f"no reward has exceeded ±{largest:g}, but target_error is {self.params.target_error:g}, so almost any "
                "rule counts as accurate. Leave it as None, so that it follows the payoffs.",
            )

    def _covering_advice(self) -> str:
        setting = "dont_care" if self._settings.binary else "min_stretch"
        return f"actions matched no classifier, so XCS covers instead of learning. Raise {setting} or population_size."
