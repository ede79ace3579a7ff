"""A course's glossary, and the places in its lessons where terms are explained and used."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from prcbook._utils.errors import InputError, quote

GLOSSARY = "glossary.md"

_MARK = r"\[(?P<marked>[^\[\]]+)\]\((?:\./)?glossary\.md(?:#[^()\s]*)?\)"
# Code, maths, links, tags, headings, and the aims that announce a lesson's terms.
_NOT_PROSE = (
    r"```[\s\S]*?```|`[^`]*`|\$\$[\s\S]*?\$\$|\$[^\s$](?:[^$\n]*[^\s$])?\$(?!\d)"
    r"|!?\[[^\[\]]*\]\([^()]*\)|<a\b[\s\S]*?</a>|<[^<>\n]+>|https?://\S+|^(?: {4}|\t).*|^#.*"
    r"|^\*\*You will learn to\*\*.*"
)
_ALSO = re.compile(r"\AAlso: *(.+)\n*")


@dataclass(frozen=True)
class Term:
    name: str
    also: list[str]
    meaning: str

    @property
    def anchor(self) -> str:
        return "term-" + re.sub(r"\W+", "-", self.name.lower())


class Glossary:
    """Each `## term` of a Markdown text, with an optional line `Also: other forms`.

    >>> glossary = Glossary("## recall\\nAlso: sensitivity\\nThe share found.")
    >>> lesson = ["Sensitivity is high.", "[**Recall**](glossary.md) is the share found."]
    >>> list(glossary.used_too_early(lesson))
    [('recall', 'Sensitivity is high.')]
    """

    def __init__(self, text: str) -> None:
        self.terms: list[Term] = []
        self._by_form: dict[str, Term] = {}
        _, *pieces = re.split(r"^## +(.+)$", text, flags=re.MULTILINE)
        for name, body in zip(pieces[::2], map(str.strip, pieces[1::2]), strict=True):
            also = _ALSO.match(body)
            forms = [form.strip() for form in also[1].split(",") if form.strip()] if also else []
            self.terms.append(term := Term(name.strip(), forms, _ALSO.sub("", body)))
            for form in (term.name, *forms):
                if self._by_form.setdefault(form.lower(), term) is not term:
                    raise InputError(f"{GLOSSARY} has {quote(form)} twice. Keep one of them.")
        self.terms.sort(key=lambda term: term.name.lower())
        longest_first = sorted(self._by_form, key=len, reverse=True)
        words = "|".join(map(re.escape, longest_first)) or "(?!)"
        self._pattern = re.compile(
            rf"{_MARK}|{_NOT_PROSE}|(?<![\w-])(?P<used>(?:{words})(?:e?s)?)(?![\w-])",
            re.IGNORECASE | re.MULTILINE,
        )

    def _term(self, found: re.Match[str]) -> Term | None:
        if not (written := found["marked"] or found["used"]):
            return None
        form = written.strip("*_ ").lower()
        for singular in (form, form.removesuffix("s"), form.removesuffix("es")):
            if singular in self._by_form:
                return self._by_form[singular]
        return None

    def explained_in(self, text: str) -> list[Term]:
        marks = (found for found in self._pattern.finditer(text) if found["marked"])
        return [term for found in marks if (term := self._term(found))]

    def linked(self, text: str, page: str, seen: set[str]) -> str:
        """Link each marked term, and the first use of any that is not in `seen`, which grows.

        A link to the glossary whose words are no term leads to the top of its page.
        """

        def link(found: re.Match[str]) -> str:
            term = self._term(found)
            if term is None and found["marked"]:
                return f"[{found['marked']}]({page})"
            if term is None or (found["used"] and term.name in seen):
                return found[0]
            seen.add(term.name)
            return f"[{found['marked'] or found['used']}]({page}#{term.anchor})"

        return self._pattern.sub(link, text)

    def used_too_early(self, texts: Iterable[str]) -> Iterator[tuple[str, str]]:
        """Each term, with its paragraph, that comes before the paragraph that explains it."""
        known: set[str] = set()
        for text in texts:
            for paragraph in re.sub(r"```.*?```", "", text, flags=re.DOTALL).split("\n\n"):
                known.update(term.name for term in self.explained_in(paragraph))
                terms = filter(None, map(self._term, self._pattern.finditer(paragraph)))
                for name in sorted({term.name for term in terms} - known):
                    yield name, paragraph


def without_marks(text: str) -> str:
    """The text without its links to the glossary, which only the exported pages have."""
    return re.sub(_MARK, r"\g<marked>", text)
