"""Empirical Bayes for the linear model: one prior variance, or one per weight.

The second is automatic relevance determination (ARD), the subject of chapter 9.
"""

from gplib.ard.shared import maximize_linear_evidence
from gplib.ard.sparse import SparsePosterior, fit_ard

__all__ = ["SparsePosterior", "fit_ard", "maximize_linear_evidence"]
