"""The copies of a solved notebook that are handed out."""

from __future__ import annotations

import ast
import copy
import io
import re
import tokenize
from typing import TYPE_CHECKING, Literal

from prcbook._utils.errors import InputError, quote
from prcbook.teaching.glossary import without_marks
from prcbook.teaching.keys import store_text
from prcbook.teaching.notebooks import code_cell

if TYPE_CHECKING:
    from nbformat import NotebookNode

Medium = Literal["notebook", "page"]

_ONE_MEDIUM = re.compile(r"""<span class=["'](notebook|page)-only["']>(.*?)</span>""", re.DOTALL)
_LOADER = """# Run this cell: it loads the exercises.
from prcbook.teaching import load_key

load_key("{}", globals())"""
_MARK = re.compile(r"#\s*solution\s*$", re.IGNORECASE)
_MAGIC = re.compile(r"^([ \t]*)(?:%+[A-Za-z]|![^=]).*$", re.MULTILINE)


def learner_copy(solved: NotebookNode, medium: Medium = "notebook") -> NotebookNode:
    """The notebook without outputs, without cells tagged "solution", and with blanks to fill.

    In a notebook, no cell holds an answer key or shows what a prediction asks for.
    """
    notebook = solved_copy(solved, medium)
    notebook.cells = [cell for cell in notebook.cells if "solution" not in tags_of(cell)]
    for cell in notebook.cells:
        if cell.cell_type == "code":
            try:
                cell.source = blank_solutions(cell.source)
            except (SyntaxError, tokenize.TokenError) as error:
                raise InputError(
                    f"The solution in the cell {quote(cell.source)} cannot be blanked: "
                    f"{error.args[0]}."
                ) from error
    if medium == "notebook":
        _store_keys(notebook)
        _cover_results(notebook)
    return notebook


def solved_copy(solved: NotebookNode, medium: Medium = "notebook") -> NotebookNode:
    """The notebook without outputs or cells tagged "asserts", and with its answer key folded."""
    notebook = copy.deepcopy(solved)
    notebook.metadata.pop("widgets", None)
    left_out = {"asserts", "page-only" if medium == "notebook" else "notebook-only"}
    notebook.cells = [cell for cell in notebook.cells if not left_out.intersection(tags_of(cell))]
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
        elif cell.cell_type == "markdown":
            cell.source = _ONE_MEDIUM.sub(lambda span: span[2] * (span[1] == medium), cell.source)
            if medium == "notebook":
                cell.source = without_marks(cell.source)
        if "answer-key" in tags_of(cell):
            cell.metadata["jupyter"] = {"source_hidden": True}
    return notebook


def _store_keys(notebook: NotebookNode) -> None:
    for cell in notebook.cells:
        if "answer-key" in tags_of(cell) and cell.cell_type == "code":
            cell.source = _LOADER.format(store_text(notebook.metadata, cell.source))


def _cover_results(notebook: NotebookNode) -> None:
    """JupyterLab shows Markdown before anything has run, so an explanation becomes an output."""
    prediction = None
    for place, cell in enumerate(notebook.cells):
        if "reveal" not in tags_of(cell):
            if cell.cell_type == "code":
                prediction = cell.source.strip().rpartition("\n")[2]
            continue
        if not (prediction and prediction.isidentifier()):
            raise no_prediction_before(cell)
        if cell.cell_type == "code":
            lines = cell.source.split("\n")
            line = f"{prediction}.cover()  # The output waits for your guess."
            lines.insert(cell.source.startswith("%%"), line)
            cell.source = "\n".join(lines)
        else:
            name = store_text(notebook.metadata, cell.source)
            shown = code_cell(f'# Run this cell for the explanation.\n{prediction}.cover("{name}")')
            shown.metadata = {"jupyter": {"source_hidden": True}, "tags": ["reveal"]}
            del shown["id"]
            notebook.cells[place] = shown
            if "id" in cell:
                shown.id = cell.id


def no_prediction_before(cell: NotebookNode) -> InputError:
    return InputError(
        f'The cell {quote(cell.source)} is tagged "reveal", but follows no prediction. End the '
        "code cell before it with the name of a Prediction, on a line of its own."
    )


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


def tags_of(cell: NotebookNode) -> list[str]:
    return list(cell.metadata.get("tags", []))
