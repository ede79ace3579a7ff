import re

from prcbook.teaching.course import read_glossary
from prcbook.teaching.glossary import Glossary
from tests.teaching.solved import NAMES, prose

GLOSSARY = Glossary(
    "# Terms\n## false positive\nAlso: FP\nAn alarm.\n## false positive rate\nA share."
)


def test_only_the_first_use_in_prose_is_linked():
    untouched = "# FP\n`FP`, $FP$, [FP](x.html), FPR and non-FP. "
    text = "False positives, FP, the false positive rate, [**FP**](glossary.md), [all](glossary.md)"
    assert GLOSSARY.linked(untouched + text, "g.html", set()) == untouched + (
        "[False positives](g.html#term-false-positive), FP, "
        "the [false positive rate](g.html#term-false-positive-rate), "
        "[**FP**](g.html#term-false-positive), [all](g.html)"
    )


def test_a_use_before_the_explanation_is_found():
    texts = ["Count each FP.\n\nA [false positive](glossary.md) is an FP.", "FP again."]
    assert list(GLOSSARY.used_too_early(texts)) == [("false positive", "Count each FP.")]


def test_every_mark_in_the_course_is_a_term():
    glossary = read_glossary(None)
    marks = re.findall(r"\[\*\*[^\]]*\]\(glossary\.md\)", "\n".join(map(prose, NAMES)))
    assert marks
    assert [mark for mark in marks if not glossary.explained_in(mark)] == []
