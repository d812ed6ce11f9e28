"""The peers: the C library xcsf 1.5.0, and row-by-row scoring as GAssist's Java version does it."""

import numba
import numpy as np

from lcs_fast.gassist.ga.run import decode_list

# (p_mu, mu): the fairest mutation settings that were found for each workload.
MUTATION = {("rectangle", 2): (0.1, 0.02), ("rectangle", 6): (0.1, 0.2), ("ellipsoid", 2): (0.5, 0.05)}


def peer_xcsf(params, dim, trials, mutation=None):
    import xcsf

    p_mu, mu = mutation or MUTATION[params.condition, dim]
    rls = {"type": "rls_linear", "args": {"x0": 1, "scale_factor": 1000, "lambda": 1}}
    return xcsf.XCS(
        x_dim=dim,
        y_dim=1,
        n_actions=1,
        omp_num_threads=1,
        random_state=1,
        pop_init=False,
        max_trials=trials,
        perf_trials=10_000,
        pop_size=params.population_size,
        loss_func="mae",
        set_subsumption=False,
        theta_sub=20,
        e0=0.01,
        alpha=1,
        nu=5,
        beta=0.1,
        delta=0.1,
        theta_del=20,
        init_fitness=0.01,
        init_error=0,
        m_probation=10**9,
        ea={"select_type": "tournament", "select_size": 0.4, "theta_ea": 50, "lambda": 2, "p_crossover": 1}
        | {"err_reduc": 1, "fit_reduc": 0.1, "subsumption": True},
        action={"type": "integer"},
        condition={
            "type": "hyperrectangle_csr" if params.condition == "rectangle" else "hyperellipsoid",
            "args": {"eta": 0, "min": 0, "max": 1, "spread_min": 0.005, "sam": False, "p_mu": p_mu, "mu": mu},
        },
        prediction={"type": "constant"} if params.predictor == "constant" else rls,
    )


def peer_xcs(params, n_inputs):
    """Its rewards are 0 and 1, and it adapts its own mutation rate. What is left open gets the textbook's value."""
    import xcsf

    params = type(params).paper(**params.changed())
    return xcsf.XCS(
        x_dim=n_inputs,
        y_dim=1,
        n_actions=2,
        omp_num_threads=1,
        random_state=1,
        pop_init=False,
        pop_size=params.population_size,
        set_subsumption=False,
        e0=params.target_error / params.reward,
        **{name: getattr(params, name) for name in ("alpha", "nu", "beta", "delta")},
        theta_sub=int(params.theta_sub),
        theta_del=int(params.theta_del),
        init_fitness=params.initial_fitness,
        init_error=0,
        m_probation=10**9,
        ea={"select_type": "tournament", "select_size": 0.4, "theta_ea": 25, "lambda": 2, "p_crossover": 0.8}
        | {"err_reduc": 1, "fit_reduc": 0.1, "subsumption": True},
        action={"type": "integer"},
        condition={"type": "ternary", "args": {"bits": 1, "p_dontcare": params.dont_care}},
        prediction={"type": "constant"},
    )


def explore(peer, X, actions, labels):
    for x, action, label in zip(X, actions.tolist(), labels.tolist(), strict=True):
        peer.fit(x, action, float(action == label))


@numba.njit
def score_row_by_row(levels, labels, lengths, rule_labels, n_tests, attributes, allowed):
    """Correct rows of each list. A rule is left at its first failed test, and a list at its first match."""
    correct = np.zeros(len(lengths), np.int64)
    for i in range(len(lengths)):
        for row in range(len(labels)):
            for rule in range(lengths[i]):
                for test in range(n_tests[i, rule]):
                    if not allowed[i, rule, test, levels[row, attributes[i, rule, test]]]:
                        break
                else:
                    correct[i] += rule_labels[i, rule] == labels[row]
                    break
    return correct


def baseline_lists(n_lists=300, n_rules=10, n_tests=4, n_attributes=11):
    """Random lists over bits, in the form that `score_row_by_row` takes."""
    random, shape = np.random.default_rng(0), (n_lists, n_rules)
    attributes = random.random((*shape, n_attributes)).argsort()[..., :n_tests].astype(np.uint32)
    allowed = random.integers(2, size=(*shape, n_tests, 1)) == np.arange(2)
    return (np.full(n_lists, n_rules), random.integers(2, size=shape), np.full(shape, n_tests), attributes, allowed)


def population_lists(evolution):
    """The latest generation of a run in that form, with "any value" tests left out, and its accuracies."""
    lists = evolution.state.lists
    layout = evolution.layout
    first = layout.first_columns
    rows = evolution.state.progress.first_parent + np.arange(evolution.settings.population_size)
    shape = len(rows), lists.length[rows].max() + 1, len(first) - 1
    labels, n_tests = np.zeros((2, *shape[:2]), np.int64)
    attributes, allowed = np.zeros(shape, np.uint32), np.zeros((*shape, np.diff(first).max()), bool)
    for i, row in enumerate(rows):
        rules, default = decode_list(layout, evolution.encoding, lists, row)
        labels[i, : len(rules) + 1] = *(rule.label for rule in rules), default
        for j, rule in enumerate(rules):
            n_tests[i, j] = len(rule.conditions)
            for test, condition in enumerate(rule.conditions):
                passing = condition.passes(layout.levels[condition.attribute].edges[:-1])
                attributes[i, j, test], allowed[i, j, test, : len(passing)] = condition.attribute, passing
    return (lists.length[rows] + 1, labels, n_tests, attributes, allowed), evolution.state.scores["accuracy"][rows]
