"""Confidence intervals for the results of trials."""

import math

Z = 1.959963984540054  # the normal quantile for 95%


def wilson(successes: int, trials: int) -> tuple[float, float]:
    """The 95% Wilson score interval of a rate of success.

    >>> [round(end, 4) for end in wilson(81, 263)]
    [0.2553, 0.3662]
    """
    if not trials:
        return 0.0, 1.0
    centre = (successes + Z**2 / 2) / (trials + Z**2)
    half = Z * math.sqrt(successes * (trials - successes) / trials + Z**2 / 4) / (trials + Z**2)
    return (centre - half if successes else 0.0), (centre + half if successes < trials else 1.0)
