"""Running Typst where it can see the document's own files and nothing else."""

import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import typst

from prcbook._utils.errors import InputError
from prcbook.display.fonts import find_families, is_emoji, warn_of_missing
from prcbook.exporting.html.problems import warn
from prcbook.exporting.pdf.measure import font_folders
from prcbook.exporting.pdf.source import literal

_UNREADABLE = b"""<svg xmlns="http://www.w3.org/2000/svg" width="400" height="30">
<text y="20" font-size="12" font-style="italic" fill="#555">[Image: unreadable]</text></svg>"""


@dataclass(frozen=True)
class Typefaces:
    """The families that a document needs beyond the bundled ones, and where Typst finds them."""

    fallbacks: list[str]
    fonts: typst.Fonts


def choose_typefaces(text: str) -> Typefaces:
    """Use the machine's fonts only if needed, so that most PDFs are the same everywhere."""
    families, missing = find_families(text)
    folders = font_folders()
    if families:
        from matplotlib.font_manager import fontManager

        found = {Path(font.fname).parent for font in fontManager.ttflist if font.name in families}
        folders += sorted(found - set(folders))
    fonts = typst.Fonts(include_system_fonts=bool(missing), font_paths=folders)
    # Typst draws the colour emoji fonts that matplotlib cannot open.
    if missing and (emoji := [name for name in fonts.families() if "Emoji" in name]):
        families += emoji
        missing = "".join(char for char in missing if not is_emoji(char))
    warn_of_missing(missing)
    return Typefaces(families, fonts)


def compile_pdf(source: str, files: Mapping[str, bytes], typefaces: Typefaces) -> bytes:
    try:
        with tempfile.TemporaryDirectory(prefix="prcbook-") as name:
            return _compile(source, files, typefaces, Path(name))
    except OSError as error:
        raise InputError(
            f"Could not make the PDF's temporary files: {error.strerror or error}. "
            "Free some space, or set TMPDIR to another folder."
        ) from error


def _compile(source: str, files: Mapping[str, bytes], typefaces: Typefaces, root: Path) -> bytes:
    for file, content in {**files, "unreadable.svg": _UNREADABLE}.items():
        (root / file).write_bytes(content)

    def run(text: str) -> bytes:
        (root / "main.typ").write_bytes(text.encode())
        pdf = typst.compile(root / "main.typ", root=root, font_paths=typefaces.fonts)
        assert isinstance(pdf, bytes)
        return pdf

    try:
        return run(source)
    except RuntimeError:
        pass  # Usually one damaged image, which should not cost the whole document.
    for file in files:
        try:
            run(f"#image({literal(file)})")
        except RuntimeError as error:
            warn(f"An image is left out of the PDF: {error}.")
            source = source.replace(f"image({literal(file)}", 'image("unreadable.svg"')
    try:
        return run(source)
    except RuntimeError as error:
        raise InputError(
            f"Typst could not typeset the PDF: {error}. If you gave a `template=`, check "
            "its Typst code; it can read no files."
        ) from error
