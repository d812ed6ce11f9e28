"""How much each column matters to a fitted regressor."""

from collections.abc import Callable

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.estimators.regression.input_encoding import InputEncoding


def total_effects(predict: Callable[[Array], Array], inputs: InputEncoding, used: set[int]) -> Array:
    """Return each `used` column's total effect (Sobol), with the columns drawn independently from their summaries."""
    random = np.random.default_rng(0)
    values = np.tile(inputs.summaries[1:-1], (4, 1))
    table = random.permuted(values, axis=0)
    others = random.permuted(values, axis=0)
    before = predict(table)
    effects = np.zeros(table.shape[1])
    for index in used:
        changed = table.copy()
        changed[:, index] = others[:, index]
        effects[index] = np.mean((predict(changed) - before) ** 2)
    for correction in inputs.corrections:  # the summaries are too coarse for a rare region
        effect = 2 * correction.share * (1 - correction.share) * np.mean(correction.effects**2)
        indices = [span.column for span in correction.region if span.column in used]
        effects[indices] = effects[indices].clip(effect)
    return effects
