"""Where the templates and lessons are, in a checkout or in a wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]


def _locate(in_wheel: str, in_checkout: str) -> Path:
    packaged = _PACKAGE / "_bundled" / in_wheel
    return packaged if packaged.is_dir() else _PACKAGE.parent / in_checkout


TEMPLATES = _locate("templates", "reports/templates")
NOTEBOOKS = _locate("notebooks", "notebooks")
