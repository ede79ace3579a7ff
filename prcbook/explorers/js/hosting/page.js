// Bringing the widgets of an exported page to life, with no kernel behind them.

/** The part of anywidget's model that a widget uses. */
function standIn(state) {
  const listeners = new Map();
  const listening = (event) => listeners.get(event) ?? listeners.set(event, new Set()).get(event);
  return {
    get: (name) => state[name],
    set(name, value) {
      if (JSON.stringify(value) === JSON.stringify(state[name])) return;
      state[name] = value;
      for (const listener of [...listening(`change:${name}`), ...listening("change")]) listener();
    },
    on: (event, listener) => listening(event).add(listener),
    off: (event, listener) => listening(event).delete(listener),
    save_changes() {},
    send() {},
  };
}

/** `load(source)` gives a widget's module: its own, or the explorers' if it has none. */
export async function revive(holder, load) {
  const { state, esm, css } = JSON.parse(holder.querySelector(":scope > script").textContent);
  const exported = (await load(esm)).default;
  const widget = typeof exported === "function" ? await exported() : exported;
  const [model, el] = [standIn(state), document.createElement("div")];
  if (css) document.head.appendChild(document.createElement("style")).textContent = css;
  el.className = "prcbook-live";
  holder.append(el);
  await widget.initialize?.({ model });
  await widget.render({ model, el });
  // The picture stays until here, so that a widget that fails leaves something to see.
  holder.dataset.alive = "";
  // Once the picture is out of date, the widget is printed in its place.
  model.on("change", () => {
    holder.dataset.moved = "";
  });
}
