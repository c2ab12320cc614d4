# %% One day has a humidity of 0%, which cannot be right when no other is below 19%.
assert (len(table), len(rows), rows["humidity"].min()) == (365, 364, 19)

# %% My GP's RMSE is about 650 hires a day
assert all(35 <= hidden.sum() <= 38 for _, hidden in folds)
scores = {name: rmse(result) for name, result in tests.items()}
assert abs(scores["your GP"] - 650) < 25
assert round(scores["latest average"], -2) == 1000
assert round(scores["constant"], -2) == 1300
assert all(compare(rivals[name])[2] < 1 for name in ("latest average", "constant"))
assert max(scores, key=scores.get) == "linear"
by_stretch = (rivals["linear"]["error"] ** 2).groupby(unit).sum()
assert by_stretch.max() > 0.5 * by_stretch.sum()
assert rivals["linear"]["error"].mean() < -500
assert cross_validate(folds, Z.drop(columns=0), Linear(), "log")["error"].mean() > 0
assert compare(rivals["plain GP"])[0] < 1 < compare(rivals["plain GP"])[2]
assert yours["log density"].mean() < rivals["plain GP"]["log density"].mean()
assert scores["plain GP, rows at random"] < 0.9 * scores["plain GP"]

# %% The plots show that two faults have partly cancelled.
assert len(z) == 182 and round(22 / np.sqrt(182), 1) == 1.6
assert 1 < z.std() < 1.25 and abs(np.mean(z.abs() < 1.96) - 0.95) < 0.03
assert z[yours["predicted"] > 4000].std() < 0.8 and z.drop(worst).std() < 1
assert all(model.prior.noise_shape for model in models)
assert (rows["date"][worst] == "2011-11-24").any()
assert z[worst].max() < -3.8 and z.max() < 2.5 and z.autocorr() > 0.2
assert ((rows["weather"] == "wet") & (rows["day"] == "weekend"))[worst].sum() == 2
christmas = rows[rows["date"].between("2011-12-24", "2011-12-25")]
assert set(christmas.index) < set(worst) and set(christmas["day"]) == {"weekend"}

# %% Shuffling the temperature does the most harm
assert max(rises, key=rises.get) == "temperature"
assert min(rises["humidity"], rises["weather"]) > 80
assert abs(rises["day"]) < 20 and abs(rises["date"]) < 30
assert [*summary.importance][:2] == ["date", "temperature"]
assert [*summary.importance][-1] == "day" and summary.importance["day"] < 0.01
drift = posterior.components(X)["drift"].mean
assert drift[182] - drift[0] > 0.6 * np.ptp(drift)

# %% The curve shows the hires to expect on a clear working day in July
day = rows.loc[anchor]
assert (day["date"].month, day["day"], day["weather"]) == (7, "working", "clear")
along = np.linspace(X["temperature"].min(), X["temperature"].max(), 500)
X_slice = X.loc[[anchor] * len(along)].assign(temperature=along)
f_new, y_new = posterior.predict_f(X_slice), posterior.predict_y(X_slice)
peak = f_new.mean.argmax()
assert 20 < along[peak] < 24 and f_new.mean[-1] < f_new.mean[peak] - 0.1
assert rows["temperature"][rows["date"].dt.month == 7].min() > 20
noise_along = posterior.prior.noise_at(X_slice)
assert y_new.std[0] > 1.5 * y_new.std[peak] and noise_along[0] > 2 * noise_along[peak]
