"""What a check knows about one exercise."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

Inputs: TypeAlias = dict[str, Any]
Formula: TypeAlias = Callable[..., Any]  # from a trial's inputs, by name, to a result

KERNELS = ("gplib.kernels",)
ALL_OF_GPLIB = ("gplib",)
# Whole models and kernels. Helpers, such as a distance or an RMSE, are not among them.
SKLEARN_MODELS = (
    "sklearn.gaussian_process",
    "sklearn.kernel_approximation",
    "sklearn.kernel_ridge",
    "sklearn.linear_model",
    "sklearn.metrics.pairwise.polynomial_kernel",
    "sklearn.metrics.pairwise.rbf_kernel",
)


class Size(NamedTuple):
    """The numbers of observations, new points and inputs in one trial."""

    n: int
    m: int
    d: int


# All three differ in each, so no shape is right by luck. The first failure is the one
# shown, so the smallest come first.
SIZES = (Size(3, 2, 1), Size(2, 4, 3), Size(5, 3, 2), Size(7, 4, 5), Size(12, 9, 3))


class Mistake(Exception):
    """Raised by an exercise's `observe`, to say in its own words what is wrong.

    If it tried `inputs` of its own, the message shows those, and then `results`.
    """

    def __init__(
        self, reason: str, inputs: Inputs | None = None, results: Inputs | None = None
    ) -> None:
        super().__init__(reason)
        self.inputs, self.results = inputs, results or {}


class Slip(Enum):
    """The slips that one formula can imitate. Each value is the sentence naming it."""

    @classmethod
    def of(cls, formula: Formula) -> dict[str, Formula]:
        """The `slips` of an exercise whose formula takes a member as its `slip`."""
        return {slip.value: partial(formula, slip=slip) for slip in cls}


def call(answer: Callable[..., Any], /, **inputs: Any) -> Any:
    """Pass the inputs by position, so that a student may rename the parameters."""
    return answer(*inputs.values())


@dataclass(frozen=True)
class Exercise:
    """How to try an answer, and what should come back.

    Parameters
    ----------
    inputs
        Makes one trial's arguments, by name and in order, from a generator and a size.
    expected
        The right result for those arguments. Students can read it, so it calls gplib
        where it can, and does not spell out the solution. Indices are integers.
    slips
        For each known slip, a sentence that names it and the result that it gives,
        or a tuple of results if students write it in several ways.
    symptoms
        For slips with no one result, a sentence and a test. The test takes a wrong
        result and then the inputs, and must hold in every trial that went wrong.
    returns
        The names of the results, if the answer returns several.
    may_use
        The gplib modules that the answer may call, with their submodules. By default
        it is from scratch.
    ready_made
        The modules and functions of other libraries that would do the work for it.
    observe
        Runs the answer and returns what is compared with `expected`. Replace it where
        many results are right: reduce random draws to their moments, say.
    rtol, atol
        The error allowed is `atol` plus `rtol` times the largest expected entry.
    """

    inputs: Callable[[np.random.Generator, Size], Inputs]
    expected: Formula
    slips: Mapping[str, Formula | tuple[Formula, ...]] = field(default_factory=dict)
    symptoms: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    returns: tuple[str, ...] = ("result",)
    may_use: tuple[str, ...] = ()
    ready_made: tuple[str, ...] = ()
    observe: Callable[..., Any] = call
    rtol: float = 1e-4
    atol: float = 1e-7
    sizes: tuple[Size, ...] = SIZES

    @cached_property
    def example(self) -> Any:
        """A right result, which shows the form of all of them."""
        return self.expected(**self.trials()[0])

    def slipped_formulas(self) -> list[tuple[str, Formula]]:
        """Each way of making each slip, with the slip's sentence."""
        return [
            (sentence, formula)
            for sentence, ways in self.slips.items()
            for formula in (ways if isinstance(ways, tuple) else (ways,))
        ]

    def trials(self) -> list[Inputs]:
        """The same inputs every time, so that a mark never depends on chance."""
        return [
            self.inputs(np.random.default_rng([i, *size]), size)
            for i, size in enumerate(self.sizes)
        ]


def numbers(
    rng: np.random.Generator, *shape: int, low: float = -2.0, high: float = 2.0
) -> Any:
    """Random numbers with two decimals, which a student can retype from a message."""
    values = np.round(rng.uniform(low, high, shape), 2)
    return values if shape else float(values)
