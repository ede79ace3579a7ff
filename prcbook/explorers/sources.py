"""The explorers' JavaScript and CSS, as the single texts that a widget or a page takes."""

import re
from functools import cache
from pathlib import Path

from prcbook.explorers.packing import pack

FOLDER = Path(__file__).parent
_IMPORTED = re.compile(r'from "\.[\w./]*/([\w.]+)";$', re.MULTILINE)
_COMMENT_OR_INDENT = re.compile(r"^ *(?:(?://|/\*| ?\*[ /]| ?\*$).*\n|\n)?", re.MULTILINE)


def source(name: str) -> str:
    """One file, without its indentation and its lines of comment. No two files share a name."""
    [path] = (FOLDER / name.rpartition(".")[2]).rglob(name)
    return _COMMENT_OR_INDENT.sub("", path.read_text(encoding="utf-8"))


@cache
def modules(entry: str = "main.js") -> tuple[tuple[str, str], ...]:
    """A module with all that it imports, each after its own imports, for js/hosting/link.js."""
    text = source(entry)
    earlier = (pair for name in _IMPORTED.findall(text) for pair in modules(name))
    return (*dict(earlier).items(), (entry, text))


@cache
def widget_module(linked: tuple[tuple[str, str], ...]) -> str:
    """Some modules as one that anywidget loads at once, and that links them when it is shown."""
    loaders = "".join(map(source, ("unpack.js", "link.js", "notebook.js")))
    load = f'() => unpack("{pack(linked)}").then(link)'
    return f"{loaders}export default () => inNotebook({load});\n"


@cache
def style_sheet() -> str:
    """The sheets by name, which is the order that they need: base first, and widths last."""
    return "".join(source(path.name) for path in sorted(FOLDER.glob("css/*.css")))
