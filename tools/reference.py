"""Write the plain lists that the reference shows in JupyterLab, from the docstrings.

Each follows the autodoc directives that only the site can show, and lists the same.

Usage: python -m tools.reference
"""

import inspect
import pkgutil
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "chapters" / "appendix" / "reference.md"
BLOCK = re.compile(
    r"(<!-- on the site:\n```\{eval-rst\}.*?```\n-->\n\n<!-- in JupyterLab -->\n)"
    r".*?(<!-- end -->)",
    flags=re.DOTALL,
)
DIRECTIVE = re.compile(r"\.\. (\w+):: ([\w.]+)(\(\))?((?:\n +:.*)*)")


def with_lists(page: str) -> str:
    return BLOCK.sub(lambda m: f"{m[1]}\n{''.join(_entries(m[1]))}\n{m[2]}", page)


def _entries(directives: str) -> Iterator[str]:
    module = ""
    for kind, name, made_elsewhere, options in DIRECTIVE.findall(directives):
        if kind == "currentmodule":
            module = f"{name}."
            continue
        thing = pkgutil.resolve_name(module + name)
        file = Path(inspect.getfile(inspect.unwrap(thing))).relative_to(ROOT).as_posix()
        call = "" if made_elsewhere else _parameters(thing)
        source = f"[source](../../{file})"
        yield f"- `{module}{name}{call}`. {_summary(thing)} ({source})\n"
        for member in _members(thing, options):
            value = inspect.getattr_static(thing, member)
            yield f"  - `{member}{_parameters(value)}`. {_summary(value)}\n"


def _members(owner: Any, options: str) -> list[str]:
    lists = {
        option: re.findall(r"\w+", names)
        for option, names in re.findall(r":([\w-]+):(.*)", options)
    }
    if lists.get("members") != []:
        return lists.get("members", [])
    scopes = owner.__mro__ if "inherited-members" in lists else [owner]
    home = owner if inspect.ismodule(owner) else None
    names = [
        name
        for scope in scopes
        for name, value in vars(scope).items()
        if not name.startswith("_") and name not in lists.get("exclude-members", [])
        if callable(value) or isinstance(value, property | cached_property)
        if value.__doc__ and (home is None or inspect.getmodule(value) is home)
    ]
    return list(dict.fromkeys(names))


def _parameters(thing: Any) -> str:
    is_error = inspect.isclass(thing) and issubclass(thing, BaseException)
    if is_error or not callable(thing):
        return ""
    plain = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(thing).parameters.values()
        if parameter.name != "self" and not parameter.name.startswith("_")
    ]
    return re.sub(r"<function (\w+) at \w+>", r"\1", str(inspect.Signature(plain)))


def _summary(thing: Any) -> str:
    return " ".join((inspect.getdoc(thing) or "").split("\n\n")[0].split())


if __name__ == "__main__":
    text = with_lists(PAGE.read_text(encoding="utf-8"))
    PAGE.write_text(text, encoding="utf-8", newline="\n")
