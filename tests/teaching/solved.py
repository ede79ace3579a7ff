"""The solved notebooks, for tests that read them."""

from functools import cache

import nbformat

from prcbook._utils.bundled import NOTEBOOKS
from prcbook.teaching import Exercise, Matrix, Prediction
from prcbook.teaching.parts import example

NAMES = sorted(path.name for path in NOTEBOOKS.glob("*.ipynb"))
LESSONS = [name for name in NAMES[1:] if "-review-" not in name]


@cache
def notebook(name):
    return nbformat.read(NOTEBOOKS / name, as_version=4)


def tagged(name, tag):
    return [cell for cell in notebook(name).cells if tag in cell.metadata.get("tags", [])]


def prose(name):
    return "\n".join(cell.source for cell in notebook(name).cells if cell.cell_type == "markdown")


@cache
def exercises(name):
    """By variable name. An answer key needs nothing from the rest of its notebook."""
    names = {}
    for cell in tagged(name, "answer-key"):
        exec(cell.source, names)
    return {key: value for key, value in names.items() if isinstance(value, Exercise)}


def predictions(name):
    return {key: one for key, one in exercises(name).items() if isinstance(one, Prediction)}


def declared_mistakes(exercise):
    """Each as the values of the exercise's parts, with its message."""
    scheme = exercise._scheme
    right = [example(part.answer) for part in scheme.parts]
    for slip in scheme.slips:
        yield [example(value) for value in slip.values], slip.message
    for place, part in enumerate(scheme.parts):
        for wrong, message in part.mistakes:
            yield [*right[:place], example(wrong), *right[place + 1 :]], message


def checked(exercise, values):
    """Python's feedback on the values that a form's fields hold."""
    values = iter(values)
    if exercise._cases:
        return exercise.check(lambda *case: next(values))

    def filled(shape):
        if isinstance(shape, dict):
            return {key: filled(part) for key, part in shape.items()}
        if isinstance(shape, list | Matrix):
            return [filled(part) for part in getattr(shape, "cells", shape)]
        return next(values)

    return exercise.check(filled(exercise._shape))
