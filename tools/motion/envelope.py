"""The smallest smooth curve that stays above a bound, for corrections that must not leave a kink."""

import numpy as np
from scipy.optimize import LinearConstraint, minimize

from motion.skeleton import Array


def least_above(bound: Array, basis: Array, cost: Array) -> Array:
    """The cheapest weighted sum of the columns of `basis` that is nowhere below `bound`, which is in metres.

    Each column costs its entry in `cost` times the square of its weight. This is a quadratic programme.
    """

    def cost_and_gradient(weights: Array, /) -> tuple[float, Array]:
        return float(cost @ weights**2), 2 * cost * weights

    # The problem is solved in centimetres, since the solver's tolerances suit that scale.
    result = minimize(
        cost_and_gradient,
        np.zeros(len(cost)),
        jac=True,
        constraints=LinearConstraint(basis, lb=100 * bound),
        method="SLSQP",
        tol=1e-8,
    )
    if not result.success:
        raise ValueError(f"no smooth curve clears the bound: {result.message}")
    curve: Array = basis @ result.x / 100
    return curve
