"""The smallest smooth curve that stays above a bound, for corrections that must not leave a kink."""

import numpy as np
from scipy.optimize import LinearConstraint, minimize

from motion.skeleton import Array


def least_above(bound: Array, basis: Array, cost: Array) -> Array:
    """Sums the columns of `basis`, each at a price of `cost` times its weight squared. `bound` is in metres."""

    def price(weights: Array, /) -> tuple[float, Array]:
        return float(cost @ weights**2), 2 * cost * weights

    # Solved in centimetres, the scale that the solver's tolerances suit.
    result = minimize(
        price,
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
