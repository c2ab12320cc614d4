"""`fit` as scikit-learn estimators, for its pipelines, cross-validation and searches.

This is the only module that imports scikit-learn, and `import gplib` leaves it out.
"""

import math
from collections.abc import Collection
from dataclasses import replace
from typing import Any, Self

import numpy as np
from narwhals.dependencies import is_into_dataframe
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, validation
from sklearn.utils.multiclass import check_classification_targets

from gplib._inputs.checks import MAX_ROWS
from gplib._inputs.reading import read_columns
from gplib._means import Mean
from gplib._types import ArrayLike, Matrix, Vector
from gplib.automatic import fit
from gplib.inference import Likelihood
from gplib.kernels import Kernel
from gplib.likelihoods import Bernoulli

MAX_CLASSES = 100  # each takes a fit


class _Estimator(BaseEstimator):  # type: ignore[misc]
    def set_params(self, **params: Any) -> Self:
        """A kernel cannot change, so a name such as `kernel__nu` replaces it."""
        super().set_params(**{k: v for k, v in params.items() if "__" not in k})
        for key in (key for key in params if "__" in key):
            name, _, inner = key.partition("__")
            changed = _changed(getattr(self, name, None), inner, params[key], key)
            super().set_params(**{name: changed})
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class GPRegressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """Regression by `gplib.fit`, which is given these parameters.

    X is a 2-D array, dense or sparse, or a pandas or polars table of numbers, dates and
    labels. Neither X nor y needs scaling. A search can set `kernel__nu`, or in a sum of
    kernels `kernel__trend__nu`, for the one named "trend".

    Attributes
    ----------
    posterior_
        What `fit` returned. Ask it for f, for draws, or for what was learned.

    Examples
    --------
    >>> x = np.linspace(0, 6, 30)
    >>> model = GPRegressor().fit(x[:, None], np.sin(x))
    >>> model.predict([[1.0]]).round(2)
    array([0.84])
    """

    def __init__(
        self,
        kernel: Kernel | None = None,
        likelihood: Likelihood | None = None,
        inducing: int | ArrayLike | None = None,
        neighbours: bool | None = None,
        constant_noise: bool = False,
        mean: Mean | float | None = None,
        noise_variance: float | None = None,
        fixed: Collection[str] = (),
    ) -> None:
        self.kernel = kernel
        self.likelihood = likelihood
        self.inducing = inducing
        self.neighbours = neighbours
        self.constant_noise = constant_noise
        self.mean = mean
        self.noise_variance = noise_variance
        self.fixed = fixed

    def fit(
        self, X: ArrayLike, y: ArrayLike, noise_variance: Any = None, **others: Any
    ) -> Self:
        """Learn the hyperparameters, and condition on the data.

        Give error bars here, as a `noise_variance` per row, so that folds cut them.
        """
        X, y = _observations(self, X, y, others)
        each = {} if noise_variance is None else {"noise_variance": noise_variance}
        self.posterior_ = fit(X, y, **self.get_params(deep=False) | each)
        return self

    def predict(
        self, X: ArrayLike, return_std: bool = False
    ) -> Vector | tuple[Vector, Vector]:
        """The mean of a new observation y, and on request its standard deviation.

        That includes the noise. For the function alone, use `posterior_.predict_f`.
        """
        X = _new_inputs(self, X)
        if self.likelihood is None and not return_std:
            return np.asarray(self.posterior_.mean_at(X))  # quicker, with no variances
        y = self.posterior_.predict_y(X)
        return (y.mean, y.std) if return_std else y.mean


class GPClassifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """Classification by `gplib.fit`, with this kernel and the Bernoulli likelihood.

    X is as for `GPRegressor`. Of more than two classes, each is set against the rest,
    and the probabilities are divided by their sum.

    Attributes
    ----------
    classes_
        The labels, sorted.
    posteriors_
        What `fit` returned for each class, of which f is the log odds. Of two classes,
        only the second has one. If y had one class, as a fold may, there is none.
    posterior_
        That of the second of two classes, and otherwise None.

    Examples
    --------
    >>> x = np.linspace(0, 6, 30)
    >>> model = GPClassifier().fit(x[:, None], np.where(x < 3, "low", "high"))
    >>> print(model.predict([[1.0], [5.0]]))
    ['low' 'high']
    """

    def __init__(self, kernel: Kernel | None = None) -> None:
        self.kernel = kernel

    def fit(self, X: ArrayLike, y: ArrayLike, **others: Any) -> Self:
        """Learn the hyperparameters, and approximate the posterior."""
        X, y = _observations(self, X, y, others)
        read_columns(y, "y")  # which names the row of a missing label
        check_classification_targets(y)
        classes = np.unique(y)
        if len(classes) > MAX_CLASSES:
            raise ValueError(
                f"y has {len(classes):,} classes, and the limit is {MAX_CLASSES}. If "
                "they are amounts, use GPRegressor."
            )
        options: Any = {"kernel": self.kernel, "likelihood": Bernoulli()}
        targets = (
            [y == c for c in classes] if len(classes) > 2 else [y][: len(classes) - 1]
        )
        self.posteriors_ = [fit(X, target, **options) for target in targets]
        self.posterior_ = self.posteriors_[0] if len(classes) == 2 else None
        self.classes_ = classes
        return self

    def predict_proba(self, X: ArrayLike) -> Matrix:
        """The probability of each of `classes_`, averaged over the posterior of f."""
        X = _new_inputs(self, X)
        chances = [posterior.predict_y(X).mean for posterior in self.posteriors_]
        if len(self.classes_) <= 2:
            chances.insert(0, 1 - sum(chances, np.zeros(len(X))))
        return np.asarray(np.transpose(chances / np.sum(chances, axis=0)))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The more probable class at each row."""
        likelier = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likelier])


def _changed(part: Any, path: str, value: Any, key: str) -> Any:
    """`part` with a field replaced: its own, or that of a kernel named within it."""
    member, _, field = path.rpartition("__")
    members = getattr(part, "named_kernels", {"": part})
    target: Any = members.get(
        member or (next(iter(members)) if len(members) == 1 else "")
    )
    if field not in getattr(target, "__dataclass_fields__", ()):
        raise ValueError(
            f"{key} names nothing in {part!r}. Give the estimator a kernel, and name "
            "its field, as in kernel__nu. In a sum, name the term: kernel__matern__nu."
        )

    def swapped(each: Any) -> Any:
        if each is target:
            return replace(each, **{field: value})
        return each.with_children(swapped)

    return swapped(part)


def _observations(estimator: BaseEstimator, X: Any, y: Any, others: Any) -> Any:
    """scikit-learn checks arrays. A table goes on whole, with its dates and labels."""
    if given := [key for key, value in others.items() if value is not None]:
        raise TypeError(
            f"fit takes no {given[0]}. A GP weighs a row by its noise, so to trust "
            "some rows less, give GPRegressor.fit a noise_variance for each."
        )
    if not is_into_dataframe(X):
        return validation.validate_data(estimator, _dense(X), y, ensure_min_samples=2)
    validation.validate_data(estimator, X, y, skip_check_array=True)
    validation.check_consistent_length(X, y)
    return X, validation.column_or_1d(y, warn=True)


def _new_inputs(estimator: BaseEstimator, X: Any) -> Any:
    validation.check_is_fitted(estimator, "posterior_")
    is_table = is_into_dataframe(X)
    return validation.validate_data(
        estimator, _dense(X), reset=False, skip_check_array=is_table
    )


def _dense(X: Any) -> Any:
    is_sparse: bool = issparse(X)
    if is_sparse and math.prod(X.shape) > MAX_ROWS**2:
        raise ValueError(
            f"X has shape {X.shape}, and a GP needs it dense. The limit is "
            f"{MAX_ROWS**2:,} entries. Use fewer columns, as from TruncatedSVD."
        )
    return X.toarray() if is_sparse else X
