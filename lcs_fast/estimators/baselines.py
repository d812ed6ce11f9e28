"""Any scikit-learn estimator as a sweep runs it: checked, seeded, on one thread, and with a size."""

import contextlib
import functools
import inspect
import threading
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.pipeline import Pipeline
from sklearn.utils import check_random_state, get_tags
from threadpoolctl import ThreadpoolController

from lcs_fast.estimators.base import TableEstimator
from lcs_fast.registry import LEARNERS

_turn = threading.RLock()


def unfitted(given: Any, label: str) -> Any:
    """Return a new classifier or regressor, from one that is given, its class, or a function that makes it."""
    is_maker = inspect.isclass(given) or (callable(given) and not hasattr(given, "fit"))
    try:
        estimator = clone(given() if is_maker else given)
        predicts = is_classifier(estimator) or is_regressor(estimator)
    except (TypeError, AttributeError, RuntimeError) as error:
        raise ValueError(f"the learner {label} gives no scikit-learn estimator: {error}") from None
    if not predicts:
        raise ValueError(f"the learner {label} is neither a classifier nor a regressor")
    return estimator


def classifies(estimator: Any) -> bool:
    """Return whether an estimator learns classes."""
    return is_classifier(estimator)


def is_built_in(estimator: Any) -> bool:
    """Return whether an estimator is one of lcs_fast's, which take categories and missing values as they come."""
    return isinstance(estimator, TableEstimator)


def takes_missing_values(estimator: Any) -> bool:
    """Return whether an estimator learns from NaN, because all its steps do or because one is an imputer."""
    steps = [step for _, step in estimator.steps] if isinstance(estimator, Pipeline) else [estimator]
    all_do = all(hasattr(step, "__sklearn_tags__") and get_tags(step).input_tags.allow_nan for step in steps)
    return all_do or any(hasattr(step, "missing_values") for step in steps)


def argument_names(estimator: Any) -> list[str]:
    """Return the names that `configured` takes. For lcs_fast's estimators they include the engine's parameters."""
    engine = estimator._engine_parameters.__dataclass_fields__ if is_built_in(estimator) else ()
    return list(dict.fromkeys([*estimator.get_params(), *engine]))


def configured(estimator: Any, arguments: Mapping[str, Any], seed: int | None = None) -> Any:
    """Return a new estimator with these arguments. The seed goes to each `random_state` that is still None."""
    own = estimator.get_params()
    changes = {name if name in own else f"params__{name}": value for name, value in arguments.items()}
    model = clone(estimator).set_params(**changes)
    if seed is not None:
        unseeded = [
            name for name, value in model.get_params().items() if name.endswith("random_state") and value is None
        ]
        model.set_params(**dict.fromkeys(unseeded, seed % 2**32))
    return model


def check_arguments(estimator: Any) -> None:
    """Raise `ValueError` for an argument that the estimator declares illegal."""
    if hasattr(estimator, "_parameter_constraints"):
        estimator._validate_params()


@contextlib.contextmanager
def alone(estimator: Any, seed: int) -> Iterator[None]:
    """Let an estimator work on this thread only, while no other does, and with NumPy's global generator seeded.

    Its time is then this thread's, and its result depends neither on the cores nor on other fits. Those could disturb
    it through the process's one limit on BLAS, or the one random generator of liblinear and libsvm. A part that
    `configured` cannot reach, such as a shuffled `KFold`, draws from the global generator, whose state is put back.
    """
    with _turn, _thread_pools(type(estimator).__module__).limit(limits=1):
        generator = check_random_state(None)
        state = generator.get_state()
        generator.seed(seed % 2**32)
        try:
            yield
        finally:
            generator.set_state(state)


@functools.cache
def _thread_pools(module: str) -> Any:
    """Return the pools that are loaded by now. An estimator from a new module may have brought another."""
    return ThreadpoolController()


def size_of(model: Any) -> int | None:
    """Return the rules, leaves, support vectors, stored rows or coefficients of a fitted model, if it has any."""
    if isinstance(model, Pipeline):
        return size_of(model[-1])
    if hasattr(model, "best_estimator_"):
        return size_of(model.best_estimator_)
    for learner in LEARNERS.values():
        if learner.estimator and isinstance(model, learner.estimator_class()):
            return learner.count_parts(model)
    if hasattr(model, "get_n_leaves"):
        return int(model.get_n_leaves())
    if hasattr(model, "_predictors"):  # histogram boosting has no public view of its trees
        return int(sum(tree.get_n_leaf_nodes() for trees in model._predictors for tree in trees))
    if hasattr(model, "estimators_"):
        members = model.estimators_.flat if isinstance(model.estimators_, np.ndarray) else model.estimators_
        sizes: list[Any] = list(map(size_of, members))
        return None if None in sizes else sum(sizes)
    if hasattr(model, "support_"):
        return len(model.support_)
    if hasattr(model, "n_samples_fit_"):
        return int(model.n_samples_fit_)
    if hasattr(model, "coefs_"):
        return sum(layer.size for layer in model.coefs_)
    return int(np.count_nonzero(model.coef_)) if hasattr(model, "coef_") else None
