"""Time by the clock with numpy's default threads, as a multiple of that on one thread.

The other benchmarks allow one thread. This shows what a user who sets nothing gets, on
an idle machine and beside a program that keeps one core busy.
"""

import subprocess
import sys
import time

import numpy as np
from threadpoolctl import ThreadpoolController
from timing import Job, interleaved

from gplib import GP, find_kernel, fit
from gplib.bo import Optimizer, Real
from gplib.course import datasets
from gplib.kernels import RBF

rng = np.random.default_rng(0)
X = rng.uniform(-2, 2, (6000, 6))
y = np.sin(2 * X[:, 0]) + X[:, 1] + 0.1 * rng.standard_normal(len(X))
SPACE = dict.fromkeys("abc", Real(0, 1))


def bowl(a: float, b: float, c: float) -> float:
    return (a - 0.3) ** 2 + b * c


JOBS: dict[str, Job] = {
    "fit, 400 rows": lambda: fit(X[:400], y[:400]),
    "fit, 3,000 rows": lambda: fit(X[:3000], y[:3000]),
    "find_kernel, 100 rows": lambda: find_kernel(*datasets.nile()),
    "Optimizer, 40 evaluations": lambda: Optimizer(SPACE, rng=0).run(bowl, 40),
    "condition, 6,000 rows": lambda: GP(RBF(), 0.01).condition(X, y),
}


def compare(machine: str) -> None:
    on_one_thread = ThreadpoolController().wrap(limits=1)
    for name, job in JOBS.items():
        jobs = {"default": job, "single": on_one_thread(job)}
        seconds = interleaved(jobs, 3, time.perf_counter)
        ratio = seconds["default"] / seconds["single"]
        print(f"{machine}: {name}: {ratio:.2f}", flush=True)


if __name__ == "__main__":
    compare("idle")
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        try:
            compare("one core busy")
        finally:
            busy.kill()
