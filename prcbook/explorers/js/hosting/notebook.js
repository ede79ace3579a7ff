// Running a widget in a notebook: starting it, watching its kernel and keeping its saved output.

const VIEW = "application/vnd.jupyter.widget-view+json";
const STORED = "application/vnd.prcbook.explorer+json";

/** Saving a notebook sorts the keys of its objects. */
const sortedKeys = (_, value) =>
  value?.constructor === Object
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;
const canonical = (value) => JSON.stringify(value, sortedKeys);

/**
 * Write the widget's picture and state into the output that follows it. Python does so too, by
 * display id, but JupyterLab forgets those when the page is reloaded or the tab is closed.
 */
function store(notebook, { id, data }) {
  for (const { outputs } of notebook.cells) {
    for (let i = 1; i < (outputs?.length ?? 0); i++) {
      if (outputs.get(i - 1).data[VIEW]?.model_id !== id) continue;
      const output = outputs.get(i).toJSON();
      if (output.data?.[STORED] && canonical(output.data) !== canonical(data)) {
        outputs.set(i, { ...output, data });
      }
    }
  }
}

/** anywidget drops all of the kernel's messages to a widget that took over 2 s to load. */
async function hearKernel(own) {
  try {
    await own._handle_comm_msg({ content: { data: {} } });
  } catch {
    const plainWidget = Object.getPrototypeOf(Object.getPrototypeOf(own));
    own.comm?.on_msg((message) => plainWidget._handle_comm_msg.call(own, message));
    own.comm?.send({ method: "request_state" }, {});
  }
}

async function attach(model, connection, signal) {
  const manager = model.widget_manager;
  const own = await manager.get_model(model.get("_stored").id);
  // Only JupyterLab and Notebook 7 have these two.
  const { kernel, context } = manager;
  let hasEnded = false;
  function check() {
    hasEnded ||= kernel?.isDisposed || /restarting|dead/.test(kernel?.status);
    const isOffline = kernel && kernel.connectionStatus !== "connected";
    connection.isLost = Boolean(hasEnded || isOffline || !own.comm_live);
    connection.dispatchEvent(new Event("change"));
  }
  model.on("comm_live_update", check);
  for (const event of kernel ? ["statusChanged", "connectionStatusChanged", "disposed"] : []) {
    kernel[event].connect(check);
    signal?.addEventListener("abort", () => kernel[event].disconnect(check));
  }
  check();
  hearKernel(own);
  if (!context?.model?.cells) return;
  await context.ready;
  const keep = () => store(context.model, model.get("_stored"));
  model.on("change:_stored", keep);
  if (own.comm_live) keep();
}

/** A widget for anywidget. `load()` gives its module, whose `render` gets a `connection` too. */
export function inNotebook(load) {
  const connection = Object.assign(new EventTarget(), { isLost: false });
  let loaded = null;
  return {
    initialize({ model, signal }) {
      if (model.widget_manager) attach(model, connection, signal);
    },
    async render(view) {
      loaded ??= load();
      return (await loaded).default.render({ ...view, connection });
    },
  };
}
