"""What acting on risks is worth: the decision curve. The outcome is the hour's label."""

import numpy as np

_MULTIPLES_OF_PREVALENCE = np.linspace(0.2, 6, 30)


def decision_thresholds(labels: np.ndarray) -> np.ndarray:
    thresholds = labels.mean() * _MULTIPLES_OF_PREVALENCE
    return thresholds[thresholds < 1]


def net_benefit(labels: np.ndarray, risks: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """True alarms less false ones weighed at each threshold's odds, for each hour (Vickers and Elkin, 2006).

    A rule with no risks gives its alarms as 0 and 1.
    """
    true, false = (
        len(group) - np.searchsorted(np.sort(group), thresholds, "right") for group in (risks[labels], risks[~labels])
    )
    return (true - false * thresholds / (1 - thresholds)) / len(labels)
