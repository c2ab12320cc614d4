"""Models that make every choice for you."""

from gplib.automatic.fitting import fit

__all__ = ["fit"]
