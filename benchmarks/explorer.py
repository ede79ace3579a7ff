"""How fast an explorer redraws in JupyterLab, and how much the kernel sends it.

Chromium drags the handle of a million-row evaluation. A redraw lasts from the pointer event to
the end of the frame's layout and paint; a move that reaches no new threshold is not counted. The
peer is an ipywidgets slider that redraws a matplotlib figure from counts that were prepared
beforehand, timed from the slider's change to the new image.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.harness import duration, print_table, print_versions, reached
from tests.explorers.lab import jupyterlab
from tests.explorers.screen import Screen
from tests.support import find_chromium

ROWS = 1_000_000
FRAME = 17
ROUNDS = 5
MOVES = np.r_[np.linspace(0.3, 0.9, 60), np.linspace(0.89, 0.31, 60)].tolist()
SETUP = f"""
import sys, time
from pathlib import Path
sys.path.append({str(Path(__file__).parents[1])!r})
import numpy as np
import prcbook as pb
from prcbook.display.views.sentences import figure
from tests.explorers.cases import binary, multiclass, weights
"""
PEER = f"""
import ipywidgets, numpy as np, matplotlib.pyplot as plt
curve = binary({ROWS}).pr_curve().to_frame().iloc[::1000]
@ipywidgets.interact(threshold=(0.0, 1.0, 0.01))
def draw(threshold):
    row = curve.iloc[np.abs(curve["threshold"] - threshold).argmin()]
    _, (left, right) = plt.subplots(1, 2, figsize=(9, 3))
    left.plot(curve["recall"], curve["precision"], [row["recall"]], [row["precision"]], "o")
    right.plot(curve["threshold"], curve[["precision", "recall"]])
    right.axvline(threshold)
    plt.show()
"""
CHOSEN, SLICES = "ev.choose_threshold(precision=0.9).policy", f"by=np.arange({ROWS}) % 12"
# Each case is its evaluation, the arguments of explore() and the most that may be sent, in kB.
CASES = {
    "binary": (f"binary({ROWS})", "None", 300),
    "band": (f"binary({ROWS})", "pb.Band(0.1, 0.5)", 300),
    "10 classes": (f"multiclass({ROWS}, 10)", "None", 1000),
    "24 classes": (f"multiclass({ROWS}, 24)", "None", 1000),
    "100 classes": (f"multiclass({ROWS}, 100)", "None", 1000),
    "24 classes, 6,000 rows": ("pb.read(pb.datasets.catalogue())", "None", 1000),
    "binary, 12 slices and a target": (f"binary({ROWS})", f"{CHOSEN}, {SLICES}", 1000),
    "with weights, 12 slices": (f"binary({ROWS}, sample_weight=weights({ROWS}))", SLICES, 1000),
    "with groups, 12 slices": (f"binary({ROWS}, groups=np.arange({ROWS}) // 10)", SLICES, 1000),
    "10 classes, 12 slices": (f"multiclass({ROWS}, 10)", SLICES, 1000),
    "24 classes, 12 slices": (f"multiclass({ROWS}, 24)", SLICES, 1000),
}

_TIME_FRAMES = """() => {
  window.redraws = [];
  const line = document.querySelector(".pbx-python");
  const policy = () => line.textContent;
  window.timing ??= !addEventListener("pointermove", event => {
    const [start, channel] = [performance.now(), new MessageChannel()];
    const before = policy();
    channel.port1.onmessage = () => policy() === before || redraws.push(performance.now() - start);
    if (event.buttons) requestAnimationFrame(() => channel.port2.postMessage(0));
  }, true);
}"""
_COUNT_BYTES = """() => {
  window.received = 0;
  const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
  kernel.iopubMessage.connect((_, message) => {
    received += new Blob([JSON.stringify(message)]).size;
  });
}"""
_TIME_PEER = """async output => {
  const image = () => output.querySelector("img")?.src;
  const [before, start] = [image(), performance.now()];
  const press = new KeyboardEvent("keydown", { key: "ArrowRight" });
  output.querySelector(".noUi-handle").dispatchEvent(press);
  while (!image() || image() === before) await new Promise(requestAnimationFrame);
  return performance.now() - start;
}"""


def drag(notebook, screen):
    """The time of each redraw in ms."""
    notebook.page.evaluate(_TIME_FRAMES)
    for _ in screen.drag(MOVES):
        pass
    screen.settle()
    return notebook.page.evaluate("redraws")


def check(notebook, screen):
    shown = screen.read()
    name = "accuracy" if "MinScore" in shown["python"] else "precision"
    counted = notebook.run(value=f"str(figure(ev.at({shown['python']})._decisions, {name!r}))")
    if "{} ({})".format(*shown["cards"][name]) != counted:
        sys.exit(f"The answers disagree at {shown['python']}: {shown['cards'][name]}, {counted}.")


def measure(lab, browser, name):
    evaluation, arguments, budget = CASES[name]
    lab.write(f"{name}.ipynb", [f"explorer = ev.explore({arguments})\nexplorer"])
    notebook = lab.open(browser, f"{name}.ipynb", viewport={"width": 1250, "height": 1500})
    notebook.run(f"{SETUP}\nev = {evaluation}\nbinary(9).explore()")
    notebook.page.evaluate(_COUNT_BYTES)
    start = time.perf_counter()
    notebook.command("notebook:run-all-cells")
    screen = Screen(notebook.output(0).locator(".pbx-root"))
    screen.handle().wait_for()
    opening = time.perf_counter() - start
    sent = notebook.page.evaluate("received") / 1000
    data = notebook.run(value="len(explorer._data)") / 1000
    idle, busy = [], []
    for _ in range(ROUNDS):
        idle += drag(notebook, screen)
        notebook.start("while not Path('go').exists(): sum(range(10**5))\nPath('go').unlink()")
        busy += drag(notebook, screen)
        (lab.folder / "go").touch()
        check(notebook, screen)
    notebook.close()
    is_met = max(np.median(idle), np.median(busy)) <= FRAME and sent < budget
    sizes = [f"{data:.0f} kB", f"{sent:.0f} kB", f"{budget} kB"]
    return np.median(idle), [
        name,
        spread(idle),
        spread(busy),
        duration(opening),
        *sizes,
        reached(is_met),
    ]


def spread(times):
    return "{:.1f} ms ({:.1f})".format(*np.percentile(times, [50, 95]))


def measure_peer(lab, browser):
    lab.write("peer.ipynb", [SETUP + PEER])
    notebook = lab.open(browser, "peer.ipynb")
    notebook.command("notebook:run-all-cells")
    notebook.output(0).first.locator("img").wait_for()
    times = [notebook.output(0).first.evaluate(_TIME_PEER) for _ in range(20)]
    notebook.close()
    return np.median(times)


def main():
    with (
        tempfile.TemporaryDirectory() as home,
        jupyterlab(Path(home)) as lab,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=find_chromium())
        results = [measure(lab, browser, name) for name in CASES]
        peer = measure_peer(lab, browser)
        version = browser.version
    columns = ["explorer", "redraw (95th percentile)", "with a busy kernel", "opens in", "data"]
    columns += ["all that is sent", "limit", "reached"]
    print_table(f"Explorers of {ROWS:,} rows", columns, [row for _, row in results])
    print(
        f"The limit for a median redraw is {FRAME} ms. ipywidgets with matplotlib takes "
        f"{peer:.0f} ms, {peer / results[0][0]:.0f}× the binary explorer. Chromium {version}.\n"
    )
    print_versions("jupyterlab", "anywidget", "ipywidgets", "matplotlib")


if __name__ == "__main__":
    main()
