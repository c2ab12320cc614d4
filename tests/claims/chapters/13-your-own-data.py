# %% were hired more than a million times in 2011
assert datasets.bicycles()["hires"].sum() > 1e6

# %% One wet day has a humidity of 0
assert bicycles["weather"][bicycles["humidity"] == 0].tolist() == ["wet"]

# %% So the length-scale says how alike the labels are.
assert np.allclose(Linear(3.0)(np.eye(2)), 3 * np.eye(2))
assert np.allclose(RBF(2.0, 3.0)(np.eye(2))[0], [3, 3 * np.exp(-1 / 4)])

# %% The model has never seen hail, and says so with a wider band.
assert hires.std[2] > 1.2 * hires.std[:2].max()
# `fit` learns one length-scale for the kind of day, and another for the weather.
scales = default.prior.kernel.lengthscale
assert np.allclose(scales[1:5], scales[1]) and np.allclose(scales[5:9], scales[5])

# %% Hires rise with the temperature to a little above 20 °C, and then fall.
centred_mean = {name: parts[name, True][0] for name in AXES}
spans = {name: np.ptp(mean) for name, mean in centred_mean.items()}
assert 20 < X["temperature"].iloc[centred_mean["temperature"].argmax()] < 23
assert all(np.median(parts[k, False][1] / parts[k, True][1]) > 2.5 for k in AXES)
assert 620 < spans["weather"] < 780 and spans["humidity"] > spans["weather"]
assert X["weather"].iloc[centred_mean["weather"].argmin()] == "wet"
assert X["humidity"].iloc[centred_mean["humidity"].argmin()] > 90
assert min(spans, key=spans.get) == "day"
monthly = pd.Series(centred_mean["date"]).groupby(X["date"].dt.month.to_numpy())
assert (monthly.last() - monthly.first()).idxmax() == 4

# %% prefers the default by more than 15 nats
assert default.log_marginal_likelihood > additive.log_marginal_likelihood + 15

# %% it charges almost nothing in January, about 400 hires on our day in June
clear, wet = (default.mean_at(X.assign(weather=sky)) for sky in ("clear", "wet"))
rain = pd.Series(clear - wet).groupby(X["date"].dt.month.to_numpy()).mean()
assert abs(rain[1]) < 100 and rain[[9, 10, 11]].mean() > 1000
assert round(hires.mean[0] - hires.mean[1], -2) == 400

# %% Ours are Christmas Eve, a wet Saturday and Christmas Day.
worst = table.iloc[np.argsort(z)[:3]]
assert worst["date"].dt.strftime("%d %b").tolist()[::2] == ["24 Dec", "25 Dec"]
assert worst["date"].iloc[1].day_name() == "Saturday"
assert worst["weather"].iloc[1] == "wet"

# %% Most do, but a few days stray, and most of those fall short.
assert np.mean(np.abs(z) < 1.96) > 0.9 and np.sum(z < -2) > 2 * np.sum(z > 2)

# %% each of the three misses by 500 to 600 hires in random folds
fold_rmse = {key: result["test_rmse"] for key, result in results.items()}
good = ["boosting", "default GP", "additive GP"]
for each in good:
    assert 490 < fold_rmse["at random", each].mean() < 600
    ratio = fold_rmse["by time", each].mean() / fold_rmse["at random", each].mean()
    assert 1.7 < ratio < 2.1
by_model = np.array([[fold_rmse[cut, each] for cut in folds] for each in good])
assert len(np.unique(by_model.argmin(axis=0))) > 1
assert np.ptp(by_model.mean(axis=(1, 2))) < 0.1 * by_model.mean()
for cut in folds:
    assert all(fold_rmse[cut, "ridge"].mean() > fold_rmse[cut, k].mean() for k in good)

winter, spring = folds["by time"][0]
assert X["date"].iloc[winter].max() < pd.Timestamp("2011-04-04")
assert X["temperature"].iloc[winter].max() < X["temperature"].iloc[spring].median()
for each in good[1:]:
    coverages = np.ravel([results[cut, each]["test_coverage"] for cut in folds])
    assert coverages[6] < 0.5 and np.delete(coverages, 6).min() > 0.8
    assert 0.9 < np.delete(coverages, 6).mean() < 0.98

# %% Ridge is within a few per cent of the GP, and boosting loses to both in every fold.
assert np.all(np.abs(on_diabetes["ridge"] / on_diabetes["default GP"] - 1) < 0.06)
assert all(np.all(on_diabetes["boosting"] >= each) for each in on_diabetes.values())

# %% seemed to win by thousands of nats, and in fact loses, by more than ten
seeming = logged.log_marginal_likelihood - default.log_marginal_likelihood
assert seeming > 2000 and -25 < seeming + jacobian < -10

# %% after seventeen cycles the wave has a crest
assert round(0.5 / 0.03) == 17

# %% The highest peak is at *half* a year
assert abs(periods[ours.argmax()] - 365.25 / 2) < 2
assert np.allclose(ours[periods > 65], fourier[periods > 65], atol=0.02 * ours.max())

# %% each hyperparameter must earn 2.7 nats, and a period 8.2
assert len(logs) == 240
assert np.round(np.log(240) * np.array([0.5, 1.5]), 1).tolist() == [2.7, 8.2]

# %% The trend gains over 150 nats, and the season more still.
assert np.isclose(winner.log_evidence - price, winner.score)
kept = [candidate for candidate in found.candidates if candidate.kept]
gains = np.diff([candidate.score for candidate in kept])
assert kept[1].description == "trend" and 150 < gains[0] < gains.max()
assert "season" in kept[gains.argmax() + 1].description
assert "season" not in kept[gains.argmax()].description
assert kept[-1] is winner and "trend" not in winner.description
assert "trend" in kept[-2].description and 1 < gains[-1] < 3
assert len(found.periods) == 1 and abs(found.periods["season"] - 365.25) < 1
assert "growing" not in winner.description
assert any("growing season" in each.description for each in found.candidates)

# %% This time it is a tie.
assert "growing" in rival.description
assert abs(gain) < 2 and winner.n_hyperparameters < rival.n_hyperparameters
missed = {name: np.linalg.norm(guess - actual) for name, guess in guesses.items()}
assert 0.9 < missed["the winner"] / missed["last year"] < 1.2
assert missed["with trend"] < 0.7 * missed["the winner"]
assert 1 < winner.score - with_trend.score < 3
assert missed["with trend"] < missed["averaged"] < missed["the winner"]
assert guesses["the winner"][12:].mean() < 1.002 * guesses["the winner"][:12].mean()
assert np.sum((lower < actual) & (actual < upper)) >= 22

# %% The average of $\log z^2$ is $-1.27$
assert round(2 * norm.expect(np.log, lb=0) * 2, 2) == -1.27

# %% The constant band is about ten times too wide at the start
start_sd, rebound_sd = np.sqrt(noise(np.array([5.0, 30.0])))
assert 7 < constant.prior.noise_variance**0.5 / start_sd < 18
assert rebound_sd > 1.2 * constant.prior.noise_variance**0.5
shift = np.abs(varying.mean_at(moments) - constant.mean_at(moments))
assert shift.max() < 0.06 * np.ptp(acceleration)

# %% the log density gains 0.3 nats for each reading
(e0, s0), (e1, s1), (e2, s2) = held_out.values()
assert abs(np.mean(norm.logpdf(e2, 0, s2) - norm.logpdf(e1, 0, s1))) < 0.05
assert 0.24 < np.mean(norm.logpdf(e1, 0, s1) - norm.logpdf(e0, 0, s0)) < 0.36
assert abs(np.sqrt(np.mean(e1**2) / np.mean(e0**2)) - 1) < 0.03
assert all(0.92 < np.mean(np.abs(e) < 1.96 * s) < 0.99 for e, s in held_out.values())

# %% But Tasmania did not keep step, and sharing makes its forecast worse
for last in (2003, 2009):
    ratios = {}
    for j, state in enumerate(states):
        hidden = yearly[(yearly["state"] == state) & (yearly["year"] > last)][:6]
        means = [
            hotel_fits[last, each, j % 2].mean_at(hidden[["state", "year"]])
            for each in related
        ]
        alone, shared = np.linalg.norm(means - hidden["occupancy"].to_numpy(), axis=1)
        ratios[state] = shared / alone
    assert ratios["Tasmania"] > 1 and sum(each < 0.8 for each in ratios.values()) > 4
    assert hotel_rmse[last, "together"] < 0.8 * hotel_rmse[last, "apart"]

# %% worst day fell nearly four standard deviations short
assert -4 < z.min() < -3.6

# %% So `fit` refuses dates stored as text, numbers with a stray word among them
for slip, words in [
    ({"date": X["date"].astype(str)}, "as text"),
    ({"humidity": ["n/a", *X["humidity"].astype(str)[1:]]}, "n/a"),
    ({"weather": ["Wet", *X["weather"][1:]]}, "Wet"),
]:
    try:
        outcome = fit(X.assign(**slip), y)
    except ValueError as refusal:
        outcome = refusal
    assert isinstance(outcome, ValueError) and words in str(outcome)
coded = pd.DataFrame({"shop": [3, 7, 12] * 3}).astype("category")
assert fit(coded, np.arange(9.0)).X.shape == (9, 4)

# %% It finds nothing amiss: it knows nothing of Christmas
assert not additive.summary().findings and len(z) == 364 and 3.5 < np.abs(z).max() < 4
assert 1 - (1 - 2 * norm.sf(np.abs(z).max())) ** 364 > 0.02

# %% New South Wales moves most closely with its neighbour Victoria
with_wales = correlation["New South Wales"].sort_values().index.tolist()
assert (with_wales[0], *with_wales[-2:]) == ("Tasmania", "Victoria", "New South Wales")
assert len(B) == 8 and yearly["year"].nunique() == 18

# %% so the true error bar is about twice the tempting one
assert np.isclose(level.variance, w @ f_june.covariance @ w)
assert 1.7 < level.std / np.sqrt(w**2 @ f_june.variance) < 2.3

# %% At 10 °C a degree is worth about 75 hires
assert 70 < np.interp(10, degrees, warming.mean) < 80
assert np.interp(28, degrees, warming.interval(0.95)[1]) < 0
assert 20 < degrees[warming.mean > 0].max() < 23
assert warming.std[10:-10].max() < warming.std[[0, -1]].min()

# %% The five importances add up to well under 1
assert (
    sum(additive.summary().importance.values()) < 0.75 and fitted.var() > 0.8 * y.var()
)
terms = additive.components(X)
shared = 2 * np.cov(terms["date"].mean, terms["temperature"].mean)[0, 1]
assert shared > 0.15 * whole
