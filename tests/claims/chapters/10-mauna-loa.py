# %% Only five months are missing
assert round((year[past][-1] - year[0]) * 12) + 1 - past.sum() == 5

# %% each one-step error resembles the last
assert 0.65 < autocorrelation(one_step_errors(stage2), 1) < 0.75

# %% There is a spike at a lag of twelve months
chance = 1.96 / np.sqrt(past.sum())
assert autocorrelation(one_step_errors(stage3), 12) > 1.8 * chance

# %% The medium term's $\alpha$ has fallen from 1 to below 0.01.
assert stage4.prior.hyperparameters["medium.alpha"] < 0.01

# %% No lag now stands out.
final = one_step_errors(textbook)
assert all(abs(autocorrelation(final, lag)) < chance for lag in range(1, 41))

# %% The first three additions gain about 800, 200 and 25 nats. The last gains about 4
gains = np.diff([stage.log_marginal_likelihood for stage in stages.values()])
assert np.allclose(gains, [800, 200, 25, 4], rtol=0.12)

# %% it has eleven learned hyperparameters
assert len(textbook.prior.hyperparameters) - 3 == 11

# %% the short term six or seven weeks
assert 6 < theta["short.lengthscale"] * 52 < 7.5

# %% The trend has a posterior standard deviation of 2 ppm, and so has the season
assert all(1.8 < np.median(parts[p].std) < 2.2 for p in ("trend", "season*drift"))

# %% their sum is known several times better
leaves = textbook.prior.kernel.terms
both = leaves["trend"] + leaves["season*drift"]
V = solve_triangular(textbook.cholesky, both(t[past]), lower=True)
assert np.median(both.diag(t[past]) - np.sum(V**2, axis=0)) < 0.4**2

# %% it is more than 10% larger in 2000 than in 1960
swing = [np.ptp(parts["season*drift"].mean[year[past] // 1 == y]) for y in (1960, 2000)]
assert swing[1] > 1.1 * swing[0]

# %% The medium term swells and sinks by about 1 ppm
assert 0.7 < np.abs(parts["medium"].mean).max() < 1.5

# %% The short term makes the least difference.
without = {n: with_only(*(m for m in NAMES.values() if m != NAMES[n])) for n in NAMES}
assert max(without, key=lambda n: without[n].log_marginal_likelihood) == "short"

# %% Without the season, the wave goes into the residuals and the band widens
assert without["season"].prior.noise_variance > 2

# %% the forecast's band becomes *narrower*
assert without["medium"].predict_y([27.0]).std < 0.6 * textbook.predict_y([27.0]).std

# %% Without the trend, the evidence collapses, yet the mean still follows the data
assert without["trend"].log_marginal_likelihood < textbook.log_marginal_likelihood - 100
assert abs(without["trend"].predict_f(t[past][-1:]).mean - co2[past][-1]) < 2

# %% as soon as the data end, it falls
assert without["trend"].predict_f([24.96]).mean < co2[past][-1] - 3

# %% the slow way: mean
assert np.allclose([loo_mean, loo_variance], [loo.mean, loo.variance])
assert np.allclose([*slow.mean, *slow.variance], [loo_mean[300], loo_variance[300]])

# %% its other bands do as well, and no error is wild
loo = textbook.leave_one_out()
assert all(abs(inside(loo, y_past, p).mean() - p) < 0.04 for p in np.arange(1, 10) / 10)
assert np.abs((y_past - loo.mean) / loo.std).max() < 3.5

# %% the band for April 2020 reaches about 7 ppm to each side
assert 6.5 < 1.96 * textbook.predict_y(t[-1:]).std[0] < 7.5

# %% for the last ten years it is never inside
last_decade = textbook.predict_y(t[-120:])
assert np.all(co2[-120:] > last_decade.interval(0.95)[1])
assert np.all(np.diff(textbook.mean_at([25.0, 30.0, 35.0, 40.0]), 2) < 0)
assert co2[-1] - co2[-97] > co2[-97] - co2[-193]

# %% Poor coverage is not rare, but fewer than one future in 200 is as bad as ours.
assert np.mean(own_coverage < 0.8) > 0.05
assert np.mean(own_coverage <= coverage) < 0.005

# %% its trend peaks in the 2040s, and then heads back to 340 ppm
far = np.arange(2002, 2400)
far_trend = textbook.components(far - 1980)["trend"].mean
assert 2040 <= far[far_trend.argmax()] < 2050 and abs(far_trend[-1]) < 0.1

# %% The rise slackened in the early 1990s
rise_by = {
    y: co2[year // 1 == y].mean() - co2[year // 1 == y - 4].mean() for y in (1989, 1993)
}
assert rise_by[1993] < 0.7 * rise_by[1989]

# %% The quadratic's band holds every one of the 220 months.
assert inside(rivals["quadratic"].predict_y(t_future), y_future).all()
assert (
    20 < np.sqrt(TRENDS["quadratic"].diag([20.0])[0]) < 30
)  # its start, "some 25 ppm"

# %% Its log evidence is about half a nat below the RBF's
heights = {name: each.log_marginal_likelihood for name, each in rivals.items()}
assert 0.35 < heights["RBF"] - heights["quadratic"] < 0.7
assert abs(heights["RBF"] - textbook.log_marginal_likelihood) < 0.01

# %% make forecasts that differ by 14 ppm
assert 13.3 < np.ptp([p.predict_y(t[-1:]).mean for p in rivals.values()]) < 14.5


# %% From 1981, 1986 or 1991 the roles are reversed.
def held_after(trend_name, date):
    later = (year > date + 1) & (year < date + 21)
    return inside(refit(trend_name, date).predict_y(t[later]), co2[later]).mean()


assert all(
    held_after("RBF", d) > 0.75 > 0.6 > held_after("quadratic", d)
    for d in (1981, 1986, 1991)
)

# %% From 1976, 1996, 2001 and 2006 the quadratic wins.
assert all(
    held_after("quadratic", d) > 0.85 > 0.7 > held_after("RBF", d)
    for d in (1976, 1996, 2001, 2006)
)

# %% From 1971 both fall far short
assert all(
    co2[-1] - refit(n, 1971).predict_y(t[-1:]).mean > 30 for n in ("RBF", "quadratic")
)
assert max(held_after("RBF", 1971), held_after("quadratic", 1971)) < 0.3
