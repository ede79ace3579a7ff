"""The processor time of a frame while an exported explorer is dragged, with and without slices.

The handle moves once a frame, and the page's clock advances by a frame with each move. So tables
are redrawn as often as in a real drag, and other work on the machine hardly changes the figures.
"""

import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

import prcbook as pb
from benchmarks.harness import print_table, reached
from prcbook.exporting.export import render
from tests.explorers.cases import binary, multiclass, notebook_of
from tests.support import find_chromium

ROWS, SLICES, FRAME, ROUNDS = 1_000_000, 12, 17, 3
CASES = {
    "binary, with a target": lambda: binary(ROWS).choose_threshold(precision=0.9),
    "binary, with groups": lambda: binary(ROWS, groups=np.arange(ROWS) // 10),
    "24 classes": lambda: multiclass(ROWS, 24).at(pb.MinScore(0.5)),
}
# Gives the number of moves that reached a new cut. Without timers, the drag never pauses.
_DRAG = """async () => {
  const [plot, line] = [".pbx-plot", ".pbx-python"].map(one => document.querySelector(one));
  const { left, top, width } = plot.getBoundingClientRect();
  const point = (name, place) => plot.dispatchEvent(new PointerEvent(name, {
    clientX: left + place * width, clientY: top + 40, isPrimary: true, pointerType: "mouse" }));
  window.clock ??= 0;
  performance.now = () => clock;
  window.setTimeout = plot.setPointerCapture = () => 0;
  point("pointerdown", 0.3);
  let redraws = 0;
  for (let i = 0; i < 120; i++) {
    const before = line.textContent;
    clock += 1000 / 60;
    point("pointermove", 0.3 + Math.min(i, 120 - i) / 100);
    await new Promise(requestAnimationFrame);
    redraws += before !== line.textContent;
  }
  return redraws;
}"""


def frame_time(browser, file):
    """The main thread's time for each redraw, in ms."""
    page = browser.new_page(viewport={"width": 1250, "height": 1500})
    page.goto(file.as_uri())
    page.wait_for_selector("[data-alive]")
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def spent():
        metrics = devtools.send("Performance.getMetrics")["metrics"]
        return 1000 * next(one["value"] for one in metrics if one["name"] == "TaskDuration")

    times = []
    for _ in range(ROUNDS):
        before, redraws = spent(), page.evaluate(_DRAG)
        times.append((spent() - before) / redraws)
    page.close()
    return np.median(times)


def main():
    rows = []
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        file = Path(folder) / "page.html"
        for name, make in CASES.items():
            judged, times = make(), []
            for by in (None, np.arange(ROWS) % SLICES):
                file.write_bytes(render(notebook_of(judged, by=by), "html"))
                times.append(frame_time(browser, file))
            rows.append([name, *(f"{one:.1f} ms" for one in times), reached(max(times) <= FRAME)])
    columns = ["explorer", "all items", f"with {SLICES} slices", "reached"]
    print_table(f"A frame of a drag over {ROWS:,} rows", columns, rows)


if __name__ == "__main__":
    main()
