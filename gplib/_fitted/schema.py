"""A model's parts as JSON, and back. The reference describes the format.

The names here are stored in users' files. A class may move, but if it or a field is
renamed, then `VERSION` must rise, and `Reader` must go on taking the old name.
"""

import datetime as dt
from collections.abc import Iterable
from dataclasses import fields, is_dataclass
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from gplib import kernels, likelihoods
from gplib._inputs.data import Data
from gplib._inputs.dates import Dates
from gplib._inputs.encoder import Encoder, Numbers
from gplib._inputs.labels import Labels, Ranks
from gplib._inputs.names import Indicator
from gplib._means import MeanOnColumns
from gplib._numerics.search.departures import TwoScales
from gplib.automatic import noise
from gplib.automatic.candidates import Candidate
from gplib.automatic.terms import Growth
from gplib.automatic.units import Standardised
from gplib.gp import GP
from gplib.inference import GaussianNoise, Likelihood
from gplib.kernels._columns import OnColumns
from gplib.kernels._tree import Tree

VERSION = 1
_PUBLIC = (getattr(m, name) for m in (kernels, likelihoods) for name in m.__all__)
KINDS = {
    kind.__name__: kind
    for kind in (
        *(each for each in _PUBLIC if isinstance(each, type)),
        *(OnColumns, Standardised, TwoScales, Growth, MeanOnColumns, GaussianNoise),
        *(GP, noise.NoiseShape, noise.Curves, noise.Earlier, noise.EarlierNearby),
        *(Data, Encoder, Numbers, Dates, Labels, Ranks, Indicator, Candidate),
    )
}
# Labels and settings that are stored as text. A datetime is a date too, so it is first.
AS_TEXT: dict[str, tuple[type, Any]] = {
    "float": (float, float),
    "decimal": (Decimal, Decimal),
    "datetime64": (np.datetime64, np.datetime64),
    "datetime": (dt.datetime, dt.datetime.fromisoformat),
    "date": (dt.date, dt.date.fromisoformat),
    "time": (dt.time, dt.time.fromisoformat),
}


class UnknownKindError(ValueError):
    """A file names a class of the user's, which `load` was not given."""


class Writer:
    """Calling it gives a value as JSON. Its arrays collect in `arrays`, each once."""

    def __init__(self) -> None:
        self.arrays: dict[str, Any] = {}
        self._names: dict[int, str] = {}

    def __call__(self, value: Any) -> Any:
        if isinstance(value, np.number | np.bool_ | np.str_):
            value = value.item()
        is_plain = isinstance(value, float) and np.isfinite(value)
        if value is None or is_plain or isinstance(value, int | str):
            return value
        if isinstance(value, np.ndarray) and value.dtype.kind != "O":
            name = self._names.setdefault(id(value), f"array{len(self._names)}")
            self.arrays[name] = value
            return {"array": name}
        if type(value) in (tuple, list):
            return {type(value).__name__: [self(each) for each in value]}
        if isinstance(value, dict):
            return {"dict": [[self(key), self(each)] for key, each in value.items()]}
        if KINDS.get(name := type(value).__name__) is type(value):
            return {"kind": name, "fields": self._fields(value)}
        if isinstance(value, Tree | Likelihood):
            return {"own": name, "fields": self._fields(value)}
        return self._label(value)

    def _fields(self, value: Any) -> dict[str, Any]:
        keys = (
            [f.name for f in fields(value) if f.init]
            if is_dataclass(value)
            else vars(value)
        )
        return {key: self(getattr(value, key)) for key in keys}

    def _label(self, value: Any) -> Any:
        for tag, (kind, _) in AS_TEXT.items():
            if isinstance(value, kind):
                return {tag: str(value)}
        if isinstance(value, dt.tzinfo):
            if key := getattr(value, "key", None) or getattr(value, "zone", None):
                return {"zone": key}
            if (offset := value.utcoffset(None)) is not None:
                return {"offset": offset.total_seconds()}
        if hasattr(value, "closed"):  # what pandas.cut gives
            return {"interval": [self(value.left), self(value.right), value.closed]}
        remedy = (
            "A file holds no code. Write it as a subclass of Mean or Kernel, with the "
            "function as a method"
            if callable(value)
            else "Use text or numbers for labels, and a named zone for times"
        )
        raise TypeError(f"The model holds {value!r}, which cannot be saved. {remedy}.")


class Reader:
    """The reverse of `Writer`. It calls no class but ours, and the `own` ones given."""

    def __init__(self, arrays: Any, own: Iterable[type]) -> None:
        self.arrays, self.own = arrays, {kind.__name__: kind for kind in own}

    def __call__(self, stored: Any) -> Any:
        if not isinstance(stored, dict):
            return stored
        if "fields" in stored:
            return self._built(stored)
        [(tag, value)] = stored.items()
        match tag:
            case "array":
                return self.arrays[value]
            case "tuple" | "list":
                return (tuple if tag == "tuple" else list)(map(self, value))
            case "dict":
                return {self(key): self(each) for key, each in value}
            case "zone":
                return ZoneInfo(value)
            case "offset":
                return dt.timezone(dt.timedelta(seconds=value))
            case "interval":
                import pandas as pd

                return pd.Interval(*map(self, value))
        return AS_TEXT[tag][1](value)

    def _built(self, stored: dict[str, Any]) -> Any:
        name = stored.get("own") or stored["kind"]
        if (kind := (self.own if "own" in stored else KINDS).get(name)) is None:
            raise UnknownKindError(name)
        values = {key: self(each) for key, each in stored["fields"].items()}
        if is_dataclass(kind):
            return kind(**values)
        built: Any = object.__new__(kind)
        vars(built).update(values)
        return built
