"""How fast a comparison's explorer redraws in JupyterLab, and how much the kernel sends it.

Chromium drags one of four models of a million rows, while the others are held at equal precision.
Redraws are timed as in `explorer`, and the peer is the explorer of one of those models. The
page's CPU time for each redraw, which includes JupyterLab's own work, holds on a busy machine too.
"""

import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.explorer import _COUNT_BYTES, FRAME, ROUNDS, ROWS, SETUP, drag, spread
from benchmarks.harness import duration, print_table, print_versions, reached
from tests.explorers.lab import jupyterlab
from tests.explorers.models import ModelsScreen
from tests.explorers.screen import Screen
from tests.support import find_chromium

LIMIT = 1000
MODELS = f"""
import numpy as np
from tests.explorers.cases import binary_columns, class_columns, weights

def four(truth, scores, **options):
    noise = np.random.default_rng(1).random((4, *scores.shape), np.float32)
    each = [scores ** (1 + k * noise[k]) for k in range(4)]
    each = [own / own.sum(axis=1, keepdims=True) if own.ndim == 2 else own for own in each]
    return pb.compare([pb.evaluate(truth, own, **options) for own in each])

binary(9).explore()
rows = {ROWS}
"""
CASES = {
    "one model": "four(*binary_columns(rows)).models['model 1']",
    "4 models": "four(*binary_columns(rows))",
    "4 models, weighted": "four(*binary_columns(rows), sample_weight=weights(rows))",
    "4 models of 10 classes": "four(*class_columns(rows, 10))",
}


def measure(lab, browser, name):
    lab.write(f"{name}.ipynb", ["explorer = subject.explore()\nexplorer"])
    notebook = lab.open(browser, f"{name}.ipynb", viewport={"width": 1250, "height": 1500})
    notebook.run(f"{SETUP}{MODELS}subject = {CASES[name]}")
    notebook.page.evaluate(_COUNT_BYTES)
    start = time.perf_counter()
    notebook.command("notebook:run-all-cells")
    is_peer = name == "one model"
    screen = (Screen if is_peer else ModelsScreen)(notebook.output(0).locator(".pbx-root"))
    screen.handle().wait_for()
    opening = time.perf_counter() - start
    sent = notebook.page.evaluate("received") / 1000
    if not is_peer:
        screen.press("Equal precision")
    devtools = notebook.page.context.new_cdp_session(notebook.page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
    times = [one for _ in range(ROUNDS) for one in drag(notebook, screen)]
    spent = {x["name"]: x["value"] for x in devtools.send("Performance.getMetrics")["metrics"]}
    cpu = 1000 * spent["TaskDuration"] / len(times)
    if not is_peer:
        notebook.wait_until(f"repr(explorer.policies) == {repr(screen.policies)!r}")
    notebook.close()
    is_met = np.median(times) <= FRAME and sent < LIMIT
    return cpu, [spread(times), duration(opening), f"{sent:.0f} kB", reached(is_met)]


def main():
    with (
        tempfile.TemporaryDirectory() as home,
        jupyterlab(Path(home)) as lab,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=find_chromium())
        results = {name: measure(lab, browser, name) for name in CASES}
    peer = results["one model"][0]
    rows = [
        [name, f"{cpu:.1f} ms ({cpu / peer:.1f}×)", *row] for name, (cpu, row) in results.items()
    ]
    columns = ["explorer", "CPU (against one model)", "redraw (95th percentile)", "opens in"]
    print_table(f"Explorers of {ROWS:,} rows", [*columns, "all that is sent", "reached"], rows)
    print(f"The limits are {FRAME} ms for a median redraw, and {LIMIT:,} kB.\n")
    print_versions("jupyterlab", "anywidget")


if __name__ == "__main__":
    main()
