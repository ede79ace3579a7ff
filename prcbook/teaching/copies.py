"""The copies of a solved notebook that are handed out."""

from __future__ import annotations

import ast
import copy
import io
import re
import tokenize
from typing import TYPE_CHECKING

from prcbook._utils.errors import InputError, quote

if TYPE_CHECKING:
    from nbformat import NotebookNode

_MARK = re.compile(r"#\s*solution\s*$", re.IGNORECASE)
_MAGIC = re.compile(r"^([ \t]*)(?:%+[A-Za-z]|![^=]).*$", re.MULTILINE)


def learner_copy(solved: NotebookNode) -> NotebookNode:
    """The notebook without outputs, without cells tagged "solution", and with blanks to fill."""
    notebook = solved_copy(solved)
    notebook.cells = [cell for cell in notebook.cells if "solution" not in _tags(cell)]
    for cell in notebook.cells:
        if cell.cell_type == "code":
            try:
                cell.source = blank_solutions(cell.source)
            except (SyntaxError, tokenize.TokenError) as error:
                raise InputError(
                    f"The solution in the cell {quote(cell.source)} cannot be blanked: "
                    f"{error.args[0]}."
                ) from error
    return notebook


def solved_copy(solved: NotebookNode) -> NotebookNode:
    """The notebook without outputs or cells tagged "asserts", and with its answer key folded."""
    notebook = copy.deepcopy(solved)
    notebook.metadata.pop("widgets", None)
    notebook.cells = [cell for cell in notebook.cells if "asserts" not in _tags(cell)]
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
        if "answer-key" in _tags(cell):
            cell.metadata["jupyter"] = {"source_hidden": True}
    return notebook


def blank_solutions(source: str) -> str:
    """Blank each statement that ends in the comment `# solution`.

    An assignment or a `return` keeps its start, and anything else becomes `...`.

    >>> print(blank_solutions("found = 3\\nrecall = found / 4  # solution"))
    found = 3
    recall = ...
    """
    lines = source.split("\n")
    if not any(map(_MARK.search, lines)):
        return source
    python = _MAGIC.sub(r"\1pass", source)
    marked = {
        token.start[0]
        for token in tokenize.generate_tokens(io.StringIO(python).readline)
        if token.type == tokenize.COMMENT and _MARK.search(token.string)
    }
    statements = _marked_statements(ast.parse(python), marked)
    for line in sorted(marked):
        # Left alone, such a mark would hand the solution out.
        if not any(one.lineno <= line <= (one.end_lineno or 0) for one in statements):
            raise SyntaxError(f"the mark on line {line} must come after a statement, on its line")
    for statement in reversed(statements):
        first = lines[statement.lineno - 1]
        indent = first[: len(first) - len(first.lstrip())]
        lines[statement.lineno - 1 : statement.end_lineno] = [indent + _blank(statement)]
    return "\n".join(lines)


def _marked_statements(parent: ast.AST, marked: set[int]) -> list[ast.stmt]:
    """In source order. A mark on the first line of a loop or an `if` takes the whole block."""
    found: list[ast.stmt] = []
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, ast.stmt) and marked.intersection(_own_lines(node)):
            if not found or node.lineno > (found[-1].end_lineno or 0):
                found.append(node)
        else:
            found += _marked_statements(node, marked)
    return found


def _own_lines(statement: ast.stmt) -> range:
    body = getattr(statement, "body", None)
    last = body[0].lineno - 1 if body else statement.end_lineno or 0
    return range(statement.lineno, max(last, statement.lineno) + 1)


def _blank(statement: ast.stmt) -> str:
    if isinstance(statement, ast.Return):
        return "return ..."
    if isinstance(statement, ast.FunctionDef):
        return f"def {statement.name}({ast.unparse(statement.args)}): return ..."
    if not isinstance(statement, ast.Assign | ast.AnnAssign):
        return "..."
    target = statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
    if isinstance(target, ast.Tuple | ast.List):
        names = ", ".join(map(ast.unparse, target.elts))
        return f"{names} = {', '.join('...' for _ in target.elts)}"
    return f"{ast.unparse(target)} = ..."


def _tags(cell: NotebookNode) -> list[str]:
    return list(cell.metadata.get("tags", []))
