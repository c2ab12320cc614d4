"""Timing rivals fairly: in one run, in turn, by CPU time."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

Job = Callable[[], Any]


def interleaved(
    jobs: dict[str, Job], rounds: int, clock: Callable[[], float] = time.process_time
) -> dict[str, float]:
    """Each job's median time, taking turns so that all meet the same conditions."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            start = clock()
            job()
            times[name].append(clock() - start)
    return {name: float(np.median(seconds)) for name, seconds in times.items()}


def show(title: str, seconds: dict[str, float], unit: str) -> None:
    ratios = ", ".join(f"{k} {v / seconds[unit]:.2f}" for k, v in seconds.items())
    print(f"{title}: {ratios}  (1 = {1000 * seconds[unit]:.1f} ms)", flush=True)


def race(title: str, ours: Job, theirs: Job, tolerance: float | None = 1e-6) -> None:
    """Time both. With a `tolerance`, first check that they give the same answer."""
    answer, expected = ours(), theirs()
    if tolerance is not None:
        np.testing.assert_allclose(answer, expected, atol=tolerance)
    jobs = {"gplib": ours, "rival": theirs}
    is_quick = sum(interleaved(jobs, 1).values()) < 0.1
    show(title, interleaved(jobs, 21 if is_quick else 5), "rival")
