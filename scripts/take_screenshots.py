"""Draw the pictures in docs/images again. Needs Chromium on PATH."""

import shutil
import tempfile
from pathlib import Path

import nbformat
from playwright.sync_api import sync_playwright

import prcbook as pb

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"
PAYMENTS = "pb.read(pb.datasets.payments())"
CELLS = {
    "point": f"{PAYMENTS}.choose_threshold(precision=0.8, confidence_level=0.9)",
    "explorer": f"{PAYMENTS}.explore(pb.Band(0.05, 0.7), costs=pb.Costs(fp=5, fn=50, review=1))",
    "explorer-classes": (
        "pb.read(pb.datasets.catalogue()).choose_min_score(precision=0.9, per_class=True).explore()"
    ),
    "explorer-models": (
        "pb.compare({name: pb.read(pb.datasets.payments(model=name))"
        ".choose_threshold(precision=0.8) for name in ('old', 'new')}).explore()"
    ),
}


def exported(code: str, folder: Path) -> Path:
    cell = nbformat.v4.new_code_cell(f"import prcbook as pb\n{code}")
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), folder / "page.ipynb")
    pb.export(folder / "page.ipynb", folder / "page.html", execute=True)
    return folder / "page.html"


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        # Kernels cannot start inside Playwright's event loop, so the pages come first.
        pages = {
            name: exported(code, Path(tempfile.mkdtemp(dir=home))) for name, code in CELLS.items()
        }
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(
                viewport={"width": 1150, "height": 2000}, device_scale_factor=1.5
            )
            for name, file in pages.items():
                page.goto(file.as_uri())
                page.wait_for_function("!document.querySelector('.explorer:not([data-alive])')")
                page.add_style_tag(content="main { margin: -16px; padding: 16px }")
                page.locator("main").screenshot(path=IMAGES / f"{name}.png")


if __name__ == "__main__":
    main()
