// The widget's entry point, for anywidget and for an exported page alike.

import { html } from "./dom.js";
import { unpack } from "./hosting/unpack.js";
import { kernelNotice } from "./panels/notice.js";
import { bySlice } from "./panels/slices.js";
import { Session } from "./state/session.js";
import { TASKS } from "./views/tasks.js";

async function mount({ model, connection }, root, signal) {
  const packed = model.get("_data");
  const data = await unpack(packed);
  if (signal.aborted) return;
  const session = new Session(model, data, signal, connection);
  const view = bySlice(session, () => TASKS[data.kind](session));
  const notice = kernelNotice(session, view.restoringLine);
  let isDue = false;
  function update() {
    isDue = false;
    // State for other data arrives together with that data, which mounts anew.
    if (signal.aborted || model.get("_data") !== packed) return;
    view.update();
    notice.update();
  }
  session.onChange(() => {
    if (!isDue) queueMicrotask(update);
    isDue = true;
  });
  watchGestures(session, root);
  const notes = data.notes.map((note) => html("p.note", {}, note));
  root.replaceChildren(notice.el, view.el, ...notes);
  update();
}

/** A drag, a key that is held down, or the typing in one field is one step of Undo. */
function watchGestures(session, root) {
  const options = { capture: true, signal: session.signal };
  for (const name of ["pointerdown", "focusin"]) {
    root.addEventListener(name, () => session.endGesture(), options);
  }
  function pressed(event) {
    const isTyping = event.target.matches("input:not([type=range])");
    if (!event.repeat && (!isTyping || event.key === "Enter")) session.endGesture();
    const direction = { z: event.shiftKey ? 1 : -1, y: 1 }[event.key.toLowerCase()];
    if (isTyping || !direction || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    event.stopPropagation();
    session.step(direction);
  }
  root.addEventListener("keydown", pressed, options);
}

async function render({ model, el, connection }) {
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
    return mount({ model, connection }, root, mounted.signal);
  }
  model.on("change:_data", remount);
  await remount();
  return () => {
    model.off("change:_data", remount);
    mounted.abort();
  };
}

export default { render };
