# %% our next data set is a map of 125,899 heights
N_HEIGHTS = 125_899

# %% about 30,000 times as long as those 4,000
assert len(y) == N_HEIGHTS and round(len(y) ** 2 * 8 / 1e9) == 127
assert round((len(y) / 4000) ** 3, -4) == 30_000
assert 0.07 < places[1, 0] < 0.08 < places[403, 1] < 0.095

# %% so they are 0.8 and 0
steps = Matern(-1 / np.log(0.8), nu=0.5)([1.0, 2.0, 0.0])
assert np.allclose(steps[:2], [[1, 0.8, 0.8], [0.8, 1, 0.64]])
assert np.allclose(np.linalg.solve(steps[:2, :2], steps[:2, 2]), [0.8, 0])

# %% With little noise, the nearest twenty do almost as well as all 300.
excess = [nearest_weights(20, s)[1] / nearest_weights(300, s)[1] for s in (0.01, 1, 3)]
assert excess[0] < 1.02 and 1.1 < excess[1] < excess[2]
sizes = [np.abs(nearest_weights(300, s)[0]) for s in (0.01, 0.1, 1, 3)]
shares = [each[:20].sum() / each.sum() for each in sizes]
assert shares[0] > 0.8 and np.all(np.diff(shares) < 0) and shares[-1] < 0.4

# %% An early row has few to choose from
assert neighbours_of(15)[0].mean() > 2 * neighbours_of(150)[0].mean()

# %% Thirty neighbours bring both within a few nats of the exact value.
assert np.allclose([mean, variance], [f.mean[0], f.variance[0]])
assert np.allclose([ours, theirs], prior.condition(*data).log_marginal_likelihood)
from gplib._numerics.nearest import BLOCK

assert BLOCK == 64
for seed in range(5):
    other = scattered, L @ np.random.default_rng(seed).standard_normal(300)
    wanted = prior.condition(*other).log_marginal_likelihood
    misses = {
        c: np.abs(
            np.array(
                [
                    vecchia(kernel, noise, *other, c),
                    neighbours.condition(prior, *other, c).log_marginal_likelihood,
                ]
            )
            - wanted
        )
        for c in (1, 30)
    }
    assert misses[30].max() < 4 and misses[1][1] < misses[1][0] / 2
used = [neighbours.condition(prior, *data, c).solution.nearest for c in (3, 4)]
assert len(used[0](np.zeros((1, 2)))[0]) == 3 and len(used[1](np.zeros((1, 2)))[0]) > 4

# %% The GP's error is about a quarter below that of either rival
assert isinstance(posterior, neighbours.NeighbourPosterior) and trees.n_iter_ == 5000
for name in ("linear interpolation", "boosting"):
    assert 0.66 < on_map["GP"][0] / on_map[name][0] < 0.82
assert 0.92 < on_map["GP"][2] < 0.97
for seed in (1, 2, 3):  # other holes, with the hyperparameters kept
    draw = np.random.default_rng(seed)
    middles = draw.uniform(1, places.max(0) - 1, (60, 2))
    outside = np.full(len(places), np.inf)
    for middle, size in zip(middles, draw.uniform(0.3, 1, 60), strict=True):
        outside = np.minimum(outside, np.linalg.norm(places - middle, axis=1) - size)
    kept, rim = outside >= 0, (outside >= 0) & (outside < 0.2)
    asked = np.flatnonzero(~kept)[::7]
    again = neighbours.condition(posterior.prior, places[kept], heights[kept])
    ours = rmse(again.mean_at(places[asked]) - heights[asked])
    theirs = rmse(griddata(places[rim], heights[rim], places[asked]) - heights[asked])
    assert 0.6 < ours / theirs < 0.88

# %% would match its RMSE
from scipy.interpolate import RBFInterpolator

rim = KDTree(X_test).query(X, distance_upper_bound=0.25)[0] < 0.25
spline = RBFInterpolator(X[rim], y[rim], neighbors=300)(X_test[::17])
assert 0.92 < rmse(spline - y_test[::17]) / rmse((filled.mean - y_test)[::17]) < 1.08

# %% were good to ten metres, and which only to fifty
stated = np.array([rmse(filled.std[ring]) for ring in rings])
made = np.array([rmse((filled.mean - y_test)[ring]) for ring in rings])
assert np.all(np.diff(stated) > 0) and np.all(np.abs(np.log(stated / made)) < 0.3)
assert max(stated[0], made[0]) < 10 and 45 < made[-1] < 60
lead = on_map["GP"][1] - max(on_map[k][1] for k in ("linear interpolation", "boosting"))
assert 0.38 < (on_map["GP"][1] - on_map["GP, constant sd"][1]) / lead < 0.65

# %% the library's extra rows help only a little
assert neighbours.COUNT == 64 and np.sum(np.abs(x_noisy - 4) < 0.8) > 1900
for seed in range(5):
    fresh = np.sin(2 * x_noisy) + np.random.default_rng([1, seed]).normal(size=20_000)
    local, summarised = (
        rmse(each.mean_at(line) - np.sin(2 * line))
        for each in (
            neighbours.condition(smooth, x_noisy, fresh),
            inducing.condition(smooth, x_noisy, fresh, 16),
        )
    )
    assert 0.6 / 8 < local < 1.1 / 8 and summarised < local / 2

# %% shrinks quickly as they come closer
left_over = [
    GP(toy.kernel, 1e-10).condition(np.linspace(-4, 4, m), np.zeros(m)).predict_f(line)
    for m in (6, 12)
]
assert left_over[1].variance.mean() < left_over[0].variance.mean() / 10
assert np.argmax(left_over[0].variance[:60]) == 30


# %% | $\mathcal N(0, 1)$, the prior | −3.42 | 1.15 | −2.27 |
def bound_and_divergence(q):
    def log_ratio(p):
        return lambda a: q.logpdf(a) - p.logpdf(a)

    elbo = q.expect(lambda a: norm.logpdf(2, a)) - q.expect(log_ratio(norm()))
    return [elbo, q.expect(log_ratio(norm(1, 0.5**0.5)))]


found = [bound_and_divergence(q) for q in (norm(), norm(1), norm(1, 0.5**0.5))]
assert np.round(found, 2).tolist() == [[-3.42, 1.15], [-2.42, 0.15], [-2.27, 0]]
assert np.allclose(np.sum(found, axis=1), norm.logpdf(2, 0, 2**0.5))

# %% the remainder makes the credible interval swell between them
points = np.linspace(-4, 4, 6)
few = inducing.condition(toy, X_toy, y_toy, points)
at, between = few.predict_f(points), few.predict_f((points[1:] + points[:-1]) / 2)
assert between.std.min() > 3 * at.std.max()
assert np.all(at.std < 0.9 * exact.predict_f(points).std)
beyond = np.abs(grid[:, 0]) > 4
sixteen = inducing.condition(toy, X_toy, y_toy, np.linspace(-4, 4, 16)).mean_at(grid)
assert np.abs(sixteen - exact_f.mean)[~beyond].max() < 0.1

# %% the gap of 33 nats below the exact value
assert round(exact.log_marginal_likelihood - F) == 33 and sparse.trace_term > 33 / 2
assert np.isclose(F, sparse.bound)
everywhere = inducing.condition(toy, X_toy, y_toy, X_toy)
assert np.isclose(everywhere.bound, exact.log_marginal_likelihood)

# %% Papers usually work with
K_uu, K_uf = toy.kernel(Z), toy.kernel(Z, X_toy)
M = K_uu + K_uf @ K_uf.T / 0.09
q_u = sparse.joint(Z)
assert np.allclose(Psi @ Psi.T, K_uf.T @ np.linalg.solve(K_uu, K_uf))
assert np.allclose(q_u.mean, K_uu @ np.linalg.solve(M, K_uf @ y_toy) / 0.09, atol=1e-5)
assert np.allclose(q_u.covariance, K_uu @ np.linalg.solve(M, K_uu), atol=1e-5)

# %% the gap is down from hundreds of nats to ten
gap = dict(zip(counts, gaps, strict=True))
assert round(8 / 0.6) == 13 and gap[8] > 200 and round(gap[13]) == round(gap[14]) == 10
assert gap[14] / gap[24] > gap[4] / gap[14] and gap[24] > 0
assert np.all((trace_terms / 3 < gaps) & (gaps < 3 * trace_terms))
for m in [4, 6, 8]:
    ell, sd = summit(bounds[m])
    assert ell > 1.5 * summit(evidences)[0] and sd > 1.15 * summit(evidences)[1]
    own = inducing.condition(GP(RBF(ell), sd**2), X_toy, y_toy, np.linspace(-4, 4, m))
    assert own.trace_term < trace_terms[m - 2] / 5

# %% When in doubt, hold out some rows and try both.
from gplib.automatic import large

assert rmse(too_few - y_test) > 1.5 * on_map["GP"][0] and by_neighbours > 2 * by_points
assert large.EXACT_ROWS == 2000
by_rows = [fit(x_noisy[:n], y_noisy[:n], kernel=RBF()) for n in (4000, 4001)]
assert [type(each).__name__ for each in by_rows] == ["Posterior", "InducingPosterior"]

# %% The two errors are within a few per cent of each other
assert len(diamonds) == 53_940 and price_trees.n_iter_ < 5000
gp, flat, rival = on_table.values()
assert 0.96 < gp[0] / rival[0] < 1.04 and 0 < gp[1] - rival[1] < 0.12
assert flat[1] - rival[1] < (gp[1] - rival[1]) / 2

# %% The count grows with the length of the data in length-scales
short, longer, longest, square, cube, rough = needed
assert 5 * short < longer < longest / 5 and 4 * short < square < cube / 4
assert rough > 10 * short
picks, columns = greedy(toy.kernel, X_toy, 20)
nested = [bound(columns[:, :m], ones, y_toy, 0.09) for m in range(1, 21)]
assert np.all(np.diff(nested) > 0)
cloud = np.random.default_rng(0).standard_normal((2000, 2))
reach = np.linalg.norm(cloud, axis=1)
assert np.median(reach[greedy(RBF(), cloud, 10)[0]]) > 2 * np.median(reach)

# %% A few dozen features roughly fit the data.
typical = {}
for p in [10, 40, 300]:
    results = []
    for seed in range(20):
        drawn = np.random.default_rng(seed).standard_normal((1, p // 2)) / 0.6
        seen, new = (fourier_features(v, drawn, 1.0) for v in (X_toy, grid))
        belief = BayesianLinearModel(1.0, 0.09).condition(seen, y_toy).predict_f(new)
        squares = (belief.mean - exact_f.mean) ** 2
        misses = np.sqrt([squares[~beyond].mean(), squares[beyond].mean()])
        results.append([*misses, belief.std[-1]])
    typical[p] = np.median(results, axis=0)  # among the data, beyond them, and the sd
assert typical[40][0] < 0.25 and typical[40][1] > 0.5 and typical[300][1] < 0.4
assert typical[10][2] < 0.5 * exact_f.std[-1]
errors = sixteen - exact_f.mean
assert rmse(errors[~beyond]) < typical[40][0] and rmse(errors[beyond]) < typical[40][1]

# %% The time is linear in $n$, and noise does no harm
assert np.isclose(by_filter, by_matrix.log_marginal_likelihood)
