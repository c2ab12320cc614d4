"""`GP`'s bookkeeping: checking its fields, and naming and changing its numbers."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np

from gplib import _printing
from gplib._inputs import checks
from gplib._inputs.encoder import Encoder, encoded
from gplib._means import Mean
from gplib._types import ArrayLike, Matrix, Slopes, Value, Vector
from gplib.kernels import Kernel


class HasHyperparameters:
    kernel: Kernel
    noise_variance: Value
    mean: Any
    encoder: Encoder | None
    jitter_variance: float
    checked_noise: Any

    def __post_init__(self) -> None:
        checks.as_kind(self.kernel, "kernel")
        given, mean = self.noise_variance, self.mean
        noise = checks.as_positive(given, "noise_variance", allow_zero=True)
        if isinstance(mean, type):
            raise TypeError(
                f"mean is a class. Give {mean.__name__}(), with parentheses."
            )
        mean = mean if callable(mean) else checks.as_number(mean, "mean")
        vars(self).update(noise_variance=noise, mean=mean)
        if both := self._in_the_mean.keys() & self.kernel.named_roles.keys():
            raise ValueError(
                f"The kernel and the mean both have {min(both)!r}. Name one."
            )

    @property
    def hyperparameters(self) -> dict[str, Value]:
        """The kernel's, a `Mean`'s, and the noise variance and mean, if numbers."""
        own = {"noise_variance": self.noise_variance, "mean": self.mean}
        numbers = {name: v for name, v in own.items() if isinstance(v, float)}
        return {**self.kernel.hyperparameters, **numbers, **self._in_the_mean}

    def with_hyperparameters(self, changes: Mapping[str, Any]) -> Self:
        """A copy of this prior with the named hyperparameters changed."""
        checks.require_known(changes, self.hyperparameters)
        rest = dict(changes)
        new: dict[str, Any] = {
            k: rest.pop(k) for k in ("noise_variance", "mean") if k in rest
        }
        if of_mean := {k: rest.pop(k) for k in self._in_the_mean if k in rest}:
            new["mean"] = self.mean.with_hyperparameters(of_mean)
        if "noise_variance" in new:
            new["jitter_variance"] = 0.0
        return self._with(kernel=self.kernel.with_hyperparameters(rest), **new)

    def _with(self, **changes: Any) -> Self:
        return replace(self, **changes)  # type: ignore[type-var]

    @property
    def _in_the_mean(self) -> dict[str, Value]:
        return self.mean.hyperparameters if isinstance(self.mean, Mean) else {}

    def changed(self, change: Callable[[Any], Any]) -> Self:
        """With this done to the kernel, and to the mean if that is a `Mean`."""
        mean = change(self.mean) if isinstance(self.mean, Mean) else self.mean
        if (kernel := change(self.kernel)) is self.kernel and mean is self.mean:
            return self
        return self._with(kernel=kernel, mean=mean)

    def on_checked(self, X: ArrayLike, name: str) -> tuple[Self, Matrix]:
        """This prior made ready for a user's inputs, and those as numbers."""
        encoder, inputs = encoded(X, self.encoder, name)
        return self.changed(lambda t: t.ready(encoder.columns, inputs, name)), inputs

    def mean_at(self, X: ArrayLike) -> Vector:
        """The prior mean at each row of `X`."""
        prior, inputs = self.on_checked(X, "X")
        return prior.checked_mean(inputs)

    def noise_at(self, X: ArrayLike) -> Vector:
        """The noise variance at each row of `X`."""
        return np.asarray(self.checked_noise(self.on_checked(X, "X")[1]))

    def checked_mean(self, X: Matrix) -> Vector:
        return checks.mean_values(self.mean, X)

    def with_error_bars(self, variances: Value | None) -> Self:
        """This prior, with its own noise as a jitter on top of these."""
        if variances is None:
            return self
        jitter = self.noise_variance
        return self._with(noise_variance=variances + jitter, jitter_variance=jitter)

    def learned_part(self, noise: Vector) -> Vector:
        """Of its noise at each row. Beside error bars, that is only the jitter."""
        return (
            0 * noise + self.jitter_variance if np.ndim(self.noise_variance) else noise
        )

    def named_slopes(
        self, X: Matrix, by_kernel: list[Value], by_noise: float, by_mean: Vector
    ) -> Slopes:
        """A solver's slopes by name. `by_mean` is by the mean at each row of X."""
        slopes = dict(zip(self.kernel.named_roles, by_kernel, strict=True))
        slopes["noise_variance"] = float(by_noise)
        if isinstance(self.mean, Mean):
            return slopes | self.mean.slopes(X, by_mean)
        return slopes | {"mean": float(np.sum(by_mean))}

    def own_slopes(self, slopes: Slopes) -> Slopes:
        """Those of them that are by `hyperparameters`."""
        return {name: slopes[name] for name in self.hyperparameters}

    __repr__ = _printing.prior
