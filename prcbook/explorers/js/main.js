// The widget's entry point, for anywidget and for an exported page alike.

import { html } from "./dom.js";
import { Session, unpack } from "./session.js";
import { TASKS } from "./tasks.js";

const STATE = ["_rule", "_view", "_anchor", "_moving", "_computed"];

async function mount(model, root, signal) {
  const packed = model.get("_data");
  const data = await unpack(packed);
  if (signal.aborted) return;
  const session = new Session(model, data, signal);
  const view = TASKS[data.kind](session);
  let isDue = false;
  function update() {
    isDue = false;
    // State for other data arrives together with that data, which mounts anew.
    if (!signal.aborted && model.get("_data") === packed) view.update();
  }
  for (const name of STATE) {
    session.listen(`change:${name}`, () => {
      if (!isDue) queueMicrotask(update);
      isDue = true;
    });
  }
  root.replaceChildren(view.el, ...data.notes.map((note) => html("p.note", {}, note)));
  update();
}

async function render({ model, el }) {
  const root = html("div.root");
  // MathJax would typeset the text between two dollar signs in a class name.
  root.classList.add("tex2jax_ignore", "mathjax_ignore");
  // Plain keys are for the controls; JupyterLab would move among cells or delete them.
  root.addEventListener("keydown", (event) => {
    const isShortcut = event.ctrlKey || event.metaKey || (event.shiftKey && event.key === "Enter");
    if (!isShortcut && event.key !== "Escape") event.stopPropagation();
  });
  el.append(root);
  let mounted = null;
  function remount() {
    mounted?.abort();
    mounted = new AbortController();
    return mount(model, root, mounted.signal);
  }
  model.on("change:_data", remount);
  await remount();
  return () => {
    model.off("change:_data", remount);
    mounted.abort();
  };
}

export default { render };
