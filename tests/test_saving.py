"""`save`, `load` and `condition`, for every kind of model."""

import datetime as dt
import json
import pickle
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from gplib import GP, approximate, fit, inducing, load, neighbours, save
from gplib._fitted import saving
from gplib.automatic import large
from gplib.kernels import RBF, Coregion, Matern
from gplib.likelihoods import Bernoulli, Poisson
from gplib.linear import BayesianLinearModel
from tests.fitted_models import MODELS, OWN, answers, model, observations, samples
from tests.support import Cauchy, rmse
from tests.test_combinations import Logistic

pytestmark = pytest.mark.filterwarnings("error")
every_model = pytest.mark.parametrize("name", MODELS)
X = np.linspace(0, 6, 30)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "modèl.gp"


def again(posterior, path, own=()):
    save(posterior, path)
    return load(str(path), kernels=own)


def rewritten(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def replacing(old, new):
    def change(members):
        assert old in members["model.json"]
        members["model.json"] = members["model.json"].replace(old, new)

    return change


class TestSaving:
    @every_model
    def test_it_comes_back_the_same(self, name, path):
        loaded = again(again(model(name), path, OWN), path, OWN)
        assert type(loaded) is type(model(name)) and repr(loaded) == repr(model(name))
        assert_allclose(answers(loaded, name), answers(model(name), name), rtol=1e-6)
        assert not loaded.X.flags.writeable

    @every_model
    def test_the_samples_of_version_1_open(self, name):
        folder = samples(1)
        wanted = json.loads((folder / "answers.json").read_text(encoding="utf-8"))
        loaded = load(folder / f"{name.replace(' ', '-')}.gp", OWN)
        assert_allclose(answers(loaded, name), wanted[name], rtol=1e-5)

    def test_a_large_model_with_two_scales_copies_and_a_varying_noise(
        self, path, monkeypatch
    ):
        monkeypatch.setattr(large, "EXACT_ROWS", 150)
        rng = np.random.default_rng(0)
        f = 9 * np.sin((x := np.arange(600.0)) / 70) + np.sin(x / 2)
        y = f + 0.1 * np.exp(f / 6) * rng.standard_normal(600)
        posterior = fit(np.tile(x, 2), np.tile(y, 2))
        assert all(
            word in repr(posterior)
            for word in ("short", "the prediction", "approximated")
        )
        ours, theirs = (
            p.predict_y(x[::50] + 0.5) for p in (posterior, again(posterior, path))
        )
        assert_allclose([ours.mean, ours.std], [theirs.mean, theirs.std], rtol=1e-6)

    @pytest.mark.parametrize(
        "column",
        [
            pd.date_range("2024-03-30", periods=30, freq="5h", tz="Europe/Oslo"),
            pd.date_range("2024", periods=30, tz=dt.timezone(dt.timedelta(hours=5.5))),
            pd.period_range("2024-01", periods=30, freq="M"),
            pd.Categorical([1.5, 2.5, np.inf] * 10),
            pd.Categorical([dt.date(2024, 1, 1), dt.date(2024, 1, 2)] * 15),
            pd.qcut(X, 3),
        ],
        ids=["instants", "an offset", "periods", "numbers", "dates", "intervals"],
    )
    def test_any_column_is_read_as_before(self, column, path):
        table = pd.DataFrame({7: X, "other": column})
        posterior = fit(table, np.sin(X) + np.arange(30) % 3)
        assert_allclose(again(posterior, path).mean_at(table), posterior.mean_at(table))

    def test_its_size_grows_as_the_rows_do(self, path):
        sizes = []
        for n in (500, 1000):
            save(
                GP(RBF(), 0.1).condition(*np.random.default_rng(0).random((2, n))), path
            )
            sizes.append(path.stat().st_size)
        assert sizes[0] < sizes[1] < 2 * sizes[0] < 25_000

    def test_a_failed_write_leaves_the_old_file_and_nothing_else(
        self, path, monkeypatch
    ):
        save(model("table"), path)
        before = path.read_bytes()
        with pytest.raises(TypeError, match=r"holds no code.*Mean"):
            save(GP(RBF(), 0.1, np.sin).condition(X, X), path)

        def full(file, *_):
            file.write(b"half")
            raise OSError(28, "No space left on device")

        monkeypatch.setattr(saving, "_write", full)
        with pytest.raises(OSError, match=r"No space.*modèl\.gp"):
            save(model("classes"), path)
        assert path.read_bytes() == before and [*path.parent.iterdir()] == [path]

    def test_only_the_posterior_of_a_gp_is_taken(self, path):
        for other in (GP(RBF()), BayesianLinearModel(1, 1).condition(X, X), "model.gp"):
            with pytest.raises(TypeError, match="posterior of a GP"):
                save(other, path)


class TestLoading:
    def test_a_class_of_ones_own_must_be_given_and_must_not_have_changed(self, path):
        classes = approximate.condition(GP(Cauchy(2.0)), X, X > 3, Logistic())
        assert_allclose(
            again(classes, path, [Cauchy, Logistic]).mean_at(X), classes.mean_at(X)
        )
        with pytest.raises(ValueError, match=r"load\(path, kernels=\[Cauchy\]\)"):
            load(path)
        formula = {"covariance": lambda self, X, X2: RBF().covariance(X, X2)}
        with pytest.raises(ValueError, match=r"classes have changed.*other values"):
            load(path, [type("Cauchy", (Cauchy,), formula), Logistic])

    def test_a_later_version_is_refused(self, path):
        save(model("table"), path)
        rewritten(path, replacing(b'"version": 1', b'"version": 2'))
        with pytest.raises(ValueError, match=r"version 2.*Update gplib"):
            load(path)

    def test_any_damage_is_refused_or_harmless(self, path):
        save(posterior := model("varying noise"), path)
        whole, refused = path.read_bytes(), 0
        flipped = (
            whole[:i] + bytes([whole[i] ^ 8]) + whole[i + 1 :]
            for i in range(0, len(whole), 37)
        )
        for content in [
            b"",
            b"x,y\n1,2\n",
            pickle.dumps(posterior),
            whole[:-30],
            *flipped,
        ]:
            path.write_bytes(content)
            try:
                assert_allclose(load(path).mean_at(X), posterior.mean_at(X))
            except ValueError as error:
                assert "is damaged" in str(error)
                refused += 1
        assert refused > 50

    def test_it_holds_no_pickle_and_calls_nothing_that_a_file_names(self, path):
        save(model("table"), path)
        with np.load(path, allow_pickle=False) as archive:
            assert {
                archive[name].dtype.kind for name in archive if name != "model.json"
            } == {"f"}
        rewritten(path, replacing(b'"Matern"', b'"Path"'))
        with pytest.raises(ValueError, match="a class named Path"):
            load(path)


class TestMoreRows:
    @every_model
    def test_every_model_takes_them_and_keeps_its_prior(self, name, path):
        before, (X, y, errors) = model(name), observations(name, 5, seed=2)
        after = before.condition(X, y, **errors)
        assert type(after) is type(before) and (len(before.y), len(after.y)) == (48, 53)
        assert np.sum(after.predict_f(X).variance) < np.sum(
            before.predict_f(X).variance
        )
        assert (
            name == "sampled"
            or after.prior.kernel.hyperparameters.keys()
            == before.prior.kernel.hyperparameters.keys()
        )
        loaded = again(before, path, OWN).condition(X, y, **errors)
        assert_allclose(answers(loaded, name), answers(after, name), rtol=1e-5)
        unchanged = before.condition(
            X[:0], y[:0], **{k: v[:0] for k, v in errors.items()}
        )
        assert_allclose(
            answers(unchanged, name), answers(before, name), rtol=0.03, atol=0.02
        )

    @pytest.mark.parametrize(
        "given",
        [
            GP(RBF(), 0.1).condition,
            lambda *data: inducing.condition(GP(RBF(), 0.1), *data, [0, 2, 4, 6]),
            lambda *data: neighbours.condition(GP(RBF(), 0.1), *data, 8),
            lambda *data: approximate.condition(GP(RBF()), *data, Poisson()),
        ],
        ids=["exact", "inducing", "neighbours", "counts"],
    )
    def test_it_is_as_if_they_had_been_there(self, given):
        x = np.random.default_rng(0).permutation(X)
        y = np.round(2 + 2 * np.sin(x))
        ours, whole = (
            given(x[:20], y[:20]).condition(x[20:], y[20:]).predict_y(X),
            given(x, y).predict_y(X),
        )
        assert_allclose([ours.mean, ours.std], [whole.mean, whole.std], rtol=1e-6)

    def test_it_can_start_from_no_rows(self):
        posterior = GP(RBF()).condition([], []).condition([[0, 1]], [2.0])
        assert posterior.mean_at([[0, 1]]) == pytest.approx(2)

    def test_error_bars_must_come_with_them_and_get_the_jitter(self):
        prior = replace(GP(RBF(), np.full(30, 0.3)), jitter_variance=0.1)
        posterior = prior.condition(X, np.sin(X))
        assert posterior.condition([7], [0], 0.5).prior.noise_variance[
            -2:
        ] == pytest.approx([0.3, 0.6])
        with pytest.raises(ValueError, match="noise_variance"):
            posterior.condition([7], [0])

    def test_inducing_points_reach_out_to_distant_ones(self):
        posterior = inducing.condition(GP(Matern(), 0.01), X, np.sin(X), 20)
        later = posterior.condition(X + 20, np.sin(X + 20))
        assert rmse(later.mean_at(X + 20), np.sin(X + 20)) < 0.02

    def test_one_of_two_classes_will_do_but_not_a_third(self):
        posterior = fit(X, np.where(X > 3, "high", "low"), likelihood=Bernoulli())
        assert posterior.condition([9, 9.5], ["low"] * 2).y[-2:].tolist() == [1, 1]
        with pytest.raises(ValueError, match="'Low' in row 0"):
            posterior.condition([9], ["Low"])

    def test_a_new_label_is_refused(self):
        X, y, _ = observations("related", 2)
        with pytest.raises(ValueError, match=r"new label in row 1.*fit again"):
            model("related").condition(X.assign(shop=["b", "new"]), y)
        with pytest.raises(ValueError, match="new label in row 0"):
            GP(Coregion(), 0.1).condition([1, 2], [0, 1]).condition([3], [1])
