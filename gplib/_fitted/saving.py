"""`save` and `load`: a model's data and hyperparameters, which loading solves again."""

from __future__ import annotations

import json
import os
import uuid
import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gplib._fitted import schema, updating
from gplib._numerics import linalg, threads
from gplib._posteriors import Way, way_of
from gplib.approximate import ApproximatePosterior, solver_for
from gplib.automatic.found import FoundPosterior
from gplib.averaging import AveragedPosterior
from gplib.gp import BasePosterior
from gplib.inference import Approximation

FORMAT, HEADER = "gplib model", "model.json"
NOT_A_ZIP = zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError
NOT_A_MODEL = ValueError, LookupError, TypeError, AttributeError


def save(posterior: BasePosterior | AveragedPosterior, path: str | Path) -> None:
    """Write the posterior of a GP to a file, which any later version can `load`.

    The file holds the data, their encoding and the hyperparameters, and no code. So
    whoever has it has your rows. If writing fails, an older file is left as it was.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from gplib import fit
    >>> x = np.linspace(0, 6, 20)
    >>> with TemporaryDirectory() as folder:
    ...     save(fit(x, np.sin(x)), Path(folder, "sine.gp"))
    ...     load(Path(folder, "sine.gp")).mean_at([1.0]).round(2)
    array([0.84])
    """
    writer, parts = schema.Writer(), _parts(posterior)
    model = {key: writer(value) for key, value in parts.items()}
    header = {"format": FORMAT, "version": schema.VERSION, "model": model}
    target = Path(path).resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            _write(file, header, writer.arrays)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        raise type(error)(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


@threads.one_thread
def load(path: str | Path, kernels: Iterable[type] = ()) -> Any:
    """The posterior that `save` wrote. It runs no code from the file.

    Parameters
    ----------
    kernels
        Any classes of your own that the model has: kernels, means or likelihoods.
    """
    own = [kernels] if isinstance(kernels, type) else [*kernels]
    if not all(isinstance(each, type) for each in own):
        raise TypeError("Give kernels the classes, with no parentheses: [MyKernel].")
    header, arrays = _read(Path(path))
    if header["version"] > schema.VERSION:
        raise ValueError(
            f"{path} is in version {header['version']} of the format, and this gplib "
            f"reads up to version {schema.VERSION}. Update gplib to open it."
        )
    try:
        read = schema.Reader(arrays, own)
        parts = {key: read(value) for key, value in header["model"].items()}
        now, then = (
            _fingerprint(parts["priors"][0], parts["data"]),
            parts["fingerprint"],
        )
        if not all(
            np.allclose(a, b, 1e-6, 1e-6 * np.abs(b).max(initial=0))
            for a, b in zip(now, then, strict=True)
        ):
            raise ValueError(
                "its kernel or mean gives other values than when it was saved"
            )
        return _posterior(**parts)
    except schema.UnknownKindError as error:
        raise ValueError(
            f"{path} needs a class named {error}, which is not gplib's. Define it as "
            f"when the model was saved, and call load(path, kernels=[{error}])."
        ) from None
    except NOT_A_MODEL as error:
        doubt = "or your classes have changed since" if own else "so use another copy"
        raise ValueError(f"{path} is damaged, {doubt}: {error}") from None


def _parts(posterior: Any) -> dict[str, Any]:
    """All that `_posterior` needs."""
    if not isinstance(posterior, BasePosterior | AveragedPosterior):
        raise TypeError(
            f"save takes the posterior of a GP and then a path, not a "
            f"{type(posterior).__name__}. An estimator keeps one as posterior_."
        )
    p: Any = posterior
    parts: dict[str, Any]
    if isinstance(p, AveragedPosterior):
        parts = {"priors": p.models, "draws": (p.samples, p.r_hat)}
    elif isinstance(p, FoundPosterior):
        search = p.candidates, p._error_bars, p._outliers
        parts = {"priors": p._models, "solver": way_of(p), "search": search}
    else:
        parts = {"priors": (p.prior,), "solver": way_of(p)}
    if isinstance(p, ApproximatePosterior):
        pseudo = map(p.data.once, (p.gaussian.y, p.gaussian.prior.noise_variance))
        parts["approximation"] = (
            p.likelihood,
            *pseudo,
            p._log_evidence,
            p._is_propagated,
        )
    return parts | {
        "data": p.data,
        "fingerprint": _fingerprint(parts["priors"][0], p.data),
    }


def _posterior(
    priors: Any,
    data: Any,
    fingerprint: Any,
    solver: Way = None,
    draws: Any = None,
    search: Any = None,
    approximation: Any = None,
) -> Any:
    if draws:
        samples, r_hat = draws
        return AveragedPosterior(samples, r_hat, priors, data)
    if search:
        kind = solver_for(solver, priors[0].kernel, data.distinct[0])
        candidates, error_bars, outliers = search
        return FoundPosterior.of(priors, candidates, data, error_bars, outliers, kind)
    regression = updating.on_distinct_rows(solver, priors[0], data)
    y = data.distinct[1]
    if not approximation:
        return regression.posterior(priors[0], data, regression.regress(y))
    likelihood, pseudo_y, pseudo_noise, log_evidence, is_propagated = approximation
    regression.regress(pseudo_y, pseudo_noise)
    regression.prior = priors[0]
    found = Approximation(likelihood, regression, y, log_evidence)
    return replace(ApproximatePosterior.of(found, data), _is_propagated=is_propagated)


def _fingerprint(prior: Any, data: Any) -> tuple[Any, Any]:
    """The prior on a few rows, which shows if a user's class has been rewritten."""
    X = data.X[:: len(data.X) // 6 + 1]
    return (
        (prior.kernel.checked_covariance(X, X), prior.checked_mean(X))
        if len(X)
        else (X, X)
    )


def _write(file: Any, header: dict[str, Any], arrays: dict[str, Any]) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(HEADER, json.dumps(header, allow_nan=False).encode("utf-8"))
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def _read(path: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    with path.open("rb") as file:
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                header = json.loads(archive[HEADER].decode("utf-8"))  # type: ignore[attr-defined]
                if header["format"] != FORMAT or type(header["version"]) is not int:
                    raise KeyError(FORMAT)
                is_ours = header["version"] <= schema.VERSION
                names = [name for name in archive if name != HEADER and is_ours]
                return header, {name: linalg.read_only(archive[name]) for name in names}
        except (*NOT_A_ZIP, *NOT_A_MODEL):
            raise ValueError(
                f"{path} is damaged, or is not from gplib.save. Use another copy."
            ) from None
