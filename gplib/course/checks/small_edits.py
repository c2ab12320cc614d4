"""The small edits that undo typical slips in numerical code, and what each suggests."""

import ast
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np

Edit: TypeAlias = tuple[ast.expr, str]  # a new expression, and advice on the old one

SIGN = "Check its sign."
FACTOR = "Should you multiply or divide?"
PRODUCT = "Should this be a matrix product, or entry by entry?"
OPERATORS: dict[type, list[tuple[ast.operator, str]]] = {
    ast.Add: [(ast.Sub(), SIGN)],
    ast.Sub: [(ast.Add(), SIGN)],
    ast.Mult: [(ast.Div(), FACTOR), (ast.MatMult(), PRODUCT)],
    ast.Div: [(ast.Mult(), FACTOR)],
    ast.FloorDiv: [(ast.Div(), "// rounds down.")],
    ast.MatMult: [(ast.Mult(), PRODUCT)],
}
COMPARISONS = (ast.Lt(), ast.LtE(), ast.Gt(), ast.GtE(), ast.Eq(), ast.NotEq())
CONFUSED_NAMES = {
    ("min", "max"): "The lowest, or the highest?",
    ("minimum", "maximum"): "The lower, or the higher?",
    ("argmin", "argmax"): "The lowest, or the highest?",
    ("sum", "mean"): "A sum, or an average?",
    ("std", "variance", "var"): "A standard deviation, or a variance?",
    ("predict_f", "predict_y"): "Is this about f, or about an observation of it?",
    ("pdf", "cdf", "sf", "logpdf"): "Is that the right function of the distribution?",
    ("sin", "cos"): "A sine, or a cosine?",
    ("log", "log10", "log2"): "Logarithms here are natural ones.",
    ("dot", "outer"): "An inner product, or an outer one?",
}
REDUCTIONS = ("sum", "mean", "std", "var", "min", "max", "norm", "argmin", "argmax")
MISSING_STEPS: dict[str, Callable[[Any], Any]] = {
    SIGN: np.negative,
    "Is a transpose missing?": np.transpose,
    "Is a square root missing?": np.sqrt,
    "Is a square missing?": lambda v: v**2.0,  # a float, so never the size of an array
    "Is a factor of 2 missing?": lambda v: 2 * v,
    "Is a factor of ½ missing?": lambda v: v / 2,
    "Is a logarithm missing?": np.log,
    "Is an exponential missing?": np.exp,
    "Is an absolute value missing?": np.abs,
    "Is an inverse missing?": np.linalg.inv,
    "Is a factor π missing?": lambda v: np.pi * v,
    "Is it one too small?": lambda v: v + 1,
    "Is it one too large?": lambda v: v - 1,
    "Is it changed in place later? Take a copy.": np.copy,
}
MISSING_PARTS = {
    "Is a factor missing?": ast.Mult(),
    "Is a division missing?": ast.Div(),
    "Should something be subtracted from it?": ast.Sub(),
    "Should something be added to it?": ast.Add(),
}

# Edited code finds these functions under the name HELPERS.
HELPERS = "_gplib_helpers"
ON_THE_DIAGONAL = "This is added to every entry. Does it belong on the diagonal?"
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **MISSING_STEPS,
    ON_THE_DIAGONAL: lambda matrix, extra: matrix + extra * np.eye(len(matrix)),
}


def changes(node: ast.expr, variables: list[str]) -> Iterator[Edit]:
    """Something that is written, but written wrongly."""
    match node:
        case ast.BinOp(left, operator, right):
            for other, advice in OPERATORS.get(type(operator), []):
                yield ast.BinOp(left, other, right), advice
            if isinstance(operator, ast.Add):
                yield _apply(ON_THE_DIAGONAL, left, right), ON_THE_DIAGONAL
            elif not isinstance(operator, ast.Mult | ast.Pow):
                yield ast.BinOp(right, operator, left), "Check the order."
            for kept, dropped in ((left, right), (right, left)):
                yield kept, f"Does `{ast.unparse(dropped)}` belong there?"
        case ast.UnaryOp(operator, operand):
            yield operand, SIGN if isinstance(operator, ast.USub) else "Which rows?"
        case ast.Compare(left, [_], others):
            for comparison in COMPARISONS:
                yield ast.Compare(left, [comparison], others), "Check the comparison."
        case ast.Attribute(value, "T"):
            yield value, "Is that a transpose too many?"
        case ast.Attribute(value, name):
            for other_name, advice in _confused_with(name):
                yield ast.Attribute(value, other_name, ast.Load()), advice
        case ast.Call():
            yield from _changed_calls(node)
        case ast.Name(name):
            for other_name, advice in _confused_with(name):
                yield ast.Name(other_name, ast.Load()), advice


def missing_steps(node: ast.expr, variables: list[str]) -> Iterator[Edit]:
    """Something that should have been done to a value."""
    if _is_a_value(node, variables):
        for advice in MISSING_STEPS:
            yield _apply(advice, node), advice


def wrong_variables(node: ast.expr, variables: list[str]) -> Iterator[Edit]:
    """One variable in the place of another."""
    if isinstance(node, ast.Name) and node.id in variables:
        for name in variables:
            yield ast.Name(name, ast.Load()), "Is that the variable that you mean?"


def missing_variables(node: ast.expr, variables: list[str]) -> Iterator[Edit]:
    """A term or a factor left out."""
    if _is_a_value(node, variables):
        for advice, operator in MISSING_PARTS.items():
            for name in variables:
                yield ast.BinOp(node, operator, ast.Name(name, ast.Load())), advice


KINDS_OF_EDIT = (changes, missing_steps, wrong_variables, missing_variables)


def _changed_calls(call: ast.Call) -> Iterator[Edit]:
    name = ast.unparse(call.func).rpartition(".")[2]
    if len(call.args) == 1:
        yield call.args[0], f"Does `{name}` belong there?"
    if len(call.args) == 2:
        yield ast.Call(call.func, call.args[::-1], call.keywords), "Check the order."
    if name in REDUCTIONS:
        others = [keyword for keyword in call.keywords if keyword.arg != "axis"]
        for axis in (0, 1, -1, None):
            keywords = [*others, ast.keyword("axis", ast.Constant(axis))]
            yield ast.Call(call.func, call.args, keywords), "Mind the axis."


def _confused_with(name: str) -> Iterator[tuple[str, str]]:
    for group, advice in CONFUSED_NAMES.items():
        if name in group:
            yield from ((other, advice) for other in group if other != name)


def _is_a_value(node: ast.expr, variables: list[str]) -> bool:
    match node:
        case ast.Name(name):
            return name in variables
        case ast.Constant(value):
            return isinstance(value, int | float)
        case ast.Attribute(ast.Name(name)):
            return name in variables
    return isinstance(node, ast.BinOp | ast.Call | ast.Subscript)


def _apply(key: str, *arguments: ast.expr) -> ast.expr:
    helper = ast.Subscript(ast.Name(HELPERS, ast.Load()), ast.Constant(key), ast.Load())
    return ast.Call(helper, list(arguments), [])
