"""What a cell's code holds, found without running it."""

import ast
import re
import warnings

from IPython.core.inputtransformer2 import TransformerManager

IMPORTS = (ast.Import, ast.ImportFrom)
DEFINITIONS = (ast.FunctionDef, ast.ClassDef)


def statements(source: str) -> list[ast.stmt]:
    """A cell's top-level statements. There are none if it is not Python."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(TransformerManager().transform_cell(source)).body  # type: ignore[no-untyped-call]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []


def defined_names(source: str) -> set[str]:
    """A pattern, not a parse, so that an answer with a syntax error is still found."""
    return set(re.findall(r"^(?:def|class) +(\w+)", source, flags=re.MULTILINE))


def checked_numbers(source: str) -> set[str]:
    return set(re.findall(r"""^check\(\s*["']([\d.]+)""", source, flags=re.MULTILINE))


def imports(source: str) -> list[str]:
    return [ast.unparse(s) for s in statements(source) if isinstance(s, IMPORTS)]


def definitions(source: str) -> list[str]:
    """The imports, functions, classes and constants, without what the cell does."""
    found = []
    for statement in statements(source):
        if isinstance(statement, IMPORTS + DEFINITIONS):
            found.append(ast.unparse(statement))
        elif isinstance(statement, ast.Assign) and not _calls(statement):
            # If the cell got this far, it may have changed the value since.
            name, code = ast.unparse(statement.targets[0]), ast.unparse(statement)
            found.append(f"try: {name}\nexcept NameError: {code}")
    return found


def same_code(source: str, other: str) -> bool:
    """Whether two cells differ only in layout, comments and docstrings."""
    return _skeleton(source) == _skeleton(other) != []


def _calls(statement: ast.stmt) -> bool:
    return any(isinstance(node, ast.Call) for node in ast.walk(statement))


def _skeleton(source: str) -> list[str]:
    body = statements(source)
    for node in (node for statement in body for node in ast.walk(statement)):
        if isinstance(node, DEFINITIONS) and ast.get_docstring(node) is not None:
            del node.body[0]
    return [ast.dump(statement) for statement in body]
