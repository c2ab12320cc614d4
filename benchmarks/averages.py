"""The sd of `average` on many points, over the one that every pair of them gives."""

import numpy as np

from gplib import GP, neighbours
from gplib._numerics import sums
from gplib.kernels import RBF, Matern

N_POINTS = 40_000
CASES = {  # the kernel, the noise variance, the rows, the columns, and the solver
    "a smooth map": (RBF(0.2), 0.01, 300, 2, GP.condition),
    "a rough map": (Matern(0.02, nu=0.5), 0.01, 1000, 2, GP.condition),
    "all but white": (Matern(0.001, nu=0.5), 0.01, 300, 2, GP.condition),
    "a simulator": (RBF(0.8), 0.0, 200, 6, GP.condition),
    "twenty inputs": (Matern(1.5), 0.01, 1000, 20, GP.condition),
    "neighbours, a map": (Matern(0.02, nu=1.5), 0.01, 30_000, 2, neighbours.condition),
    "neighbours, a table": (Matern(0.4, nu=1.5), 0.01, 30_000, 5, neighbours.condition),
}

if __name__ == "__main__":
    limits = sums.EXACT_POINTS, sums.EXACT_PAIRS
    for name, (kernel, noise, n, d, condition) in CASES.items():
        X, points = np.split(np.random.default_rng(0).random((n + N_POINTS, d)), [n])
        posterior, sds = condition(GP(kernel, noise), X, np.zeros(n)), []
        for sums.EXACT_POINTS, sums.EXACT_PAIRS in (limits, (10**6, 10**6)):
            sds.append(posterior.average(points).std)
        print(f"{name:20} {sds[0] / sds[1]:.3f}", flush=True)
