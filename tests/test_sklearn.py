"""The estimators, under scikit-learn's own checks and inside its tools."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    cross_val_predict,
    cross_val_score,
)
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from gplib import fit
from gplib.kernels import RBF, Linear, Matern
from gplib.likelihoods import Bernoulli, Poisson, StudentT
from gplib.sklearn import GPClassifier, GPRegressor
from tests.support import ROOT

FOLDS = KFold(3, shuffle=True, random_state=0)
in_both_libraries = pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])

# scikit-learn skips one check unless scipy was first imported with this setting.
ALL_CHECKS = """
import sys, gplib
assert "sklearn" not in sys.modules, "import gplib imported scikit-learn"
import gplib.sklearn
from sklearn.utils import estimator_checks as checks
estimator = getattr(gplib.sklearn, sys.argv[1])()
print(*(result["status"] for result in checks.check_estimator(estimator)))
checks.check_dataframe_column_names_consistency(sys.argv[1], estimator)
"""


def sales(frame=pd.DataFrame, n=45):
    """A date, a number and a label, each of which matters. One shop is seen once."""
    rng = np.random.default_rng(0)
    price, shop = rng.uniform(0, 3, n), rng.choice(["east", "west"], n).tolist()
    shop[7] = "rare"
    days = pd.date_range("2024-01-01", periods=n).to_pydatetime().tolist()
    y = np.arange(n) / 15 + np.sin(2 * price) + 2 * (np.array(shop) == "east")
    table = frame({"date": days, "price": price, "shop": shop})
    return table, y + 0.1 * rng.standard_normal(n)


@pytest.mark.parametrize("name", ["GPRegressor", "GPClassifier"])
def test_it_passes_every_check_of_scikit_learns(name):
    done = subprocess.run(
        [sys.executable, "-c", ALL_CHECKS, name],
        cwd=ROOT,
        env={**os.environ, "SCIPY_ARRAY_API": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    assert set(done.stdout.split()) == {"passed"}
    assert len(done.stdout.split()) > 45


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"kernel": RBF().on("price") + Linear().on("shop")},
        {"likelihood": Poisson()},
        {"likelihood": StudentT(4)},
        {"inducing": 20},
    ],
    ids=str,
)
def test_the_regressor_predicts_the_y_of_fit_after_cloning_and_pickling(options):
    X, y = sales()
    counts = np.round(np.exp(y / 2))
    expected = fit(X[:30], counts[:30], **options).predict_y(X[30:])
    model = clone(GPRegressor(**options)).fit(X[:30], counts[:30])
    model = pickle.loads(pickle.dumps(model))
    mean, std = model.predict(X[30:], return_std=True)
    assert_allclose([mean, std], [expected.mean, expected.std], rtol=1e-6)
    assert_allclose(model.predict(X[30:]), mean)


@in_both_libraries
def test_the_classifier_gives_the_probabilities_of_fit(frame):
    X, y = sales(frame)
    labels = np.where(y > 2.5, "busy", "quiet")
    expected = fit(X, labels == "quiet", likelihood=Bernoulli()).predict_y(X).mean
    model = pickle.loads(pickle.dumps(clone(GPClassifier()).fit(X, labels)))
    assert model.classes_.tolist() == ["busy", "quiet"]
    assert_allclose(model.predict_proba(X).T, [1 - expected, expected], atol=1e-6)
    assert_array_equal(model.predict(X), np.where(expected > 0.5, "quiet", "busy"))


@in_both_libraries
def test_every_fold_is_scored_though_one_label_is_seen_once(frame):
    X, y = sales(frame)
    options = {"cv": FOLDS, "error_score": "raise"}
    assert cross_val_score(GPRegressor(), X, y, **options).min() > 0.7
    assert cross_val_score(GPClassifier(), X, y > 2.5, **options).mean() > 0.7


def test_labels_that_a_whole_table_may_have_are_taken_in_its_folds():
    X, y = sales(n=24)
    X["shop"] = list("aabbccddeeffgghhijklmnop")
    folds = KFold(4, shuffle=True, random_state=0)
    scores = cross_val_score(GPRegressor(), X, y, cv=folds, error_score="raise")
    assert np.isfinite(scores).all()


def test_a_fold_that_lacks_the_rare_class_predicts_the_other():
    x, y = np.arange(12.0)[:, None], np.array(["rare"] + ["usual"] * 11)
    scores = cross_val_score(GPClassifier(), x, y, cv=KFold(3), error_score="raise")
    assert scores.tolist() == [0.75, 1, 1]


@in_both_libraries
def test_a_search_finds_the_kernel_that_bends_under_a_transformed_target(frame):
    X, y = sales(frame)
    straight = Linear().on("date") + Linear().on("shop")
    kernels = [straight, straight + RBF().on("price")]
    model = TransformedTargetRegressor(GPRegressor(), func=np.log, inverse_func=np.exp)
    search = GridSearchCV(model, {"regressor__kernel": kernels}, error_score="raise")
    search.set_params(cv=FOLDS).fit(X, np.exp(y))
    assert search.best_index_ == 1
    assert_allclose(np.log(search.predict(X)), y, atol=0.4)


@pytest.mark.parametrize(
    ("frame", "output"), [(pd.DataFrame, "pandas"), (pl.DataFrame, "polars")]
)
def test_a_pipeline_passes_on_dates_labels_and_the_request_for_a_std(frame, output):
    X, y = sales(frame)
    scale = make_column_transformer(
        (StandardScaler(), ["price"]), remainder="passthrough"
    ).set_output(transform=output)
    pipeline = make_pipeline(scale, GPRegressor()).fit(X, y)
    expected = fit(X, y).predict_y(X)  # which is the same in any units
    both = pipeline.predict(X, return_std=True)
    assert_allclose(both, [expected.mean, expected.std], atol=1e-3)


def test_more_classes_are_each_set_against_the_rest():
    X, y = sales()
    labels = np.array(["low", "middle", "high"])[np.digitize(y, [1.5, 3])]
    model = GPClassifier().fit(X, labels)
    assert model.classes_.tolist() == ["high", "low", "middle"]
    assert model.score(X, labels) > 0.9
    rival = OneVsRestClassifier(GPClassifier()).fit(X, labels)
    assert_allclose(model.predict_proba(X), rival.predict_proba(X), atol=1e-9)


def test_a_field_of_a_kernel_or_a_likelihood_can_be_set():
    model = GPRegressor(Matern().on(0), StudentT())
    model = clone(model).set_params(kernel__nu=1.5, likelihood__nu=4)
    x = np.linspace(0, 6, 20)
    posterior = model.fit(x[:, None], np.sin(x)).posterior_
    assert (posterior.prior.kernel.inner.nu, posterior.likelihood.nu) == (1.5, 4)
    both = GPClassifier(RBF() + Matern(name="rough").on(0))
    assert (
        both.set_params(kernel__rough__nu=0.5).kernel.named_kernels["rough"].nu == 0.5
    )
    for estimator in (both, GPRegressor()):
        with pytest.raises(ValueError, match="kernel__nu names nothing"):
            estimator.set_params(kernel__nu=1.5)


def test_a_one_hot_encoders_sparse_output_is_taken():
    X, y = sales()
    sparse, dense = (
        make_pipeline(OneHotEncoder(sparse_output=is_sparse), GPRegressor())
        .fit(X[["shop"]], y)
        .predict(X[["shop"]])
        for is_sparse in (True, False)
    )
    assert_allclose(sparse, dense)


def test_weights_are_refused_and_error_bars_are_cut_with_the_folds():
    X, y = sales()
    with pytest.raises(TypeError, match=r"no sample_weight.*noise_variance"):
        GPRegressor().fit(X, y, sample_weight=np.ones(len(y)))
    y[::9] += 30
    errors = {"noise_variance": np.where(y > 20, 900, 0.01)}
    guess = cross_val_predict(GPRegressor(), X, y, cv=FOLDS, params=errors)
    assert np.median(np.abs(guess - y)) < 0.3


@pytest.mark.parametrize("estimator", [GPRegressor, GPClassifier])
def test_a_fault_in_a_table_is_named(estimator):
    X, y = sales()
    y = (y > 2.5).astype(float)
    with pytest.raises(ValueError, match=r"'price'.*row 3"):
        estimator().fit(X.assign(price=X["price"].mask(X.index == 3)), y)
    with pytest.raises(ValueError, match=r"y has .*row 3"):
        estimator().fit(X, np.where(X.index == 3, None, y))
    with pytest.raises(ValueError, match="inconsistent numbers of samples"):
        estimator().fit(X, y[1:])
