"""Error, set-size and fitness updates of a match set (Stalph et al. 2012, eqs. 2 to 5)."""

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.checked import public
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd.bits import larger, signed

# Keeps Σκ above 0 when every member is hopeless.
SMALLEST_ACCURACY = 1e-200


@public(
    numerosity="int[N]",
    members="int[m]<N",
    observed="float64[m+]",
    experience="int[N]!",
    error="float64[N]!",
    set_size="float64[N]!",
)
def update_errors(
    members: Array, observed: Array, beta: float, numerosity: Array, experience: Array, error: Array, set_size: Array
) -> int:
    """Count one more sample for each member, and update its error (eq. 2) and set size (eq. 3).

    `members`, integer (m,), lists slots, and `observed`, float64 (m,), their errors on this sample.
    `numerosity` and `experience` are integer (N,), `error` and `set_size` float64 (N,); the last three change.
    Both estimates are plain means at first, and move at the rate `beta` once that exceeds 1/experience.
    Returns the number of copies in the set.

    Examples
    --------
    >>> experience, error, set_size = np.array([1]), np.array([0.5]), np.array([1.0])
    >>> update_errors(np.array([0]), np.array([1.5]), 0.1, np.array([3]), experience, error, set_size)
    3
    >>> experience.item(), error.item(), set_size.item()
    (2, 1.0, 2.0)
    """
    copies = 0
    for slot in members:
        copies += signed(numerosity[slot])
    move_errors(members, observed, beta, True, copies, experience, error, set_size)
    return copies


@kernel
def move_errors(
    members: Array,
    observed: Array,
    beta: float,
    averaging: bool,
    copies: int,
    experience: Array,
    error: Array,
    set_size: Array,
) -> None:
    """Set sizes start as plain means, at the rate 1/experience. With `averaging`, so do errors."""
    for position in range(len(members)):
        slot = members[position]
        experience[slot] += 1
        rate = larger(1.0 / experience[slot], beta)
        error[slot] += (rate if averaging else beta) * (observed[position] - error[slot])
        set_size[slot] += rate * (copies - set_size[slot])


@public()
def accuracy(error: float, target_error: float, alpha: float, nu: float) -> float:
    """Return the accuracy κ of a rule with the error ε (eq. 4).

    It is 1 up to the target error ε0, and α·(ε0/ε)^ν above it. It is never below 1e-200.

    Examples
    --------
    >>> accuracy(0.02, 0.01, 1.0, 5.0)
    0.03125
    """
    ratio = target_error / larger(error, target_error)
    squared = ratio * ratio
    power = squared * squared * ratio if nu == 5.0 else ratio**nu  # pow would cost a third of an iteration
    if alpha != 1.0:
        power *= alpha if error > target_error else 1.0
    return larger(power, SMALLEST_ACCURACY)


@public(numerosity="int[N]", members="int[m]<N", error="float64[N]", fitness="float64[N]!", scratch="float64[m+]!")
def update_fitness(
    members: Array,
    numerosity: Array,
    error: Array,
    fitness: Array,
    target_error: float,
    alpha: float,
    nu: float,
    beta: float,
    scratch: Array,
) -> float:
    """Move each member's fitness towards its share of Σκ·num (eq. 5). Returns the change in total fitness.

    `members` is integer (m,), `numerosity` integer (N,), `error` and `fitness` float64 (N,), and `scratch`
    float64 (m,). `target_error`, `alpha` and `nu` give each member's κ, as in `accuracy`, and num is its numerosity.
    `beta` is the rate at which the fitness moves. Changes `fitness` and `scratch`.

    Examples
    --------
    >>> members, numerosity, error, fitness = np.arange(2), np.array([1, 3]), np.zeros(2), np.zeros(2)
    >>> update_fitness(members, numerosity, error, fitness, 0.01, 1.0, 5.0, 0.5, np.zeros(2))
    0.5
    >>> fitness.tolist()
    [0.125, 0.375]
    """
    if nu == 5.0:  # a loop that might call pow keeps nothing in registers
        total = _set_shares(members, numerosity, error, target_error, alpha, 5.0, scratch)
    else:
        total = _set_shares(members, numerosity, error, target_error, alpha, nu, scratch)
    return move_fitness(members, fitness, scratch, total, beta)


@kernel
def _set_shares(
    members: Array, numerosity: Array, error: Array, target_error: float, alpha: float, nu: float, shares: Array
) -> float:
    """Write each member's κ·num, and return their sum."""
    total = 0.0
    for position in range(len(members)):
        slot = members[position]
        shares[position] = accuracy(error[slot], target_error, alpha, nu) * numerosity[slot]
        total += shares[position]
    return total


@kernel
def move_fitness(members: Array, fitness: Array, shares: Array, total: float, beta: float) -> float:
    inverse = 1.0 / total
    change = 0.0
    for position in range(len(members)):
        slot = members[position]
        step = beta * (shares[position] * inverse - fitness[slot])
        fitness[slot] += step
        change += step
    return change
