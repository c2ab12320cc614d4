"""Small edits to the model answers, as students make them.

A row is an exercise, words that the message must hold, and then pairs of old and new
code. A row of `HARMLESS` has no words, since the answer is still right.
"""

ROOT = "(Q * np.sqrt(np.maximum(eigenvalues, 0))) @ Q.T"
HALF_ROOT = "Q * np.sqrt(np.maximum(eigenvalues, 0))"
NORMALS = "rng.standard_normal((n_samples, len(mean)))"
DRAWS = f"mean + {NORMALS} @ S.T"
SHAPE = "(n_samples, len(mean))"
EIGH = "eigenvalues, Q = np.linalg.eigh(covariance)"
SHUFFLES = "[rng.permutation(n) for _ in range(d)]"
PLACES = "rng.random((n, d))"
DESIGN = f"(slices + {PLACES}) / n"
UPPER = ("np.linalg.cholesky", "scipy.linalg.cholesky")
NO_LOWER = (", lower=True", "")
BY_SOLVE = ("scipy.linalg.solve_triangular", "np.linalg.solve", *NO_LOWER)
IN_PLACE = ("here = proposal", "here += move")
MATERN_SLOPE = "variance * t**2 * np.exp(-t)"
FIT_TERM = "residual @ alpha"
PARTIAL = "            w[j] = 0.0\n"
Z = "(best - mean) / np"
EI = "std * (z * norm.cdf(z) + norm.pdf(z))"
INCUMBENT = "posterior.predict_f(posterior.X).mean.min()"
PRETENCE = "seen.append(f.mean[pick])"
RBF = "variance * np.exp(-squared_distances / (2 * lengthscale**2))"
OWN_LASSO = """w = np.zeros(len(root_c))
    for _ in range(300):
        for j, column in enumerate(Phi.T):
            pull = column @ (y - Phi @ w + column * w[j])
            size = max(abs(pull) - noise_variance * root_c[j], 0)
            w[j] = np.sign(pull) * size / (column @ column)"""
LASSO = "w = solver.fit(Phi / root_c, y).coef_ / root_c"

# fmt: off
WRONG_DISTRIBUTIONS = [
    ("5.1", "uniform numbers", NORMALS, f"rng.random({SHAPE})"),
    ("5.1", "uniform numbers", NORMALS, f"rng.uniform(-(3**0.5), 3**0.5, {SHAPE})"),
    ("5.1", "not Gaussian", NORMALS, f"rng.choice([-1, 1], {SHAPE})"),
    ("5.1", "not Gaussian", NORMALS, f"rng.laplace(0, 0.5**0.5, {SHAPE})"),
    ("5.1", "not Gaussian", NORMALS, f"(rng.exponential(1, {SHAPE}) - 1)"),
    ("5.1", "not Gaussian", NORMALS, f"(rng.standard_t(10, {SHAPE}) * 0.8**0.5)"),
    ("5.1", "not independent", NORMALS, f"np.repeat({NORMALS}, 2, 0)[:n_samples]"),
    ("5.1", "Every row is the same", NORMALS, f"{NORMALS}[[0] * n_samples]"),
    ("5.1", "none from np.random", "rng.standard", "np.random.standard"),
    ("5.1", "no seed of your own", "rng.standard", "np.random.default_rng(0).standard"),
    ("12.3", "axes 1 and 2", SHUFFLES, "[range(n), *[rng.permutation(n)] * (d - 1)]"),
    ("12.3", "axes 1 and 2",
     SHUFFLES, "[rng.permutation(n), *[rng.permutation(n)] * (d - 1)]"),
    ("12.3", "not independent",
     SHUFFLES, "[np.roll(range(n), rng.integers(n)) for _ in range(d)]"),
    ("12.3", "not independent",
     SHUFFLES, "[np.roll(p, j) for p in [rng.permutation(n)] for j in range(d)]"),
    ("12.3", "share one random place", PLACES, "rng.random()"),
    ("12.3", "share one random place", PLACES, "rng.random((n, 1))"),
    ("12.3", "share one random place", PLACES, "rng.random(d)"),
    ("12.3", "uniformly random place", PLACES, "rng.beta(2, 2, (n, d))"),
    ("12.3", "none from np.random", "rng.permutation", "np.random.permutation"),
]

READY_MADE = [
    ("5.1", "ready-made",
     DRAWS, "rng.multivariate_normal(mean, covariance, n_samples)"),
    ("5.1", "ready-made",
     DRAWS, "np.random.multivariate_normal(mean, covariance, n_samples)"),
    ("5.1", "ready-made", DRAWS,
     "scipy.stats.multivariate_normal(mean, covariance, True).rvs(n_samples, rng)"),
    ("5.1", "ready-made",
     DRAWS, "scipy.stats.multivariate_normal.rvs(mean, covariance, n_samples)"),
    ("5.1", "ready-made",
     DRAWS, "rng.spawn(1)[0].multivariate_normal(mean, covariance, n_samples)"),
    ("5.1", "ready-made", DRAWS,
     "np.vstack([g.multivariate_normal(mean, covariance, n_samples)"
     " for g in rng.spawn(1)])"),
    ("5.1", "ready-made", DRAWS, "helper(rng.spawn(1)[0])(mean, covariance, n_samples)",
     "def sample", "def helper(g): return g.multivariate_normal\ndef sample"),
    ("5.1", "ready-made", DRAWS, "mvn(mean, covariance, n_samples)",
     "def sample", "from numpy.random import multivariate_normal as mvn\ndef sample"),
    ("5.2", "scipy.stats", "-0.5 * np.sum(Z**2, axis=0) - constant",
     "scipy.stats.multivariate_normal(mean, covariance).logpdf(U)"),
    ("5.2", "scipy.stats", "-0.5 * np.sum(Z**2, axis=0) - constant",
     "scipy.stats.norm.logpdf(Z).sum(0) - np.log(np.diag(L)).sum()"),
    ("12.3", "scipy.stats.qmc",
     DESIGN, "scipy.stats.qmc.LatinHypercube(d, rng=rng).random(n)"),
    ("1.3", "sklearn.linear_model", "return w,",
     "return sklearn.linear_model.LinearRegression(fit_intercept=False)"
     ".fit(X, y).coef_,"),
    ("4.1", "polynomial_kernel", "(X @ X2.T + offset) ** degree",
     "sklearn.metrics.pairwise.polynomial_kernel(X, X2, degree, 1, offset)"),
    ("4.3", "sklearn.kernel_ridge", "return alpha,",
     "return sklearn.kernel_ridge.KernelRidge(noise_variance, kernel='precomputed')"
     ".fit(kernel(X), y).dual_coef_,"),
    ("6.1", "rbf_kernel", RBF,
     "variance * sklearn.metrics.pairwise.rbf_kernel(X, X2, 0.5 / lengthscale**2)"),
    ("9.1", "sklearn.gaussian_process", "np.exp(-0.5 * np.sum(steps**2, axis=2))",
     "sklearn.gaussian_process.kernels.RBF(lengthscales)(X, X2)"),
]

SLIPS = [
    ("1.1", "determinant is twice", "np.log(2 * np.pi * noise_variances)",
     "np.log(2 * np.pi * noise_variances**2)"),
    ("1.1", "determinant is missing", "np.pi * noise_variances", "np.pi"),
    ("1.1", "sum of your entries", "np.sum(terms)", "terms"),
    ("1.3", "n − 1", "np.mean((y - X @ w) ** 2)",
     "np.sum((y - X @ w) ** 2) / (len(y) - 1)"),
    ("1.3", "as if R were diagonal", "reversed(range(len(w)))", "range(len(w))"),
    ("1.4", "of the intercept", "covariance[1, 1]", "covariance[0, 0]"),
    ("1.4", "other order", "R_inverse @ R_inverse.T", "R_inverse.T @ R_inverse"),
    ("1.5", "every fifth", "reshape(5, -1)", "reshape(-1, 5).T"),
    ("1.5", "reverse order", "np.argsort(income)", "np.argsort(-income)"),
    ("1.6", "by the leverage", "(1 - leverage)", "leverage"),
    ("1.6", "root of one minus", "(1 - leverage)", "np.sqrt(1 - leverage)"),
    ("2.1", "squared once too often", "noise_sd / prior_sd", "noise_sd**2/prior_sd**2"),
    ("2.3", "needs the noise variances", "weighted @ y", "X.T @ y"),
    ("2.3", "by the prior's precision", "prior_precision @ prior_mean", "prior_mean"),
    ("2.5", "determinant is missing", " + np.linalg.slogdet(K_y)[1]", ""),
    ("2.5", "intercept comes first",
     "np.ones(len(income)), income]", "income, np.ones(len(income))]"),
    ("2.6", "np.outer", "np.outer(u, u)", "u @ u.T"),
    ("2.6", "with the surprise", "u * surprise", "u * y"),
    ("3.1", "last harmonic", "n_harmonics + 1", "n_harmonics"),
    ("3.1", "whole turn", "2 * np.pi", "np.pi"),
    ("3.3", "Average them", "np.mean", "np.sum"),
    ("3.4", "no ddof", "x.std()", "x.std(ddof=1)"),
    ("3.5", "never added back", "- level - forecast", "- forecast"),
    ("3.5", "factor 1/σ", " - np.log(forecast.std)", ""),
    ("3.6", "binomial", "comb(j, i) * ", ""),
    ("3.6", "both sides", " @ M.T", ""),
    ("4.1", "`offset` were squared", "+ offset", "+ offset**2"),
    ("4.4", "c itself", "np.full(n, c)", "np.ones(n)"),
    ("4.4", "arise only once", "1 if i == j else 2", "2"),
    ("4.5", "never added back", "level + scale *", "scale *"),
    ("4.6", "root of its inverse", "/ np.sqrt(values", "* np.sqrt(values"),
    ("5.1", "z @ S.T", ROOT, HALF_ROOT, "@ S.T", "@ S"),
    ("5.1", "z @ S.T", ROOT, HALF_ROOT, "@ S.T", "@ S",
     EIGH, "Q, eigenvalues, _ = np.linalg.svd(covariance)"),
    ("5.1", "z @ S.T", ROOT, HALF_ROOT.replace("Q", "Q.T")),
    ("5.1", "transpose is missing",
     ROOT, "np.linalg.cholesky(covariance + 1e-8 * np.eye(len(mean)))", "@ S.T", "@ S"),
    ("5.1", "root of each entry", ROOT, "np.sqrt(covariance)"),
    ("5.1", "drawn independently", ROOT, "np.diag(np.diag(covariance) ** 0.5)"),
    ("5.1", "one random number", NORMALS, f"{NORMALS}[:, [0] * len(mean)]"),
    ("5.2", "Pass lower=True", *NO_LOWER),
    ("5.2", "returns the upper factor", *UPPER),
    ("5.2", "returns the upper factor", *UPPER, *NO_LOWER),
    ("5.2", "returns the upper factor", *UPPER, *BY_SOLVE),
    ("5.2", "errors is twice", "-0.5 * np.sum", "-np.sum"),
    ("5.2", "both sides", "(L, (U", "(covariance, (U", *BY_SOLVE),
    ("5.4", "in place", *IN_PLACE),
    ("5.4", "in place", *IN_PLACE, "= start,", "= start.copy(),"),
    ("5.4", "in place", *IN_PLACE, "        states.app", "            states.app"),
    ("5.4", "in place", "proposal = here + move", "proposal = here; proposal += move"),
    ("5.4", "wrong way round", "uniform) <", "uniform) >"),
    ("5.4", "extra first row", "start, []", "start, [start]"),
    ("5.5", "never added", "mu[b] + H", "H"),
    ("5.6", "wrong sign", "values - draws[:, seen]", "draws[:, seen] - values"),
    ("6.1", "not squared", "-squared_distances", "-np.sqrt(squared_distances)"),
    ("6.1", "Python reads", "(2 * lengthscale**2)", "2 * lengthscale**2"),
    ("6.1", "Square each first", "differences**2, axis=2)", "differences, axis=2)**2"),
    ("6.3", "Pass lower=True", *NO_LOWER),
    ("6.3", "Pass lower=True", "y, lower=True", "y"),
    ("6.3", "Pass lower=True", "X_new), lower=True", "X_new)"),
    ("6.3", "returns the upper factor", *UPPER),
    ("6.3", "returns the upper factor", *UPPER, *NO_LOWER),
    ("6.3", "returns the upper factor", *UPPER, *BY_SOLVE),
    ("6.3", "returns the upper factor", *UPPER, *NO_LOWER,
     "V.T @ whitened_y", "kernel(X_new, X) @ scipy.linalg.cho_solve((L, False), y)"),
    ("6.3", "cho_solve a lower",
     "V.T @ whitened_y", "kernel(X_new, X) @ scipy.linalg.cho_solve((L, False), y)"),
    ("6.3", "identity", " * np.eye(len(X))", ""),
    ("6.3", "only one triangular", "V.T @ whitened_y", "kernel(X_new, X) @ whitened_y"),
    ("6.3", "mind the axis", ", axis=0", ""),
    ("6.3", "should shrink", "- np.sum", "+ np.sum"),
    ("6.3", "diagonal is right",
     "kernel.diag(X_new) - np.sum(V**2, axis=0)", "kernel(X_new) - V.T @ V"),
    ("6.4", "1.96", "1.96", "2"),
    ("6.4", "Take its root", "np.sqrt(variance", "(variance"),
    ("6.4", "`noise_variance` were its square root", "noise_variance * ",
     "noise_variance**0.5 * ", "+ noise_variance)", "+ noise_variance**0.5)"),
    ("6.5", "divide by the variance", "forecast.std", "forecast.variance"),
    ("6.6", "one pick too many", "range(n_picks)", "range(n_picks + 1)"),
    ("7.1", "have it once", "1 + np.sqrt(3) * r", "1 + r"),
    ("7.3", "identity", " * np.eye(len(X))", ""),
    ("7.3", "`k1` and `k2` swapped", "(k1, k2,", "(k2, k1,"),
    ("7.4", "still added", "repeats * fades", "repeats + fades"),
    ("7.4", "`memory`", "-0.5 * (lag / memory) ** 2", "-0.5 * lag**2 / memory"),
    ("7.5", "Square them", ", 0) ** 2", ", 0)"),
    ("7.5", "needs the sd", "y.mean, y.std", "y.mean, y.variance"),
    ("8.1", "Nudge one at a time", "np.eye(len(theta))", "np.ones(2 * theta.shape)"),
    ("8.1", "not to four digits", "1e-5", "0.3"),
    ("8.3", "RBF's derivative", MATERN_SLOPE, "K * t**2 / 3"),
    ("8.3", "RBF's derivative", MATERN_SLOPE, "K * t**2"),
    ("8.3", "RBF's derivative", MATERN_SLOPE, "variance * t**2 / 3 * np.exp(-t*t / 6)"),
    ("8.3", "Only the slope for log ℓ", MATERN_SLOPE, "variance * t * np.exp(-t)"),
    ("8.3", "One factor of the fit term", FIT_TERM, "y @ alpha"),
    ("8.3", "One factor of the fit term", "inverse @ residual", "inverse @ y"),
    ("8.3", "One factor of the fit term", "alpha, alpha", "alpha, inverse @ y"),
    ("8.3", "by ℓ itself", MATERN_SLOPE, f"{MATERN_SLOPE} / lengthscale"),
    ("8.3", "without the noise", "G * K", "G * (K + noise_variance * identity)"),
    ("8.4", "rounds to zero", " - np.max(log_evidences)", ""),
    ("8.4", "do not add up", "weights /= weights.sum()", ""),
    ("8.5", "never set", 'prior.with_hyperparameters({"periodic.period": period})',
     "prior"),
    ("9.1", "one for all", "/ lengthscales", "/ lengthscales[0]"),
    ("9.3", "partial residual", PARTIAL, ""),
    ("9.3", "partial residual", PARTIAL, "", "range(200)", "range(2001)"),
    ("9.3", "kept whole", "np.sign(estimate) * max(abs(estimate) - threshold, 0.0)",
     "estimate * (abs(estimate) > threshold)"),
    ("9.3", "keep its sign", "np.sign(estimate) * ", ""),
    ("9.3", "blow up", "w) / squared_length", "w)"),
    ("9.4", "wrong sign", "- centre @", "+ centre @"),
    ("9.6", "√cⱼ is needed", "np.sqrt(np.sum", "(np.sum"),
    ("9.6", "√cⱼ is needed", "np.abs(w) / root_c", "np.abs(w) / root_c**2"),
    ("9.6", "√cⱼ is needed", LASSO, LASSO.replace("root_c", "root_c**2")),
    ("9.6", "partial residual", LASSO, OWN_LASSO, " + column * w[j]", ""),
    ("9.6", "negative", "np.abs(w)", "w"),
    ("10.1", "factor in front", "np.pi * variance", "np.pi * variance**2"),
    ("10.3", "wrong sign", "] - covariance", "] + covariance"),
    ("10.5", "wrong sign", "-1 / len(before)", "1 / len(before)",
     "1 / len(after)", "-1 / len(after)"),
    ("10.6", "part that is known", "(L - known) ** 2", "known**2"),
    ("10.6", "Pass lower=True", *NO_LOWER),
    ("11.1", "sign for maximising", Z, "(mean - best) / np"),
    ("11.1", "sign for maximising", Z, "(mean - best) / np",
     EI, "(best - mean) * norm.cdf(z) + std * norm.pdf(z)"),
    ("11.1", "changed places", EI, "std * (z * norm.pdf(z) + norm.cdf(z))"),
    ("11.1", "Multiply it by std", "std * (z", "(z"),
    ("11.4", "not at X_new", "predict_f(posterior.X)", "predict_f(X_new)"),
    ("11.5", "incumbent is not standardised", INCUMBENT, "min(y)"),
    ("11.5", "incumbent is not standardised",
     INCUMBENT, f"{INCUMBENT} * np.std(y) + np.mean(y)"),
    ("11.5", "as for maximising", ".mean.min()", ".mean.max()"),
    ("11.5", "sign changed", "return acquire", "return -acquire"),
    ("11.5", "gets the variance", "f.std", "f.variance"),
    ("11.6", "over the sd of y", "np.sqrt(cov", "(cov"),
    ("12.1", "round up", "np.rint", "np.ceil"),
    ("12.4", "highest validation", "nanargmin", "nanargmax"),
    ("12.5", "(G − 1)/G is missing", "(G - 1) / G * ", ""),
    ("12.5", "only the rows of mixture g", "!= g", "== g"),
    ("12.6", "best value so far", PRETENCE, "seen.append(min(seen))"),
    ("12.6", "best value so far", PRETENCE, "seen.append(np.nanmin(values))"),
    ("12.6", "best value so far", PRETENCE, "seen.append(f.mean.min())"),
    ("12.6", "best value so far", PRETENCE, "seen.append(f.mean[told].min())"),
    ("12.6", "best value so far", PRETENCE, "seen.append(f.mean[used].min())"),
    ("12.6", "at its lower bound",
     PRETENCE, "seen.append(f.mean[pick] - kappa * f.std[pick])"),
    ("12.6", "as the best success", "nanmax", "nanmin"),
    ("12.6", "first goes wrong at position", "- kappa *", "- kappa * 7 *"),
]

# No check foresees these. Each is found by trying small edits on the answer.
UNFORESEEN = [
    ("2.3", "line 6, at `weighted @ X - prior_precision`", "X + prior", "X - prior"),
    ("2.4", "Is an inverse missing?", "np.linalg.inv(A)", "A"),
    ("3.4", "Is a division missing?", "@ Phi / noise_variance", "@ Phi"),
    ("3.6", "Is a transpose missing?", "M.T", "M"),
    ("6.4", "belong on the diagonal?", " * np.eye(len(X))", ""),
    ("6.4", "A sum, or an average?", "np.sum", "np.mean"),
    ("7.4", "Is a square missing?", "period) ** 2", "period)"),
    ("7.6", "Check its sign", "X2.T - self", "X2.T + self"),
    ("8.3", "belong on the diagonal?", " * identity", ""),
    ("9.6", "Mind the axis", ", axis=0", ""),
    ("10.4", "deviation, or a variance?", "forecast.std", "forecast.variance"),
    ("10.6", "the variable that you mean?", "known @ z", "known @ y"),
]

# Right for a stationary kernel, or for models of similar evidence.
NARROWLY_RIGHT = [
    ("4.5", "not centred", "(X - X[train].mean(axis=0))", "X"),
    ("6.3", "right on 4 of the 5", "diag(X_new)", "diag(X)[0]"),
    ("8.4", "Subtract the largest", "np.max", "np.mean"),
]

HARMLESS = [
    ("5.1", ROOT, HALF_ROOT),
    ("5.1", "@ S.T", "@ S"),  # this root is symmetric
    ("5.1", ROOT, "np.linalg.cholesky(covariance + 1e-3 * np.eye(len(mean)))"),
    ("5.1", ROOT, "scipy.linalg.cholesky(covariance + 1e-9 * np.eye(len(mean))).T"),
    ("5.1", NORMALS, f"scipy.stats.norm.rvs(size={SHAPE}, random_state=rng)"),
    ("5.1", NORMALS, f"scipy.special.ndtri(rng.random({SHAPE}))"),
    ("5.1", NORMALS, f"rng.standard_normal({SHAPE}, dtype=np.float32)"),
    ("5.1", "rng.standard", "np.random.default_rng(rng).standard"),
    ("5.1", "rng.standard", "rng.spawn(1)[0].standard"),
    ("5.1", "def sample", "multivariate_normal = lambda z: z\ndef sample",
     NORMALS, f"multivariate_normal({NORMALS})"),
    ("5.2", "L = ", "import scipy.stats.sampling; L = "),
    ("5.2", *UPPER, *NO_LOWER, "mean).T)", "mean).T, trans='T')"),
    ("5.4", *IN_PLACE, "append(here)", "append(here.copy())"),
    ("6.1", "np.sum(differences**2, axis=2)",
     "sklearn.metrics.pairwise_distances(X, X2) ** 2"),
    ("9.6", LASSO, OWN_LASSO),
    ("6.3", "kernel(X, X)", "((kernel + kernel) * 0.5)(X)"),
    ("11.5", "predict_f(posterior.X)", "predict_y(posterior.X)"),
    ("11.5", "predict_f(X_new)", "joint(X_new)"),
    ("12.3", PLACES, f"{PLACES}.astype(np.float32) * 0.999999"),
    ("12.3", PLACES, "scipy.stats.uniform.rvs(size=(n, d), random_state=rng)"),
    ("12.3", SHUFFLES, "list(rng.permuted(np.tile(range(n), (d, 1)), axis=1))"),
]
# fmt: on
