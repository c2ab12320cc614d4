"""The project's table: reading it, and saying which setting to change if that fails."""

import csv
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from gplib._inputs.labels import DATE, NUMBER

# Dates that would pass for numbers, in the wrong order: 01.2023, or 01022023.
NUMERIC_DATE = re.compile(r"((0?[1-9]|1[0-2])\.|[0-3]\d[0-3]\d)(19|20)\d\d")
MARKS = ("decimal", "thousands")


class SettingError(ValueError):
    """A fault in the cell to change, or in the file. A notebook shows just this."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def read_table(file: Any, options: Mapping[str, Any], as_text: Sequence[str]) -> Any:
    """The file as `pandas.read_csv` reads it, with rows numbered as in a spreadsheet.

    A column is numbers if every value is one, unless it is listed `as_text`.
    """
    rest = {key: value for key, value in options.items() if key not in MARKS}
    # As text, since pandas would take 1.200 for 1.2 even beside decimal commas.
    fixed = {"dtype": str, "engine": "python", "index_col": False}
    fixed |= {"skipinitialspace": True, "skip_blank_lines": False}
    try:
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            text = pd.read_csv(file, **fixed | rest)
    except OSError as error:
        raise SettingError(
            f"FILE is {str(file)!r}: {error.strerror}. Check the name, and put "
            "the file beside this notebook."
        ) from None
    except UnicodeError:
        raise SettingError(
            f"The file is not in {rest.get('encoding')}. In READ_OPTIONS, set "
            '"encoding" to "cp1252" for Excel\'s CSV, or "utf-16" for its Unicode Text.'
        ) from None
    except (
        ValueError,
        TypeError,
        LookupError,
        csv.Error,
        pd.errors.ParserWarning,
    ) as error:
        raise SettingError(
            f"The file cannot be read: {str(error).strip().rstrip('.')}. Check "
            '"skiprows", "sep" and "encoding" in READ_OPTIONS, and look for a '
            "separator inside a value."
        ) from None
    skipped = rest.get("skiprows") or 0
    text.index += 2 + (skipped if isinstance(skipped, int) else len(skipped))
    text = text.rename(columns=str.strip)
    if text.columns.has_duplicates:
        twice = text.columns[text.columns.duplicated()][0]
        raise SettingError(f"FILE has two columns named {twice!r}. Rename one.")
    text = text.apply(lambda column: column.str.strip().str.normalize("NFC"))
    table = text.mask(text == "").dropna(how="all")
    table.attrs = {"options": dict(options), "like dates": {}}
    for name in (name for name in table if name not in as_text):
        values = table[name].dropna()
        if len(values) > 1 and values.map(NUMERIC_DATE.fullmatch).notna().all():
            table.attrs["like dates"][name] = values.iloc[0]
        if (numbers := _numbers(values, options)).notna().all():
            gaps = options.get("na_values", [])
            gaps = gaps.get(name, []) if isinstance(gaps, dict) else gaps
            table[name] = numbers.mask(numbers.isin(np.ravel(np.array(gaps, object))))
    return table


def usable_rows(
    table: Any,
    target: str,
    inputs: Sequence[str],
    dates: Mapping[str, str],
    codes: Sequence[str],
    test_by: Sequence[str],
    may_drop: bool,
) -> Any:
    """The complete rows of the columns that the settings name, with dates converted."""
    named = {"TARGET": [target], "INPUTS": inputs, "DATES": dates}
    named |= {"CODES": codes, "TEST_BY": test_by}
    for setting, names in named.items():
        _require_columns(setting, names, [*table])
    if not inputs or target in inputs:
        raise SettingError("Choose at least one column for INPUTS, and not the TARGET.")
    used = [*dict.fromkeys(name for names in named.values() for name in names)]
    rows = table[used].dropna().copy()
    if rows.empty or (len(rows) < len(table) and not may_drop):
        gaps = table[used].isna()
        first = f", the first in row {gaps.any(axis=1).idxmax()}" if len(table) else ""
        raise SettingError(
            f"Of {len(table)} rows, {len(rows)} are complete. The gaps are "
            f"{gaps.sum().to_dict()}{first}. Fill them in, leave those columns out, or "
            "set DROP_INCOMPLETE_ROWS."
        )
    for name in used:
        if name in dates:
            rows[name] = _dates(rows[name], dates[name])
        elif name not in codes:
            rows[name] = _undisguised(rows[name], table.attrs, name == target)
    return rows.astype({target: float})


def check_model(kernel: Any, plot_against: str, X: Any) -> None:
    """Refuse settings that name a column which is not among the inputs."""
    _require_columns("PLOT_AGAINST", [plot_against], [*X], "INPUTS")
    try:
        if kernel is not None:
            kernel.for_columns(tuple(X))
    except (ValueError, AttributeError):
        raise SettingError(
            f"KERNEL must be None, or a kernel on columns among the INPUTS, {[*X]}."
        ) from None


@contextmanager
def in_few_words(rows: Any) -> Iterator[None]:
    """In this block a refusal by `fit` is brief, and has the spreadsheet's row."""
    try:
        yield
    except ValueError as error:
        words = re.sub(
            r"(?<=in row )\d+", lambda m: str(rows.index[int(m[0])]), str(error)
        )
        words = re.sub(r"say so with \.astype.*", "list the column in CODES.", words)
        raise SettingError(
            f"fit refuses these INPUTS, or this KERNEL. {words}"
        ) from None


def _require_columns(
    setting: str, names: Any, known: list[str], owner: str = ""
) -> None:
    if isinstance(names, str):
        raise SettingError(f"{setting} must be a list, as in [{names!r}].")
    if unknown := [name for name in names if name not in known]:
        hint = "" if owner else ' If those are not yours, set "skiprows" or "sep".'
        raise SettingError(
            f"{setting} names {unknown[0]!r}, which is not among "
            f"{owner or 'the columns'}: {known}.{hint}"
        )


def _numbers(text: Any, options: Mapping[str, Any]) -> Any:
    """NaN for any that is not a number, written with these marks."""
    decimal, thousands = options.get("decimal") or ".", options.get("thousands")
    text = text.astype(str).str.replace("\N{MINUS SIGN}", "-")
    if thousands:
        gap, point = re.escape(thousands), re.escape(decimal)
        grouped = rf"[-+]?[1-9]\d?\d?(?:{gap}\d{{3}})+(?:{point}\d*)?"
        text = text.mask(text.str.fullmatch(grouped), text.str.replace(thousands, ""))
    if decimal != ".":
        text = text.mask(text.str.contains(".", regex=False)).str.replace(decimal, ".")
    numbers = pd.to_numeric(text, errors="coerce")
    return numbers.where(np.isfinite(numbers))


def _dates(text: Any, form: str) -> Any:
    try:
        dates = pd.to_datetime(text, format=form, errors="coerce", utc=True)
    except ValueError as error:
        raise SettingError(
            f"DATES has no valid format for {text.name!r}: {error}"
        ) from None
    if dates.isna().any():
        raise SettingError(
            f"{_first(text[dates.isna()])}, which is not a date in {form}. "
            "Change DATES, or mend the file."
        )
    return dates.dt.tz_localize(None)


def _undisguised(values: Any, attrs: Any, is_target: bool) -> Any:
    """Text is taken for labels, so it must not be misread dates or numbers."""
    remedy = 'Give its format in DATES, such as "%d.%m.%Y", or list it in CODES.'
    if values.name in attrs["like dates"] and not is_target:
        example = attrs["like dates"][values.name]
        raise SettingError(
            f"Column {values.name!r} has {example!r} in row {values.index[0]}, which "
            f"looks like a date. {remedy}"
        )
    if pd.api.types.is_numeric_dtype(values):
        return values
    if (
        len(dates := values[values.map(DATE.fullmatch).notna()]) > len(values) / 2
        and not is_target
    ):
        raise SettingError(f"{_first(dates)}, which looks like a date. {remedy}")
    if (numbers := _numbers(values, attrs["options"])).notna().all():
        return numbers  # the stray value was in a row that has been dropped
    is_number = values.map(NUMBER.fullmatch).notna()
    if not (
        is_target
        or is_number.mean() >= 0.5
        or values[is_number].nunique() > values.nunique() / 2
    ):
        return values
    unread = values[numbers.isna()]
    if (strays := unread[~is_number]).size:
        remedy = 'If it marks a gap, put it in "na_values" in READ_OPTIONS'
        raise SettingError(
            f"{_first(strays)}, which is not a number. {remedy}. Or else mend the file."
        )
    raise SettingError(
        f"{_first(unread)}, which is not a number with these READ_OPTIONS. Set "
        '"decimal" or "thousands", or take any signs such as % out of the file.'
    )


def _first(values: Any) -> str:
    return f"Column {values.name!r} has {values.iloc[0]!r} in row {values.index[0]}"
