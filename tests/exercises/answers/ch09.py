"""Other ways to answer chapter 9's exercises, right and wrong."""

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.linear_model import Lasso


def kernel_by_product(A, B, scales, height):
    factors = [
        np.exp(-(np.subtract.outer(a, b) ** 2) / (2 * scale**2))
        for a, b, scale in zip(A.T, B.T, scales, strict=True)
    ]
    return height * np.prod(factors, axis=0)


def lasso_by_gradient(Phi, y, penalty):
    step, w = 0.5 / np.linalg.norm(Phi, 2) ** 2, np.zeros(Phi.shape[1])
    for _ in range(1000):
        w = w + 2 * step * Phi.T @ (y - Phi @ w)
        w -= np.clip(w, -step * penalty, step * penalty)
    return w


def lasso_by_sklearn(Phi, y, penalty):
    return Lasso(penalty / (2 * len(y)), fit_intercept=False).fit(Phi, y).coef_


def in_units(times=1, power=-1, shift=True):
    def answer(X, y, penalty):
        Z = (X - X.mean(axis=0)) / X.std(axis=0)
        w = lasso_by_sklearn(Z, y - y.mean(), times * penalty) * X.std(axis=0) ** power
        return w, np.mean(y - X @ w) if shift else y.mean()

    return answer


def dependence_by_rows(posterior, j, values):
    curves = []
    for row in posterior.X:
        line = np.tile(row, (len(values), 1))
        line[:, j] = values
        curves.append(posterior.predict_y(line).mean)
    return np.mean(curves, axis=0)


def dependence_at_the_average(posterior, j, values):
    line = np.tile(posterior.X.mean(axis=0), (len(values), 1))
    line[:, j] = values
    return posterior.predict_f(line).mean


def reweight(times=1, scale_back=True):
    def answer(Phi, y, noise, variances):
        K_y = Phi @ np.diag(variances) @ Phi.T + noise * np.eye(len(y))
        root = np.sqrt(np.diag(Phi.T @ np.linalg.inv(K_y) @ Phi))
        if scale_back:
            return abs(lasso_by_gradient(Phi, y, 2 * times * noise * root)) / root
        return abs(lasso_by_sklearn(Phi / root, y, 2 * noise)) / root

    return answer


RIGHT = {
    "9.1": [kernel_by_product],
    "9.3": [lasso_by_gradient],
    "9.4": [in_units()],
    "9.5": [dependence_by_rows],
    "9.6": [reweight()],
}

# Each wrong answer, with words that its message must hold.
WRONG = {
    "9.1": [
        (lambda A, B, s, v: kernel_by_product(A, B, np.sqrt(s), v), "has ℓ²"),
        (lambda A, B, s, v: v * np.exp(-(cdist(A / s, B / s) ** 2)), "The ½"),
        (lambda A, B, s, v: kernel_by_product(A, B, 1 / s, v), "You multiply"),
    ],
    "9.3": [
        (lambda Phi, y, g: lasso_by_gradient(Phi, y, 2 * g), "twice too large"),
        (
            lambda Phi, y, g: lasso_by_gradient(Phi, y, g * sum(Phi**2)),
            "squared length",
        ),
        (lambda Phi, y, g: np.linalg.lstsq(Phi, y, rcond=None)[0], "least squares"),
        (lasso_by_sklearn, "calls into sklearn.linear_model"),
    ],
    "9.4": [
        (in_units(times=2, power=1, shift=False), "both still wrong"),
        (in_units(times=2), "twice too large"),
        (in_units(power=1), "smaller weight"),
        (in_units(shift=False), "centred inputs"),
    ],
    "9.5": [
        (dependence_at_the_average, "average row"),
        (lambda p, j, values: dependence_by_rows(p, j - 1, values), "wrong column"),
    ],
    "9.6": [
        (reweight(times=0.5), "half what it should be"),
        (reweight(scale_back=False), "Scale the lasso's weights back"),
    ],
}
