"""The Python face of XCS."""

import functools
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array, numeric_array
from lcs_fast._base.checks import one_of, real_number, whole_number
from lcs_fast._base.guards import Method, one_at_a_time
from lcs_fast._base.machine import must_fit_in_memory
from lcs_fast._base.operators import Operators
from lcs_fast._compiler.handles import Handle
from lcs_fast._store.migrations import State
from lcs_fast._store.migrations.xcs import STEPS
from lcs_fast.michigan.core import Core
from lcs_fast.michigan.driver import FEW_ROWS, MOST_CONVERTED, Callback
from lcs_fast.michigan.inputs import NO_ROWS, as_table
from lcs_fast.michigan.params import NEVER
from lcs_fast.michigan.problem import MOST_ACTIONS, Problem, checked_copy
from lcs_fast.michigan.replay import remembered
from lcs_fast.michigan.state import INITIAL_PREDICTION
from lcs_fast.model import LearningCurve
from lcs_fast.xcs import policy, snapshot
from lcs_fast.xcs.driver import NO_INPUT, XCSDriver
from lcs_fast.xcs.feed import EMPTY_FEED, LOG, ROWS, Cursor
from lcs_fast.xcs.loop import POINT_FIELDS
from lcs_fast.xcs.params import XCSParams, XCSSettings, replaces_the_ga
from lcs_fast.xcs.predicting import predict_rows
from lcs_fast.xcs.problem import BoundProblem, Episodes, check_problem
from lcs_fast.xcs.snapshot import RewardCurve, RulePopulation
from lcs_fast.xcs.state import (
    ACTED,
    CUT,
    ENDED,
    GOING_ON,
    RewardWindow,
    export_agent,
    import_agent,
    new_agent,
)
from lcs_fast.xcs.transitions import (
    LARGEST_REWARD,
    Transitions,
    checked_actions,
    checked_transitions,
    from_rows,
    to_rows,
)

# Raise this whenever a seed's result changes, so that sweeps stop reusing stored runs. A test enforces it.
ALGORITHM_VERSION = 1

_REWARDS = f"[-{LARGEST_REWARD}, {LARGEST_REWARD}]"
_PLAIN_NUMBERS = (float, int)
_NUMPY_NUMBERS = (np.floating, np.integer, np.bool_)
_NO_ACTIONS = np.empty(0, np.int64)


def _flag(name: str, value: Any) -> bool:
    return value if type(value) is bool else one_of(name, value, (True, False))


def _dropping_if_interrupted(method: Method) -> Method:
    """After Ctrl-C the caller cannot tell how far a step got, so its episode is dropped and `act` begins a new one."""

    @functools.wraps(method)
    def dropping(model: "XCS", /, *args: Any, **kwargs: Any) -> Any:
        try:
            return method(model, *args, **kwargs)
        except KeyboardInterrupt:
            model._drop_episode()
            raise

    return dropping  # type: ignore[return-value]


class XCS(XCSDriver):
    """Learns which action pays best, with rules that each predict one action's payoff (Wilson 1995).

    It learns from labelled rows (`learn`), from a compiled problem (`learn_problem`), step by step (`act`), or from
    logged steps (`learn_transitions`). Each call goes on from the last, and bad input is refused before anything
    changes. XCS shares its GA, deletion, shapes and predictors with `XCSF`. Its `iteration` counts exploring steps.

    Ctrl-C stops a run between episodes. Within `act`, `reward` or `cut` it drops the episode, so that `act` can begin a
    new one. After a Ctrl-C in your own code between `act` and `reward`, call `cut()`.

    `lcs_fast.save` and pickles keep all of a model, even within an episode of `act`, and the copy goes on bit for bit.
    That includes the replay memory, with every observation and reward in it. The command `lcs-fast show` prints a saved
    model's rules, and `lcs-fast predict` applies it to a table.

    Parameters
    ----------
    params : XCSParams, optional
        By default the inputs are bits, and the task has single steps. `for_problem` also suits chains of steps.
    n_inputs, n_actions : int
        There can be up to 10,000 of each. Inputs count by their place, not by a column's name. Actions are the numbers
        from 0.
    input_range : (low, high)
        The range of real inputs. Each end is one number, or one per input.
    seed : int, optional
        Without one, a seed is drawn and kept in the attribute `seed`.
    operators : Operators, optional
        Your own compiled functions, in place of those steps that `Operators` names.

    Attributes
    ----------
    warns : bool
        Whether to warn, once each, of endless covering, and if all rewards are smaller than a `target_error` that you
        have given.

    Notes
    -----
    This is the textbook's step. Replay and `generalise_late` change it, as `XCSParams` describes.

    1. Form the match set, and cover each action that it lacks.
    2. Predict each action's payoff as the mean of its rules' predictions, weighted by fitness.
    3. Update the previous step's action set towards its reward plus γ times the highest of those payoffs. At an
       episode's end, there is only the reward. The error moves first, and then the prediction. A rule that has been
       deleted meanwhile is left out.
    4. If that step explored, run the GA in its action set when it is due. Time counts only exploring steps.
    5. Take a random action or the best one. On a tie, take the lowest.

    Ternary mutation changes a position between # and the input's bit, so offspring match the input. Only a parent
    subsumes an offspring. Exploiting episodes update the rules too, except on a `Problem` with `max_steps=1`, where
    they are only a test.
    """

    migrations = STEPS
    _params_class = XCSParams
    _settings_class = XCSSettings
    _population_class = RulePopulation
    _stored_arguments = ("n_inputs", "n_actions")
    _window_class = RewardWindow
    _point_fields = POINT_FIELDS

    def __init__(
        self,
        params: XCSParams | None = None,
        n_inputs: int = 1,
        n_actions: int = 2,
        *,
        input_range: tuple[ArrayLike, ArrayLike] = (0.0, 1.0),
        seed: int | None = None,
        operators: Operators | None = None,
    ) -> None:
        n_actions = whole_number("n_actions", n_actions, 1, MOST_ACTIONS)
        super().__init__(params, n_inputs, input_range, seed, operators, n_actions=n_actions)
        if self.params.population_size < 2 * n_actions:
            raise ValueError(f"population_size must be at least twice the {n_actions:,} actions, to cover them all")
        self._agent = new_agent(self.params, self.n_inputs, n_actions, self._random_stream(1))
        self._hand_feed = Handle(EMPTY_FEED._replace(cursor=Cursor.new()))

    @classmethod
    def for_problem(
        cls,
        problem: Any,
        params: XCSParams | None = None,
        *,
        seed: int | None = None,
        operators: Operators | None = None,
    ) -> Self:
        """Return a model that fits a `Problem` or an `rl.Environment`, with the parameters that are None chosen for it.

        The choice depends on the kind of inputs and on whether episodes have several steps, never on a task's name.
        Real inputs get rectangles. If an environment has no `input_range` for them, the model gets `observed_range`.
        If episodes can have several steps, the model gets `generalise_late`.

        But if you set up the GA, the rules evolve from the start, unless you also give `generalise_late=True`. You do
        so by giving `dont_care`, `min_stretch`, `cover_stretch`, `theta_ga`, `crossover_rate` or `mutation_rate`, or
        one of the operators `cover`, `select`, `crossover`, `mutate`, `accuracy`, `vote` and `holds`.
        """
        if not all(
            hasattr(problem, name) for name in ("n_inputs", "n_actions", "input_range", "has_range", "max_steps")
        ):
            raise TypeError(f"problem must be a Problem or an rl.Environment, not {type(problem).__name__}")
        if not isinstance(params, XCSParams | None):
            raise TypeError(f"params must be XCSParams, not {type(params).__name__}")
        params = (params or XCSParams()).for_problem(problem, replaces_the_ga(operators))
        ends = problem.input_range or (0.0, 1.0)
        return cls(params, problem.n_inputs, problem.n_actions, input_range=ends, seed=seed, operators=operators)

    @property
    def n_actions(self) -> int:
        """How many actions there are."""
        return self._settings.n_actions

    @property
    def episodes(self) -> int:
        """How many episodes of each kind `learn_problem` has run."""
        return int(self._agent.step["episodes"])

    @property
    def transitions(self) -> Transitions:
        """A copy of the steps in the replay memory, the oldest first, as `learn_transitions` takes them."""
        with self._turns.take():
            return from_rows(remembered(self._agent.memory))

    @property
    def curve(self) -> RewardCurve:
        """A copy of the learning curve, with a point for each 1,000 exploring steps."""
        arrays = self._curve_arrays()
        del arrays["stretch_product"]
        return RewardCurve(**arrays)

    def learning_curve(self) -> LearningCurve:
        """Return what `plots.plot_learning_curve` draws, with a point for each 1,000 exploring steps.

        The score is the mean sum of rewards of the exploiting episodes, times any `reward_scale`. It is their length
        instead if that varies more, and varies even at the highest reward, as in a maze. Without exploiting episodes,
        it is the error. A short run has few points, so plot the `Episodes` that its call returns instead.
        """
        return snapshot.learning_curve(self.curve)

    def rules_text(self, most: int | None = None) -> str:
        """Return a table of the rules, or of the `most` first, by falling numerosity.

        A real rule shows its box in the inputs' units, with # where the box spans an input's whole range.
        """
        limit = None if most is None else whole_number("most", most, 0)
        return snapshot.rules_text(self.population, self.input_range, limit)

    def policy_text(
        self,
        most: int | None = None,
        *,
        input_names: Sequence[str] | None = None,
        action_names: Sequence[Any] | None = None,
        input_values: Sequence[range] | None = None,
    ) -> str:
        """Return the rules that give the best action, as a list in which the first that matches decides.

        The column `steps` is the share of the remembered steps, exploring ones too, that a line decides. `agreement` is
        the share of those in which its action is the model's best. The most used lines come first, unless they would
        then take steps that need another action. A test that every step passes is left out. Beyond 4,000 distinct
        inputs, a sample is judged. A model without a memory is judged on inputs that are drawn from its rules.

        Rules over bits agree fully on those steps. Real rules overlap and the model mixes their payoffs, so their list
        is an approximation. A shape that is not a rectangle shows its bounding box. Steps for which no rule is good
        enough are left out, so the shares can add up to less than 100%.

        Parameters
        ----------
        most : int, optional
            The largest number of lines to show.
        input_names, action_names : sequence, optional
            A name for each input, and for each action.
        input_values : sequence of range, optional
            If the bits spell numbers, highest bit first, this has the range of each number, and `input_names` has its
            name. A line then shows the values that have occurred. If only one number is tested, all rules of an action
            share a line.
        """
        return policy.policy_text(self, most, input_names, action_names, input_values)

    def summary(self) -> str:
        return (
            f"{self.macroclassifiers:,} rules ({self.params.condition}, {self.params.predictor})\n{self.rules_text()}"
        )

    def __repr__(self) -> str:
        return f"<XCS with {self.macroclassifiers} macroclassifiers after {self.iteration:,} exploring steps>"

    # Learning.

    @one_at_a_time
    def learn(self, X: ArrayLike, y: ArrayLike, *, callback: Callback | None = None, every: int | None = 1000) -> Array:
        """Take one exploring step per row, in order, and return whether each row's best action was right beforehand.

        Parameters
        ----------
        X : array
            The inputs, with a row for each. A lone input may be a vector.
        y : array
            The action that earns `params.reward` in each row. The others earn 0.
        callback : callable, optional
            It is called as `callback(model)`. A true result stops the run.
        every : int or None
            The callback is called whenever `iteration` reaches a multiple of this, or with None every few milliseconds.
        """
        inputs = as_table("X", X, self.n_inputs)
        self._check_inputs("X", inputs)
        labels = checked_actions("y", y, len(inputs), self.n_actions)
        self._require_idle()
        earned = np.zeros(len(inputs))

        def advance(done: int, count: int) -> int:
            count = min(count, self._pace.steps, MOST_CONVERTED)
            rows = slice(done, done + count)
            cursor = Cursor.new(source=ROWS, total=count)
            chunk = np.require(inputs[rows], float, ["C", "WRITEABLE"])  # a handle of a read-only one has another type
            feed = EMPTY_FEED._replace(cursor=cursor, inputs=chunk, labels=labels[rows], rewards=earned[rows])
            self._run_feed(Handle(feed), count, count)
            return int(cursor["done"])

        done = self._run(advance, len(inputs), self.iteration, callback, every)
        return self._shaped_for(X, earned[:done] > 0)

    @one_at_a_time
    def learn_transitions(
        self, X: ArrayLike, actions: ArrayLike, rewards: ArrayLike, X_next: ArrayLike, done: ArrayLike
    ) -> None:
        """Learn from logged steps, in order. Each counts as an exploring step, and may be replayed.

        A log can come in pieces. With `generalise_late` and no `initial_prediction`, an action that the log lacks in a
        state counts as the worst there, since nothing can try it out. To learn more from a short log, raise `replay`.
        Do not repeat the log, because its copies would pass for evidence that random bits matter.

        Parameters
        ----------
        X, X_next : array
            The model's inputs before and after each step. For Gymnasium, `Environment.encode` gives them.
        actions, rewards : array
            The action of each step, and what it earned.
        done : array of bool
            Whether the step ended its episode. A step that a time limit cut short is not done.
        """
        log = checked_transitions(X, actions, rewards, X_next, done, self.n_inputs, self.n_actions)
        self._check_inputs("X", log.X)
        self._check_inputs("X_next", log.X_next)
        self._require_idle()
        rows = to_rows(log)
        self._prepare_for_log()

        def advance(first: int, count: int) -> int:
            count = min(count, self._pace.steps)
            cursor = Cursor.new(source=LOG, total=count)
            self._run_feed(Handle(EMPTY_FEED._replace(cursor=cursor, inputs=rows[first:])), count, count)
            return int(cursor["done"])

        self._run(advance, len(rows), 0, None, None)

    @one_at_a_time
    def learn_problem(
        self,
        problem: Problem,
        episodes: int | None = None,
        *,
        steps: int | None = None,
        noise: float = 0.0,
        label_noise: float = 0.0,
        callback: Callback | None = None,
        every: int | None = 1000,
    ) -> Episodes:
        """Run exploring and exploiting episodes in turn, and return how the latter went, without any noise.

        Parameters
        ----------
        problem : Problem
            The task, which runs inside the compiled loop.
        episodes : int, optional
            How many episodes of each kind to run. Give either this or `steps`.
        steps : int, optional
            A budget of steps, exploring and exploiting ones together. Once it is spent, no further pair of episodes
            begins, so the last pair may exceed it.
        noise : float
            The standard deviation of normal noise that is added to each reward that the model learns from.
        label_noise : float
            The chance that a reward r reaches the model as `params.reward` − r, as if its label were flipped.
        callback, every
            These are as for `learn`, but `every` counts episodes.
        """
        if not isinstance(problem, Problem):
            raise TypeError(f"problem must be a Problem, not {type(problem).__name__}")
        if (episodes is None) == (steps is None):
            raise TypeError("give either episodes or steps, as in learn_problem(problem, 50_000)")
        problem = checked_copy(problem)
        check_problem(self, problem)
        self._require_idle()
        steps_left = NEVER if steps is None else whole_number("steps", steps, 0, 10**12)
        total = (steps_left + 1) // 2 if episodes is None else whole_number("episodes", episodes, 0, 10**12)
        must_fit_in_memory(16 * total, f"the results of {total:,} episodes", "run them in several calls")
        results = Episodes(np.zeros(total), np.zeros(total, np.int64))
        bound = BoundProblem(problem, results)
        cursor = bound.cursor
        cursor["noise"] = real_number("noise", noise, "[0, 1e90]")
        cursor["label_noise"] = real_number("label_noise", label_noise, "[0, 1]")

        def advance(done: int, count: int) -> int:
            nonlocal steps_left
            budget = min(self._pace.steps, steps_left)
            cursor["total"] = done + count
            cursor["budget"] = budget
            with bound.blaming():
                self._run_feed(bound.feed, budget, budget + problem.max_steps)
            steps_left -= budget - int(cursor["budget"])
            # Once the steps are spent, no episode is left to run.
            return (int(cursor["done"]) if steps_left > 0 else total) - done

        self._run(advance, total, self.episodes, callback, every)
        return Episodes(results.rewards[: cursor["done"]], results.steps[: cursor["done"]])

    @_dropping_if_interrupted
    def act(self, x: ArrayLike, *, explore: bool = True) -> int:
        """Return the action for the input `x`. Call `reward` next.

        With `explore`, the action is random with the chance that `exploration` and `annealing` give, and otherwise the
        best. Without it, the action is always the best, but the model still learns from it. `predict` does not learn.
        """
        return self._step_by_hand(ACTED, self._one_input(x), 0.0, _flag("explore", explore))

    @_dropping_if_interrupted
    def reward(self, reward: float, *, done: bool = True) -> None:
        """Give the last action its reward. Unless the episode is `done`, the next `act` or `cut` adds the future."""
        if isinstance(reward, _NUMPY_NUMBERS):
            reward = float(reward)
        if not (isinstance(reward, _PLAIN_NUMBERS) and abs(reward) <= LARGEST_REWARD):
            reward = real_number("reward", reward, _REWARDS)
        self._step_by_hand(ENDED if _flag("done", done) else GOING_ON, NO_INPUT, float(reward), False)

    @_dropping_if_interrupted
    def cut(self, x: ArrayLike | None = None) -> None:
        """End an episode that is not done, as at a time limit.

        Call `cut(x)` after `reward(r, done=False)`, with the input that followed. The last action then learns its
        reward plus the future of `x`. `cut()` drops an unfinished step, from which nothing is then learned.
        """
        if x is None:
            self._cut_without_future()
        else:
            self._step_by_hand(CUT, self._one_input(x), 0.0, False)

    def start_condensation(self) -> None:
        """Stop crossover and mutation for good, so that further learning shrinks a population that evolves.

        Of rules that started specific, the ternary ones are merged at once where their settled predictions agree. Do
        that only when learning is over. A merged rule also answers for inputs that were never seen, and is not split
        again.
        """
        with self._turns.take(writing=True):
            self._core.counters.condensing = 1
        self._review_if_due()

    # Predicting.

    def payoffs(self, X: ArrayLike, *, n_jobs: int = 1) -> Array:
        """Return each action's predicted payoff for each row, with NaN for an action that no matching rule has.

        The shape is (rows, n_actions), and a lone input may be a vector. Where nothing matches at all, the closest 20
        copies of rules answer. `n_jobs` is the number of threads.
        """
        inputs = as_table("X", X, self.n_inputs)
        if len(inputs) > FEW_ROWS:
            must_fit_in_memory(8 * len(inputs) * self.n_actions, "the payoffs", "pass fewer rows at a time")
        payoffs = np.empty((len(inputs), self.n_actions))
        self._predict(predict_rows, inputs, payoffs, _NO_ACTIONS, n_jobs=n_jobs)
        return self._shaped_for(X, payoffs)

    def predict(self, X: ArrayLike, *, n_jobs: int = 1) -> Array:
        """Return each row's best action, without learning. A lone input may be a vector.

        An action that no matching rule has counts as paying `initial_prediction`. With `generalise_late` and no
        `initial_prediction`, an action that has been tried is always preferred. Unlike `payoffs`, this never holds the
        payoffs of all rows at once. `n_jobs` is the number of threads.
        """
        inputs = as_table("X", X, self.n_inputs)
        actions = np.empty(len(inputs), np.int64)
        self._predict(predict_rows, inputs, NO_ROWS, actions, n_jobs=n_jobs)
        return self._shaped_for(X, actions)

    # Storage.

    def _rows(self, slots: Array) -> dict[str, Array]:
        return snapshot.empty_conditions(len(slots)) | super()._rows(slots)

    def _export_own(self) -> State:
        return export_agent(self._agent, self._core)

    def _import_own(self, core: Core, state: State) -> dict[str, Any]:
        return {"_agent": import_agent(state, core, self.params)}

    def _edited(self, state: State, arrays: dict[str, Any]) -> State:
        representation = self._core.representation
        if "weights" not in arrays:
            rows = len(np.atleast_1d(arrays[representation.required[0]]))
            usual = self._core.classifiers.live_params[INITIAL_PREDICTION]
            arrays["weights"] = self._weights_for(arrays.pop("prediction", usual), rows)
        edited = super()._edited(state, arrays)
        if all(np.array_equal(edited[name], state[name]) for name in (*representation.required, "action")):
            return edited
        return edited | {
            "action_set": state["action_set"][:0],
            "step": state["step"] | {"count": 0, "has_own_rules": 1},
        }

    def _weights_for(self, prediction: ArrayLike, rows: int) -> Array:
        """Return the weights of local models that predict this everywhere."""
        values = numeric_array("prediction", prediction)
        if values.shape not in ((), (rows,)):
            raise ValueError(f"prediction must be one number or have shape {(rows,)}, not {values.shape}")
        weights = np.zeros((rows, *self._core.classifiers.weights.shape[1:]))
        offset = self._settings.offset
        weights[:, 0, 0] = values / (offset if self._settings.n_features > 1 and offset else 1)
        return weights
