"""How priors and posteriors print."""

from dataclasses import fields
from textwrap import fill
from typing import Any

import numpy as np

UNBROKEN = "\N{NO-BREAK SPACE}"
MOST_COLUMNS = 8  # that are named on one line


def show(value: object) -> str:
    """A value as short Python code, to four significant digits."""
    if isinstance(value, np.ndarray):
        return f"[{', '.join(map(show, value))}]"
    return f"{value:.4g}" if isinstance(value, float) else repr(value)


def short(number: Any, digits: int = 3) -> str:
    """So many significant digits, as in 1630 and not 1.63e+03."""
    return f"{float(f'{number:.{digits}g}'):.{max(digits, 6)}g}"


def prior(gp: Any) -> str:
    variance = gp.noise_variance
    shown = f"<{len(variance)} values>" if np.ndim(variance) else show(variance)
    shown = shown if np.ndim(variance) else f"{shown} {gp.noise_shape or ''}".strip()
    return f"GP({gp.kernel}, noise_variance={shown}, mean={_mean(gp.mean)})"


def likelihood(given: Any) -> str:
    public = {k: v for k, v in vars(given).items() if k[0] != "_" and k != "known"}
    shown = (f"{key}={show(v)}" for key, v in public.items() if v is not None)
    return f"{type(given).__name__}({', '.join(shown)})"


def exact(p: Any) -> str:
    jitter = f", jitter={p.jitter:.1e}" if p.jitter else ""
    return _posterior(p, f"Posterior: n={len(p.y)}, {_evidence(p)}{jitter}")


def inducing(p: Any) -> str:
    return _posterior(p, f"InducingPosterior: {_rows(p)}, bound={p.bound:.4g}")


def neighbours(p: Any) -> str:
    return _posterior(p, f"NeighbourPosterior: {_rows(p)}")


def approximate(p: Any) -> str:
    about = likelihood(p.likelihood)
    if p.classes:
        about += " for the probability of {1!r} and not {0!r}".format(*p.classes)
    return _posterior(p, f"ApproximatePosterior: {_rows(p)}, {_evidence(p)}", about)


def noise(gp: Any, under: Any = None) -> str:
    """In words. `under` is the likelihood, if that is not Gaussian."""
    variance, jitter = np.asarray(gp.noise_variance), gp.jitter_variance
    if not variance.any():
        return "none" if under is None else "no more than the likelihood's own"
    if under is not None and not under.is_additive:
        return f"a random factor on the mean, of sd {short(variance.mean() ** 0.5)}"
    ends = np.sqrt(np.maximum([variance.min() - jitter, variance.max() - jitter], 0))
    sds = " to ".join(dict.fromkeys(map(short, ends)))
    words = f"{'scale' if under else 'sd'} {sds}{' as given' * variance.ndim}"
    words += f", and a jitter of sd {short(jitter**0.5)}" if jitter else ""
    shape = "" if variance.ndim else str(gp.noise_shape or "")
    return f"{words}, {shape}" if shape else words


def _posterior(p: Any, title: str, about: str = "") -> str:
    """A line or two for each kernel, with its columns by name."""
    kernel, mean, rows = p.prior.kernel, p.prior.mean, {"likelihood": about}
    if kernel.named_kernels.keys() != kernel.terms.keys():
        rows["kernel"] = " + ".join(kernel.terms)
    for name, inputs in _seen_by_name(p, kernel).items():
        rows[name] = _member(kernel.named_kernels[name], inputs, p.X.shape[1] == 1)
    rows |= {
        "noise": noise(p.prior, getattr(p, "likelihood", None)),
        "mean": _mean(mean),
    }
    if callable(mean) and not hasattr(mean, "hyperparameters"):
        rows["mean"] += ", as given. To have its numbers learned, make it a Mean."
    return f"{title}\n{table(rows)}"


def table(rows: dict[str, str]) -> str:
    """Each text that is not empty, beside its heading."""
    margin = " " * (4 + max(len(name) for name in rows if rows[name]))
    lines = (
        fill(
            text,
            88,
            initial_indent=f"  {name}".ljust(len(margin)),
            subsequent_indent=margin,
            break_on_hyphens=False,
            break_long_words=False,
        )
        for name, text in rows.items()
        if text
    )
    return "\n".join(lines).replace(UNBROKEN, " ")


def column_name(column: Any) -> str:
    source = getattr(column, "column", column)
    return source if isinstance(source, str) else f"column {source}"


def _seen_by_name(p: Any, kernel: Any) -> dict[str, list[Any]]:
    """For each of the kernel's members, its columns of X, each with its sd."""
    sds = p.X.std(axis=0) if len(p.X) else np.ones(p.X.shape[1])
    seen = _seen_by_members(
        kernel, [*zip(p.columns or p.data.positions, sds, strict=False)]
    )
    return dict(zip(kernel.named_kernels, seen, strict=True))


def _seen_by_members(kernel: Any, inputs: list[Any]) -> list[list[Any]]:
    """Which inputs each kernel sees. A user's wrapper might pass on anything."""
    if hasattr(kernel, "positions"):
        inputs = [inputs[j] for j in kernel.positions(len(inputs))] if inputs else []
    inside = inputs if kernel.is_glue else []
    below = [x for k in kernel.inner_kernels for x in _seen_by_members(k, inside)]
    return below if kernel.is_glue else [inputs, *below]


def _member(kernel: Any, inputs: list[Any], is_whole: bool) -> str:
    parts, names = [], [*dict.fromkeys(column_name(c) for c, _ in inputs)]
    is_named = names != ["column 0"] or not is_whole
    for key in (f.name for f in fields(kernel)[1:] if f.repr):
        value = getattr(kernel, key)
        is_each = isinstance(value, np.ndarray) and value.shape == (len(inputs),)
        if is_each and is_named and not hasattr(kernel, "codes"):
            parts.append(f"{key}: {_by_column(value, inputs)}")
            names = []
        elif isinstance(value, np.ndarray) and value.size > MOST_COLUMNS:
            parts.append(f"{key}=<{value.size} values>")
        elif key in kernel.own_roles or np.isscalar(value):
            parts.append(f"{key}={show(value)}")
    if (codes := getattr(kernel, "codes", None)) is not None:
        labels = (str(inputs[int(j)][0]) if inputs[1:] else short(j) for j in codes)
        parts.append(f"in the order {listed([*labels])}")
    parts.sort(key=lambda part: ":" in part)  # the long ones last
    parts = [type(kernel).__name__] * bool(kernel.name) + parts
    return (
        "; ".join(parts + [f"on {listed(names)}"] * (is_named and bool(names))) or "-"
    )


def _by_column(values: Any, inputs: list[Any]) -> str:
    """Among many, those that are shortest beside the column's sd come first."""
    named = [(column_name(column), sd) for column, sd in inputs]
    pairs = [*zip(named, values, strict=True)]
    if len({name for name, _ in named}) > MOST_COLUMNS:
        pairs.sort(key=lambda pair: -pair[0][1] / (abs(pair[1]) or 1))
    first: dict[str, str] = {}  # a label's columns have one name
    for (name, _), value in pairs:
        first.setdefault(name, f"{short(value)} for {name}")
    return listed([*first.values()], UNBROKEN)


def listed(items: list[str], space: str = " ") -> str:
    """The first few. Give `UNBROKEN` for a table, to keep each item on one line."""
    shown = (item.replace(" ", space) for item in items[:MOST_COLUMNS])
    more = len(items) - MOST_COLUMNS
    return ", ".join(shown) + (f" and {more} more" if more > 0 else "")


def _mean(mean: Any) -> str:
    return getattr(mean, "__name__", None) or show(mean)


def linear(p: Any) -> str:
    with np.printoptions(precision=4):
        return f"LinearPosterior(mean={p.mean}, std={p.weights.std}, {_evidence(p)})"


def sparse(p: Any) -> str:
    names, w = p.columns or range(len(p.relevant)), p.weights
    lines = [
        f"SparsePosterior: {p.relevant.sum()} of {len(names)} columns kept, "
        f"intercept {p.intercept:.4g}, noise_variance {p.noise_variance:.4g}"
    ]
    for j in np.flatnonzero(p.relevant).tolist():
        lines.append(f"  {names[j]}: {w.mean[j]:.4g} ± {w.std[j]:.2g}")
    return "\n".join(lines)


def averaged(p: Any) -> str:
    lines = ["AveragedPosterior: median [5%, 95%] and R-hat"]
    seen = _seen_by_name(p, p.models[0].kernel)
    for name, draws in p.samples.items():
        each, inputs = (
            draws.reshape(*draws.shape[:2], -1).T,
            seen.get(name.rpartition(".")[0], []),
        )
        for j, values in enumerate(each):
            column = f" for {inputs[j][0]}" if 1 < len(each) == len(inputs) else ""
            low, median, high = np.quantile(values, [0.05, 0.5, 0.95])
            summary = f"{median:.4g} [{low:.4g}, {high:.4g}]"
            lines.append(f"  {name}{column}: {summary}, {p.r_hat[name]:.2f}")
    return "\n".join(lines)


def _rows(p: Any) -> str:
    return ", ".join(filter(None, [f"n={len(p.y)}", solver(p.solution)]))


def solver(solution: Any) -> str:
    """How a regression was approximated, if it was."""
    if hasattr(solution, "nearest"):
        return f"approximated from {solution.nearest.count} nearest neighbours"
    Z = getattr(solution, "Z", None)
    return "" if Z is None else f"approximated on {len(Z)} inducing points"


def _evidence(p: Any) -> str:
    return f"log_marginal_likelihood={p.log_marginal_likelihood:.4g}"
