# %% the dip is where the females of the largest species, the Gentoo, come in
by_group = birds.groupby(["species", "sex"]).mean(numeric_only=True)
assert len(birds) == 333 and birds["species"].nunique() == 3
weights_in_kg = by_group["body_mass_g"].unstack() / 1000
assert (weights_in_kg["male"] > weights_in_kg["female"]).all()
assert weights_in_kg["female"].idxmax() == "Gentoo"
middle = masses[(masses > 4) & (masses < 5.5)]
dip = middle[np.argmin(regression.mean_at(middle))]
assert abs(dip - weights_in_kg["female"]["Gentoo"]) < 0.3
lower, upper = regression.predict_f(masses).interval(0.95)
assert regression.mean_at(masses).max() > 1 and lower.min() < -0.1 < 1.1 < upper.max()
assert regression.predict_y(masses).interval(0.95)[1].max() > 1.5

# %% at $f = 2$ they are 88%, and at $f = -4$ they are 2%
assert expit([2, -4]).round(2).tolist() == [0.88, 0.02]

# %% Under a narrow prior the two can hardly be told apart.
for centre in (-4, -2, 0, 2):
    narrow, wide = (np.exp(one_observation(centre, sd)[2:]) for sd in (1, 5))
    assert np.abs(narrow[0] - narrow[1]).max() < 0.02
    lean = np.average(latent, weights=wide[0]) - latent[np.argmax(wide[0])]
    assert lean > 0.8

# %% x, y, kernel = mass[:40]
# The text above says what the first step regresses on.
first = GP(kernel, 4.0).condition(x, 4 * y - 2).mean_at(x)
assert np.allclose(newton(K, y, bernoulli, n_steps=1), first)

# %% The *average probability* is $(0.12 + 1.00)/2 = 0.56$.
assert expit([-2, 6]).round(2).tolist() == [0.12, 1.0]
assert expit([-2, 6]).mean().round(2) == 0.56

# %% Both curves cross ½ at the same masses, so they pick the same class.
averaged = posterior.predict_y(masses).mean - 0.5
plugged = expit(posterior.mean_at(masses)) - 0.5
assert np.all(averaged * plugged > 0) and np.all(abs(averaged) < abs(plugged))

# %% At 4.7 kg the probability is near ½ because the sexes mix.
assert np.all(np.abs(posterior.predict_y([4.7, 6.6]).mean - 0.5) < 0.1)
assert 0.3 < y[np.abs(x - 4.7) < 0.3].mean() < 0.7 and x.max() < 6.1
lower, upper = expit(posterior.predict_f([4.7, 6.6]).interval(0.95))
assert upper[0] - lower[0] < 0.7 and lower[1] < 0.05 and upper[1] > 0.95

# %% each has its males at the upper right
for column in ("bill_length_mm", "bill_depth_mm"):
    means = by_group[column].unstack()
    assert (means["male"] > means["female"]).all()

# %% The shortest length-scale with the largest variance gets nearly every bird right
islands, smooth, unsure = on_bills(0.15, 300), on_bills(1.2, 30), on_bills(1.2, 0.3)
assert np.mean((islands.mean_at(bills) > 0) == male) > 0.97
assert islands.log_marginal_likelihood < smooth.log_marginal_likelihood - 30
sureness = [np.abs(m.predict_y(bills).mean - 0.5).mean() for m in (unsure, smooth)]
assert sureness[0] < sureness[1] - 0.1

# %% But clipped regression does as well as the classifier.
losses = {name: -np.log(np.where(male, q, 1 - q)) for name, q in chances.items()}
assert abs(losses["GP"].mean() - losses["clipped"].mean()) < 0.02
for name in ("GP", "clipped"):
    gain = losses["logistic"] - losses[name]
    assert gain.mean() > 3 * gain.std() / np.sqrt(len(gain))

# %% The dots stray about as far as chance allows.
assert np.all(np.abs(happened - said) < 2.5 * luck) and abs(male.mean() - 0.5) < 0.01

# %% Better inputs did far more for us than a better likelihood.
assert -scores.mean() < losses["GP"].mean() - 0.1
labelled = condition(GP(kernel), x, birds["sex"][:40], Bernoulli())
assert labelled.classes == ("female", "male")

# %% would crawl here, since nearly every random step
from gplib import Gaussian
from gplib.mcmc import metropolis

smoothness = Gaussian(np.zeros(40), K + 1e-6 * np.eye(40))
walk = metropolis(
    lambda f: smoothness.log_density(f) + Bernoulli().log_density(y, f).sum(),
    mode,
    n_steps=500,
    step_size=0.01,
    rng=0,
)
assert walk.acceptance_rate < 0.02

# %% Where the classes mix, Laplace is close.
assert flipper[gentoo == 0].max() < flipper[gentoo == 1].min()
deep = (abs(flippers - 190) < 8) | (abs(flippers - 220) < 5)
for seed in range(2):
    mixed, apart = (by_mcmc(*each, seed + 1) for each in problems)
    assert np.abs(mixed - approximated[0]).max() < 0.07
    risks = [np.minimum(q, 1 - q)[deep] for q in (apart, approximated[1])]
    assert np.all(risks[1] > 5 * risks[0])
    assert abs(np.argmax(apart > 0.5) - np.argmax(approximated[1] > 0.5)) <= 2

# %% Under a still wider prior the Gaussian spills further
wide = [
    condition(GP(RBF(15, size)), flipper, gentoo, Bernoulli())
    for size in (1e2, 1e3, 1e4)
]
assert np.all(np.diff([each.predict_y([190.0]).mean[0] for each in wide]) > 0.02)
assert wide[1].log_marginal_likelihood > wide[0].log_marginal_likelihood + 0.1

# %% EP's risk is less than a tenth of Laplace's, and close to what MCMC finds
ep_risk, laplace_risk = (m.predict_y([190]).mean[0] for m in (by_ep, by_laplace))
level, chance = by_ep.prior.mean, np.random.default_rng(0)
states = level + elliptical_slice(
    lambda f: Bernoulli().log_density(gentoo, level + f[:40]).sum(),
    GP(by_ep.prior.kernel).sample(np.append(flipper, 190), 20_000, rng=chance),
    chance,
)
mcmc_risk = expit(states[1000:, 40]).mean()
print(ep_risk, mcmc_risk, laplace_risk)
assert ep_risk < laplace_risk / 10 and abs(ep_risk - mcmc_risk) < 0.003

# %% no rate counts for more than ten times the largest count seen
f_far, y_far = climbing.predict_f([100.0]), climbing.predict_y([100.0])
assert y_far.mean < 10 * 3000 < np.exp(f_far.mean + f_far.variance / 2)

# %% Both models see the rate fall from about three a year to about one.
early, late = year < 1885, year > 1895
for model in (coal, coal_by_regression):
    expected = model.predict_y(year).mean
    assert [round(expected[years].mean()) for years in (early, late)] == [3, 1]
assert np.all(coal_by_regression.predict_y(year[late]).interval(0.95)[0] < -0.5)
lower, upper = coal.predict_y(year).interval(0.95)
assert np.all(upper % 1 == 0) and upper[late].max() < upper[early].min()
assert upper.max() < 9.5  # the top of the figure

plain = condition(GP(RBF(20.0)), year, count, Poisson())
f_new, y_new = plain.predict_f([1970.0]), plain.predict_y([1970.0])
mean_rate = np.exp(f_new.mean + f_new.variance / 2)  # equation (14.13)
assert np.allclose(y_new.mean, mean_rate)
assert np.allclose(y_new.variance, mean_rate + mean_rate**2 * np.expm1(f_new.variance))

# %% For the mines `fit` chose less than 1, and no harm is done.
assert coal.prior.kernel.variance < 1 and 0 < coal.prior.noise_variance < 0.2
distant = coal.predict_y([2000.0, 3000.0])
assert np.all(distant.mean < distant.interval(0.95)[1] / 2)
climbing = fit(np.arange(7), [0, 1, 5, 20, 110, 600, 3000], likelihood=Poisson())
assert climbing.prior.kernel.variance > 25

# %% For 2000 the mean is over 100,000 disasters
assert when == 2000 and forecast.mean[0] > 100_000 > 5 * high
assert round(median_rate) == 1 and forecast.cdf(0)[0] < 0.5 < forecast.cdf(1)[0]

# %% It turns back.
turns = [np.argmax(followed[nu][:, 1]) for nu in (3, 10, 30)]
assert 0 < turns[0] < turns[1] < turns[2] < len(lifts) - 1
assert np.allclose(np.diff(followed[3][:, 0], 2), 0)

# %% The insurance costs next to nothing on clean data.
assert typical[2] < 1.15 * typical[0] and typical[3] < 1.5 * typical[0]
assert typical[1] > 5 * typical[0]
assert dirty[np.argmax(models[3].gaussian.prior.noise_variance)] == 20

# %% No round can lower the bound, and it cannot pass the evidence
from scipy.stats import norm
from scipy.stats import t as student

on_grid = norm.pdf(latent) * student.pdf(-0.9, 3, latent, 0.2)
on_grid *= student.pdf(1.0, 3, latent, 0.2)
two = condition(GP(RBF(), 0.2**2), [0.0, 0.0], [-0.9, 1.0], StudentT(3))
assert two.log_marginal_likelihood < np.log(on_grid.sum() * 0.01)

bounds, squared = [], spoilt**2 + 1
for _ in range(15):
    noise = (3 * 0.25**2 + squared) / 4
    touch = np.sqrt(squared)
    log_c = student.logpdf(touch, 3, 0, 0.25) - norm.logpdf(touch, 0, np.sqrt(noise))
    weighted = GP(RBF(), noise).condition(x_wave, spoilt)
    bounds.append(weighted.log_marginal_likelihood + log_c.sum())
    f_new = weighted.predict_f(x_wave)
    squared = (spoilt - f_new.mean) ** 2 + f_new.variance
assert np.all(np.diff(bounds) > -1e-9)
assert abs(bounds[-1] - both_fits(3, 3)[1].log_marginal_likelihood) < 1e-3

# %% Reweighting picks one, and is sure of it.
lower, upper = torn.predict_f([0.0]).interval(0.95)
assert lower[0] < -0.9 < upper[0] < 0
assert 0.4 < torn_exact[values > 0].sum() * 0.01 < 0.6

# %% uses Laplace's approximation, after algorithms 3.1, 3.2 and 5.1
from sklearn.gaussian_process import GaussianProcessClassifier, kernels

other = GaussianProcessClassifier(4.0 * kernels.RBF(0.5), optimizer=None)
other.fit(x[:, None], y)
assert abs(other.log_marginal_likelihood() - posterior.log_marginal_likelihood) < 1e-6

# %% reports the negative limits, and suggests `Poisson()`
assert "Poisson()" in coal_by_regression.summary().findings["negative limits"]

# %% a Gaussian fit's `summary()` names them
assert models[1].summary().wild_rows == np.flatnonzero(dirty == 20).tolist()

# %% Small districts have both the highest rates and the lowest
extremes = []
for seed in range(40):
    table, counts = districts(seed)
    rates = counts / table["people"]
    extremes.append(table["people"][[rates.idxmax(), rates.idxmin()]].max() < 3000)
assert np.mean(extremes) > 0.8
rates = cases / places["people"]
assert places["people"][[rates.idxmax(), rates.idxmin()]].max() < 3000
misses = np.exp(by_exposure.mean_at(places)) / true_rate(places["distance"]) - 1
assert np.abs(misses).median() < 0.1

# %% falls short by over a third
assert abs(np.exp(by_gamma.mean_at(weeks)).mean() / amounts.mean() - 1) < 0.03
assert np.exp(by_log.mean_at(weeks)).mean() < 2 / 3 * amounts.mean()
