"""`Summary`: what a model relies on, how well it predicts, and what looks wrong."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from html import escape
from textwrap import fill
from typing import Any

import numpy as np

from gplib import _printing
from gplib._fitted import findings
from gplib._fitted.findings import Region
from gplib._fitted.held_out import HeldOut, held_out
from gplib._fitted.inputs import importances, inputs_of
from gplib._inputs import checks
from gplib._numerics import threads
from gplib._printing import column_name, short
from gplib._types import Mask
from gplib.averaging import AveragedPosterior

MOST_COLUMNS = 12  # that are listed


@dataclass(frozen=True, eq=False, repr=False)
class Summary:
    """What `posterior.summary()` returns. Print it, or end a notebook's cell with it.

    Each row is predicted from the others, with the hyperparameters as they are. That
    tests filling in, and flatters a forecast. With neighbours or inducing points, 2,000
    rows are tested. If predictions average several models, the best one is.

    Attributes
    ----------
    importance
        For each of the table's columns, the greatest first, the share of the variance
        of f and the noise that needs it: equation (13.16). Columns that interact or go
        together can add up to more than 1. It describes the model, and not causes.
    rmse
        The root mean square of the held-out errors.
    coverage
        The share of held-out rows in their 95% intervals.
    worst
        The label, or the fifth of a column or of the predictions, whose coverage falls
        shortest. It has a `description`, `n`, `rmse` and `coverage`.
    wild_rows
        The positions of rows that are too far from their predictions for chance.
    findings
        What looks wrong and what to try, under any of the keys "wild rows", "negative
        limits", "logarithm", "cycle", "bias", "scatter" and "narrow intervals".
    """

    importance: dict[Hashable, float]
    rmse: float
    coverage: float
    worst: Region
    wild_rows: list[int]
    findings: dict[str, str]
    _title: str = field(kw_only=True)
    _facts: dict[str, str] = field(kw_only=True)

    def __repr__(self) -> str:
        width = max(len(name) for name, _ in self._ranked)
        ranked = (f"    {name:{width}}  {share:.2f}" for name, share in self._ranked)
        notes = (fill(f"- {text}", 88, subsequent_indent="  ") for text in self._notes)
        heading = "  importance, as a share of the variance"
        return "\n".join(
            [self._title, heading, *ranked, _printing.table(self._facts), *notes]
        )

    def _repr_html_(self) -> str:
        def row(name: str, cell: str) -> str:
            left = 'style="text-align: left"'
            return f"<tr><th {left}>{escape(name)}</th><td {left}>{cell}</td></tr>"

        bar = '<meter value="{0:.2f}" aria-hidden="true"></meter> {0:.2f}'.format
        rows = [row("column", "<b>importance, as a share of the variance</b>")]
        rows += [row(name, bar(share)) for name, share in self._ranked]
        rows += [row(name, escape(text)) for name, text in self._facts.items()]
        notes = "".join(f"<li>{escape(text)}</li>" for text in self._notes)
        # Those classes keep a name with dollar signs from being typeset.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(self._title)}</p>'
            f"<table>{''.join(rows)}</table><ul>{notes}</ul></div>"
        )

    @property
    def _ranked(self) -> list[tuple[str, float]]:
        ranked = [(column_name(key), share) for key, share in self.importance.items()]
        if len(rest := ranked[MOST_COLUMNS:]) > 1:
            return [*ranked[:MOST_COLUMNS], (f"{len(rest)} more, at most", rest[0][1])]
        return ranked

    @property
    def _notes(self) -> list[str]:
        return [*self.findings.values()] or ["These checks find nothing amiss."]


def best_of(posterior: Any) -> Any:
    """The posterior itself or, if it is an average, its likeliest member."""
    if isinstance(posterior, AveragedPosterior):
        each = replace(posterior, models=posterior.models[::5])._posteriors()
        return max(each, key=lambda member: member.solution.log_evidence)
    return getattr(posterior, "members", [posterior])[0]


@threads.one_thread
def summarised(whole: Any) -> Summary:
    checks.require_rows(whole.y, 3, "A summary")
    held, inputs = held_out(posterior := best_of(whole)), inputs_of(whole.data)
    held = replace(held, wild=sorted({*held.wild, *getattr(whole, "outliers", ())}))
    importance = importances(posterior)
    parts, classes = [*findings.regions(held, inputs)], whole.data.classes
    every = "", np.ones(len(held.y), dtype=bool)
    squares = (held.y - held.prediction.mean) ** 2

    def shortfall(part: tuple[str, Mask]) -> tuple[float, float]:
        is_inside = held.is_inside[part[1]] | bool(classes)  # a class has no interval
        return findings.chance_of(is_inside), -squares[part[1]].mean()

    overall, in_all = _record(held, *every, classes)
    where, rows = min(parts, key=shortfall, default=every)
    worst, in_worst = _record(held, where, rows, classes)
    likelihood = getattr(posterior, "likelihood", None)
    facts = {
        "noise": _printing.noise(whole._stated, likelihood),
        "held out": in_all,
        "a constant": _constant(held, classes),
    }
    if parts:
        facts["worst region"] = f"{worst.description} ({worst.n} rows): {in_worst}"
    tested = "each" if overall.n == len(whole.data.distinct[1]) else f"{overall.n:,}"
    title = f"Summary of {len(whole.y):,} rows, with {tested} predicted from the others"
    found = findings.of(posterior, held, {i: importance[i.key] for i in inputs}, parts)
    numbers = importance, overall.rmse, overall.coverage, worst, held.wild, found
    return Summary(*numbers, _title=title, _facts=facts)


def _record(held: HeldOut, where: str, rows: Mask, classes: Any) -> tuple[Region, str]:
    """How well these rows were predicted, in numbers and in words."""
    errors, coverage = (
        (held.y - held.prediction.mean)[rows],
        held.is_inside[rows].mean(),
    )
    rmse = float(np.mean(errors**2) ** 0.5)
    words = f"RMSE {short(rmse)}, and {coverage:.0%} in the 95% interval"
    if classes:
        loss = -np.mean(np.log(np.maximum(1 - np.abs(errors), 1e-15)))
        wrong = np.mean(np.abs(errors) > 0.5)
        words = f"the wrong class in {wrong:.0%}, and log loss {loss:.2f}"
    return Region(where, len(errors), rmse, float(coverage)), words


def _constant(held: HeldOut, classes: Any) -> str:
    """The record of the simplest rival."""
    guess = held.constant
    if classes:
        return f"the wrong class in {min(guess[0], 1 - guess[0]):.0%}"
    return f"RMSE {short(np.mean((held.y - guess) ** 2) ** 0.5)}"
