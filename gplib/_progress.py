"""A progress bar that appears only once the work has taken a few seconds."""

import sys
from typing import Any

from tqdm import tqdm

DELAY = 3.0  # seconds


def progress_bar(description: str, unit: str, total: int | None = None) -> Any:
    """Use it in a `with` block. Set TQDM_DISABLE=1 to silence it."""
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    count = "{n_fmt} {unit} [{elapsed}"
    if total:
        count = "{n_fmt}/{total_fmt} {unit} [{elapsed}<{remaining}"
    return tqdm(
        desc=description,
        unit=unit,
        total=total,
        delay=DELAY,
        leave=False,
        file=sys.stdout if in_notebook else None,  # or it would look like an error
        # A notebook cannot move up a line, so nested bars share one, at one width.
        position=0,
        ncols=72,
        bar_format="{desc}: " + count + "{postfix}] {bar}",
    )
