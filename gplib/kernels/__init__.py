"""The covariance functions of chapter 7. Combine them with + and *.

Wherever there is a `lengthscale` it is one number, or one per input: automatic
relevance determination (ARD). `variance` multiplies the whole kernel.
"""

from gplib.kernels._roles import Amplitude, Distance, Period, Place, Positive, Signed
from gplib.kernels.algebra import Constant, Product, Sum
from gplib.kernels.base import Kernel
from gplib.kernels.coregion import Coregion
from gplib.kernels.dot_product import Brownian, Linear, Polynomial
from gplib.kernels.stationary import RBF, Matern, Periodic, RationalQuadratic, White

__all__ = [
    "RBF",
    "Amplitude",
    "Brownian",
    "Constant",
    "Coregion",
    "Distance",
    "Kernel",
    "Linear",
    "Matern",
    "Period",
    "Periodic",
    "Place",
    "Polynomial",
    "Positive",
    "Product",
    "RationalQuadratic",
    "Signed",
    "Sum",
    "White",
]
