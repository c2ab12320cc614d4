"""Gaussian processes, written to be read. The docstrings cite the book's equations."""

from gplib import evidence, features, kernels, neighbours
from gplib._fitted.saving import load, save
from gplib._fitted.summary import Summary
from gplib._means import Mean
from gplib.automatic import find_kernel, fit
from gplib.averaging import sample_hyperparameters
from gplib.evidence import maximize_evidence
from gplib.gaussian import Gaussian
from gplib.gp import GP, Posterior
from gplib.prediction import Prediction

__all__ = [
    "GP",
    "Gaussian",
    "Mean",
    "Posterior",
    "Prediction",
    "Summary",
    "evidence",
    "features",
    "find_kernel",
    "fit",
    "kernels",
    "load",
    "maximize_evidence",
    "neighbours",
    "sample_hyperparameters",
    "save",
]
