"""A learner with one value of every setting, and the making of one run."""

import contextlib
import functools
import math
import threading
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import whole_number
from lcs_fast.model import Model
from lcs_fast.sweeps.curves import pack_curve
from lcs_fast.sweeps.goals import GOAL_FINDINGS, Goal
from lcs_fast.sweeps.measures import apply_measure
from lcs_fast.sweeps.runs import Evidence, Result, Stop, digest, identity_of, never
from lcs_fast.sweeps.subjects.base import CellKind, Limits, Settings, SweptLearner
from lcs_fast.sweeps.threads import interruptibly
from lcs_fast.sweeps.usercode import Code, UserCode

_TRIAL_SECONDS = 0.6
_NO_CODE = Code()  # one for all tasks, whose components are compared by identity
_NOT_PICKLED = ("swept", "subject", "sampler", "operators", "measures", "identity")
_warming = threading.Lock()


class Task:
    """A learner with one value of every setting. A subclass reads the settings, and trains and scores a model."""

    params: Any
    evidence: Evidence
    usual_goal = ""
    is_searched = False  # whether a search made it
    values_digest = ""  # of what the function and the sampler give at fixed points, if that is repeatable
    python_seconds = 0.0  # roughly how long a run is in the user's own Python code, which may hold the GIL
    overlap = 0.0  # the share of one run's variance that no number of runs averages out, since they share their rows

    def __init__(self, kind: CellKind, settings: Settings, sweep_seed: int) -> None:
        self.kind = kind
        self.learner = kind.learner
        self.sweep_seed = sweep_seed
        self.swept: SweptLearner = settings["swept_learner"]
        self.subject = settings[kind.subject]  # the `Code` of a function or a problem, or a table
        self.sampler: Code = settings.get("sampler", _NO_CODE)
        self.operators: Code = settings.get("operators", _NO_CODE)
        self.measures: tuple[Code, ...] = settings.get("measures", ())
        self.runs = whole_number("runs", settings.get("runs", 10), 1, 10**6)  # that make one result
        self.label = kind.shown(settings)  # opens a row
        self.measured = list(kind.measured)  # those that its runs give
        self.goal = Goal.of(settings, self.usual_goal)
        if self.goal.given:  # otherwise runs of an earlier release would serve, which lack them
            self.measured += GOAL_FINDINGS

    @functools.cached_property
    def identity(self) -> str:
        """The settings and the algorithm's version, from which seeds derive."""
        params = self.learner.changed_params(self.params)
        return identity_of(params=params, **self.learner.versions(self.params), **self.subject_identity())

    @property
    def recipe(self) -> Result:
        """What a replay needs beside the identity."""
        operators = {"operators": self.operators.label} if self.operators else {}
        return {"sweep_seed": self.sweep_seed, **operators, **self.goal.given}

    @property
    def limits(self) -> Limits:
        """The least and the most that each finding can be."""
        limits = self.learner.limits(self.params) | dict(self.kind.limits)
        if self.swept.is_compared:
            limits |= {"size": limits.get(self.kind.size, (0, math.inf)), "seconds": (0, math.inf)}
        return limits

    @property
    def libraries(self) -> frozenset[str]:
        """The installed packages that its estimator, its environment or the user's code uses."""
        return frozenset().union(*(code.libraries for code in self._user_code()))

    @property
    def components(self) -> tuple[Any, ...]:
        """What may be large or the user's. Many tasks share it, so it travels to a worker on its own."""
        return self.swept, self.subject, self.sampler, self.operators, self.measures

    def __getstate__(self) -> dict[str, Any]:
        """A worker gets the components from `restore`, and derives the identity itself."""
        return {name: value for name, value in vars(self).items() if name not in _NOT_PICKLED}

    def restore(self, components: tuple[Any, ...]) -> None:
        """Give a task that was pickled its components again."""
        self.swept, self.subject, self.sampler, self.operators, self.measures = components

    def _user_code(self) -> dict[UserCode, bool]:
        """Return the user's own code, each with whether it was probed. Operators and measures never are."""
        return {
            code: bool(self.values_digest) and code in (self.subject, self.sampler)
            for code in (self.subject, self.swept.estimator, self.sampler, self.operators, *self.measures)
            if isinstance(code, UserCode)
        }

    def _evidence(self, about: str, subject_key: str, **parts: str) -> Evidence:
        """Say what a stored run must share. Messages call the subject `about`, and its key tells it from others."""
        parts |= self.learner.evidence(self.params)
        if self.goal.given:
            parts["goal"] = str(self.goal)
        codes = self._user_code()
        if not codes:
            return Evidence(parts=parts)
        parts |= {"recognition": "source and state", "values": self.values_digest}
        if beside := [code.label for code in codes if code is not self.subject]:
            about += f" ({', '.join(beside)})"
            # Recomputing drops all runs with the same evidence, so it names the subject. Results name the measures.
            roles = subject_key, bool(self.sampler), bool(self.operators), [code.label for code in self.measures]
            parts["roles"] = digest(repr(roles).encode())
        doubts = []
        for code, probed in codes.items():
            for name, part in code.digests.items():
                parts[name] = parts.get(name, "") + part
            reasons = "; ".join(code.doubts if probed else code.doubts + code.doubts_unless_probed)
            if reasons:
                parts["doubt"] = code.nonce
                doubts.append(f"Runs of {code.label} are never reused, since an edit could go unnoticed: {reasons}.")
        return Evidence(about, parts, tuple(doubts))

    def check(self) -> None:
        """Raise `ValueError` now for what would fail every run. Since it builds a model, it is rather slow."""
        try:
            self.try_model(self.new_model(0))
        except TypeError as error:  # the user's operators or problem do not compile
            raise ValueError(str(error)) from error
        if self.goal.given:
            self.goal.judge(self._first_curve(), self.params)

    def _first_curve(self) -> dict[str, Array]:
        """Return the curve of a model that has only begun to learn, which shows its columns."""
        model = self.new_model(0)
        with contextlib.suppress(Exception, SystemExit):  # the runs will report it
            return self.curve(model, interruptibly(lambda: self.train(model, 0, lambda _: True)))
        return {}

    def model_key(self) -> tuple[Any, ...]:
        """Return all that `check` depends on, so that one task can be checked for many."""
        return repr(vars(self.params)), self.goal.text, self.components

    def try_model(self, model: Any) -> None:
        """Raise if a new model does not fit the subject."""

    def verify(self) -> None:
        """On a worker, raise `RefusedError` unless the components are the client's."""
        for code, probed in self._user_code().items():
            code.verify(probed)

    def run(self, seed: int, index: int, stop: Stop = never) -> tuple[Model, Result]:
        """Return a finished model and what is kept of it. Once `stop()` is true, the result is empty."""
        model = self.new_model(seed)
        record = self.train(model, index, lambda _: stop())
        if stop():
            return model, {}
        findings = {name: find(model) for name, find in self.learner.findings.items()}
        result: Result = {name: value for name, value in findings.items() if value is not None}
        result |= self.score(model, index, record)
        curve = self.curve(model, record)
        result |= self.goal.judge(curve, self.params)
        result["curve"] = pack_curve(curve) if curve else None
        if self.measures:
            test_data = functools.partial(self.test_data, model, index)
            result["measures"] = {code.label: apply_measure(code, model, test_data) for code in self.measures}
        return model, result

    def warm_up(self) -> None:
        """Compile what a run needs, before threads or workers race to do so."""
        with contextlib.suppress(Exception, SystemExit):  # the runs will report it
            interruptibly(lambda: self.run(0, 0, stop=lambda: True))

    def warm_up_once(self) -> None:
        """Warm up unless this process has done so for the learner, so that loading code is in no run's time."""
        with _warming:
            if not self.swept.is_warm:
                self.warm_up()
                self.swept.is_warm = True

    def estimate_seconds(self) -> float:
        """Return the cost of a run, from a short trial."""
        started = time.perf_counter()
        seconds = [0.0]
        shares = [0.0]

        def note_progress(model: Model) -> bool:
            seconds.append(time.perf_counter() - started)
            shares.append(self.share_done(model))
            return seconds[-1] > _TRIAL_SECONDS

        model = self.new_model(0)
        self.train(model, 0, note_progress)
        # The first steps are the dearest, since rules start general, so the rest goes at the second half's pace.
        half = seconds[-1] / 2
        gained = shares[-1] - np.interp(half, seconds, shares)
        rest = half * (1 - shares[-1]) / gained if seconds[-1] > _TRIAL_SECONDS and gained else 0
        return time.perf_counter() - started + max(rest, 0)

    def conclusions(self, means: Result, numbers: list[Result]) -> Result:
        """Return the findings that follow from the runs' numbers and their means."""
        return {}

    def estimate(self) -> float | None:
        """Return the theory's guess at the searched parameter."""
        return None

    def subject_identity(self) -> Result:
        """Return the part of the identity that says what is learned, and for how long."""
        raise NotImplementedError

    def new_model(self, seed: int) -> Any:
        raise NotImplementedError

    def train(self, model: Any, index: int, callback: Callable[[Any], bool]) -> Any:
        """Let the model learn until the end, or until the callback returns True. `score` gets the return value."""
        raise NotImplementedError

    def curve(self, model: Any, record: Any) -> dict[str, Array]:
        """Return the columns of the run's learning curve, of which the first counts the steps."""
        return model.learning_curve().columns

    def share_done(self, model: Any) -> float:
        """Return how far `train` has come."""
        raise NotImplementedError

    def score(self, model: Any, index: int, record: Any) -> Result:
        """Return how well a finished model has learned the subject."""
        raise NotImplementedError

    def test_data(self, model: Any, index: int) -> tuple[Any, Any]:
        """Return the X and y that the user's measures get."""
        raise NotImplementedError
