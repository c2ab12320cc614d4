"""Running Metropolis chains over hyperparameters: their starts and their steps."""

import warnings
from collections.abc import Callable, Mapping

import numpy as np

from gplib._inputs import checks
from gplib._numerics.search.problem import Problem
from gplib._numerics.search.sizes import typical_model
from gplib._numerics.search.starts import starts
from gplib._progress import progress_bar
from gplib._types import Matrix, Seed, Sizes, Value, Vector
from gplib.evidence.hyperpriors import Independent, LogNormal, beliefs
from gplib.evidence.learning import ConvergenceWarning
from gplib.gp import GP
from gplib.kernels._roles import DISTANCE, PLACE
from gplib.mcmc import metropolis, split_r_hat

FIRST_STEP = 0.1
MAX_R_HAT = 1.1
HOPELESS = 50.0  # nats below the best start: a chain from there may never arrive


def sample(
    problem: Problem,
    given: Mapping[str, LogNormal],
    n_steps: int,
    n_chains: int,
    rng: Seed,
) -> tuple[Independent, Matrix]:
    """The hyperprior, with weak beliefs where none is `given`, and the chains."""
    checks.as_count(n_steps, "n_steps", minimum=4)
    checks.as_count(n_chains, "n_chains", minimum=1)
    if not problem.free:
        raise ValueError("fixed lists every hyperparameter. Use condition instead.")
    first = (starts(problem, n_chains) * n_chains)[:n_chains]
    weak = beliefs("sampling", problem, sizes(problem, first[0]))
    hyperprior = Independent(problem, {**weak, **given})
    return hyperprior, draw(problem, hyperprior, first, n_steps, rng)


def judged(hyperprior: Independent, points: Matrix) -> dict[str, float]:
    """Each hyperparameter's R̂, on the scale on which the chains move."""
    r_hat = {
        k: float(v.max()) for k, v in hyperprior.split(split_r_hat(points)).items()
    }
    if unsettled := [name for name in r_hat if not r_hat[name] <= MAX_R_HAT]:
        message = f"The chains disagree about {unsettled}. Raise n_steps."
        warnings.warn(message, ConvergenceWarning, stacklevel=4)
    return r_hat


def sizes(problem: Problem, best: GP) -> Sizes:
    """A size that suits the data, for each hyperparameter that has a logarithm."""
    signed = {"mean", *(name for name, (role, _) in problem.roles.items() if role.unit)}
    typical = typical_model(problem).hyperparameters
    found = {k: typical[k] for k in problem.free if k not in signed}
    found |= {k: best.hyperparameters[k] for k in problem.in_the_mean if k in found}
    for name, (role, _) in problem.in_the_kernel.items():
        if role is DISTANCE:  # a kernel may measure distance in its own way
            own = best.hyperparameters[name]
            found[name] = np.clip(found[name], own / 30, own * 30)
    return found


def draw(
    problem: Problem, hyperprior: Independent, models: list[GP], n_steps: int, rng: Seed
) -> Matrix:
    """A chain from each start, in proportion to evidence × hyperprior."""
    places = {name: 1 for name, (role, _) in problem.roles.items() if role is PLACE}
    is_place = hyperprior.flat(places)

    def log_density(point: Vector) -> float:
        bar.update()
        try:
            height = problem.infer(hyperprior.model(point)).log_evidence
        except ValueError:  # the data or a kernel refuse the model
            return -np.inf
        height += hyperprior.log_density(point)[0]
        return height - float(is_place @ (point / 2) ** 2) / 2

    with progress_bar("Sampling hyperparameters", "steps") as bar:
        first = np.array([hyperprior.point(model) for model in models])
        heights = np.array([log_density(point) for point in first])
        if heights.max() == -np.inf:
            problem.infer(problem.prior)  # says why, unless the given values will do
            first[:] = hyperprior.point(problem.prior)
        hopeful = np.resize(first[heights >= heights.max() - HOPELESS], first.shape)
        # The data may pin a mean down so tightly that it would hold back every move.
        best, steps = first[heights.argmax()], np.full(first.shape[1], FIRST_STEP)
        for j in np.flatnonzero(hyperprior.flat(dict.fromkeys(problem.in_the_mean, 1))):
            h = 1e-3 * np.eye(len(best))[j]
            bend = 2 * heights.max() - log_density(best + h) - log_density(best - h)
            steps[j] *= 1 / np.sqrt(np.clip(bend / 1e-6, 1, 1e16))
        return adaptive_chains(log_density, hopeful, n_steps, rng, steps)


def adaptive_chains(
    log_density: Callable[[Vector], float],
    points: Matrix,
    n_steps: int,
    rng: Seed,
    steps: Value = FIRST_STEP,
) -> Matrix:
    """A Metropolis chain from each row of `points`, in shape (chains, n_steps, d).

    A warm-up, which is discarded, shapes the moves like the target. They are then
    frozen, because a chain that went on adapting would not have the right target.
    """
    generator, d = np.random.default_rng(rng), points.shape[1]

    def run(start: Vector, root: Matrix, length: int) -> Matrix:
        # Round steps in u are steps of covariance root rootᵀ in x = start + root u.
        def in_u(u: Vector) -> float:
            return log_density(start + root @ u)

        chain = metropolis(in_u, np.zeros(d), length, 1.0, generator)
        moves: Matrix = chain.samples @ root.T
        return start + moves

    root = steps * np.eye(d)
    for length in (25, 25, 50, 50, 100, 100, 50 * d):
        chains = np.array([run(start, root, length) for start in points])
        points = chains[:, -1]
        within = np.mean([np.cov(chain[length // 3 :].T) for chain in chains], axis=0)
        # 2.4² / d suits a Gaussian. The last term shrinks moves that were all refused.
        root = np.linalg.cholesky(2.4**2 / d * within + 0.02 * root @ root.T)
    return np.array([run(start, root, n_steps) for start in points])
