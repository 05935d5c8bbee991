"""Logistic regression, for fitting a calibration and for judging one."""

import numpy as np


def sigmoid(log_odds: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(log_odds / 2)) / 2


def fit_logistic(
    design: np.ndarray,
    target: np.ndarray,
    weights: np.ndarray | float,
    penalty: np.ndarray,
    offset: np.ndarray | float = 0,
    ridge: float = 0.1,
) -> np.ndarray:
    """Weighted logistic regression by Newton's method. A slight ridge keeps separable data finite."""
    penalty = penalty + ridge * np.eye(len(penalty))
    coefficients = np.zeros(len(penalty))
    for _ in range(100):
        risks = sigmoid(design @ coefficients + offset)
        # einsum sums in one fixed order, where a BLAS product's last digits depend on its threads.
        gradient = np.einsum("ij,i->j", design, weights * (target - risks)) - penalty @ coefficients
        curvature = np.einsum("ij,ik->jk", design * (weights * risks * (1 - risks))[:, None], design) + penalty
        step = np.linalg.solve(curvature, gradient)
        coefficients += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-8:
            break
    return coefficients
