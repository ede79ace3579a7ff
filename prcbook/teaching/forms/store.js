// The learner's answers, kept in the browser under the id of each form.

const PREFIX = "prcbook-answer:";
const CHANGED = "prcbook-answer";

// A browser may refuse storage. The forms then work until the page is closed.
window.prcbookUnsaved ??= new Map();
const unsaved = window.prcbookUnsaved;

/** `draft` is in the fields, `given` was last checked, and `first` was checked first. */
export function recall(id) {
  try {
    return unsaved.get(id) ?? JSON.parse(localStorage.getItem(PREFIX + id)) ?? {};
  } catch {
    return {};
  }
}

export function remember(id, record) {
  try {
    localStorage.setItem(PREFIX + id, JSON.stringify(record));
    unsaved.delete(id);
  } catch {
    unsaved.set(id, record);
  }
  window.dispatchEvent(new Event(CHANGED));
}

/** Call `listener` now, after each change here or in another tab, and on coming Back. */
export function watch(listener, signal) {
  for (const name of [CHANGED, "storage", "pageshow"]) {
    window.addEventListener(name, listener, { signal });
  }
  listener();
}
