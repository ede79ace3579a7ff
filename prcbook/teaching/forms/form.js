// The elements <prcbook-form>, which asks an exercise, and <prcbook-cover>, which hides a result.

import { button, lastBefore, make } from "./dom.js";
import { layOut, makeFields } from "./fields.js";
import { judge } from "./judge.js";
import { recall, remember, watch } from "./store.js";

const LEADS = { right: "✓ Right.", wrong: "✗ Not yet.", "not tried": "Not tried yet." };

/** A guess gets no second try, so its feedback states the answer. */
export function verdictOn(spec, given) {
  const verdict = judge(spec, given);
  if (spec.kind !== "prediction" || verdict.status !== "wrong" || verdict.isTypo) {
    return { ...verdict, lead: LEADS[verdict.status] };
  }
  return { ...verdict, lead: "✗ Not this time.", message: verdict.named, stated: spec.solution };
}

function build(host, spec) {
  const isGuess = spec.kind === "prediction";
  const fields = makeFields(spec);
  const change = (changes) => remember(spec.id, { ...recall(spec.id), ...changes });
  const read = () => fields.map((field) => field.read());
  const said = make("p", { className: "pbf-said", tabIndex: -1 });
  said.setAttribute("role", "status");
  const submit = make("button", { type: "submit" }, isGuess ? "Commit to my guess" : "Check");
  const skip = button("Skip", () => {
    change({ isDone: true, given: null });
    said.focus();
  });
  const again = button("Start again", () => {
    remember(spec.id, {});
    form.querySelector("input")?.focus();
  });
  again.className = "pbf-again";
  const folded = (summary, ...inside) =>
    make("details", {}, make("summary", {}, summary), ...inside);
  const solution = folded("Still stuck? Show the solution", make("p", {}, spec.solution));
  const help = folded("Show a hint", make("p", {}, spec.hint), solution);
  const lead = isGuess && make("b", {}, "Predict. ");
  const form = make(
    "form",
    {},
    spec.question && make("p", { className: "pbf-question" }, lead, spec.question),
    ...layOut(spec, fields),
    fields.length
      ? make("div", { className: "pbf-buttons" }, submit, isGuess && skip)
      : make("p", {}, "Work this one out, then compare with the solution."),
    said,
    !isGuess && help,
    again,
  );

  form.addEventListener("input", () => change({ draft: read() }));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const [given, before] = [read(), recall(spec.id)];
    if (isGuess && before.isDone) return;
    const { status, isTypo } = judge(spec, given);
    const counts = status !== "not tried" && !isTypo;
    const isDone = before.isDone || (counts && (isGuess || status === "right"));
    change({ draft: given, given, first: before.first ?? (counts ? given : null), isDone });
    if (isGuess && isDone) said.focus();
  });
  // Plain keys are for the fields; JupyterLab would move among cells or delete them.
  form.addEventListener("keydown", (event) => {
    const isShortcut = event.ctrlKey || event.metaKey || (event.shiftKey && event.key === "Enter");
    if (!isShortcut && event.key !== "Escape") event.stopPropagation();
  });

  function show() {
    const { draft = [], given, isDone } = recall(spec.id);
    const isCurrent = given && JSON.stringify(given) === JSON.stringify(draft);
    const verdict = isCurrent ? verdictOn(spec, given) : null;
    const isLocked = Boolean(isGuess && isDone);
    for (const [i, { control, write }] of fields.entries()) {
      write(draft[i]);
      control.disabled = isLocked;
      control.setAttribute("aria-invalid", Boolean(verdict?.wrong.includes(i)));
    }
    const skipped = isLocked ? ["Skipped.", spec.solution] : [];
    const words = verdict ? [verdict.lead, verdict.message, verdict.stated] : skipped;
    const [first = "", ...rest] = words.filter(Boolean);
    const text = rest.map((sentence) => ` ${sentence}`).join("");
    if (said.textContent !== first + text) {
      said.replaceChildren(...(first ? [make("b", {}, first), text] : []));
    }
    host.dataset.status = verdict?.status ?? "not tried";
    [submit.hidden, skip.hidden, again.hidden] = [isLocked, isLocked, !isDone];
    help.hidden = verdict?.status === "right";
  }

  const following = spec.fields.findIndex((field) => field.explorer);
  function follow(changes) {
    const value = thresholdAbove(host, changes);
    if (value === null || host.dataset.status === "right" || (isGuess && submit.hidden)) return;
    change({ draft: read().with(following, value) });
  }

  host.replaceChildren(form);
  return (signal) => {
    watch(show, signal);
    if (following < 0) return;
    const observer = new MutationObserver(follow);
    const watched = { subtree: true, attributeFilter: ["aria-valuenow"], attributeOldValue: true };
    observer.observe(document.body, watched);
    signal.addEventListener("abort", () => observer.disconnect());
  };
}

/** Where the handle of the last explorer before the form has just gone. A band has no one value. */
function thresholdAbove(host, changes) {
  const explorer = lastBefore(host, ".prcbook-live");
  const handles = [...(explorer?.querySelectorAll("[role=slider]") ?? [])];
  const shown = handles.filter((handle) => handle.getClientRects().length);
  const values = new Set(shown.map((handle) => handle.getAttribute("aria-valuenow")));
  const hasMoved = ({ target, oldValue }) =>
    shown.includes(target) && oldValue !== null && !values.has(oldValue);
  return values.size === 1 && changes.some(hasMoved) ? [...values][0] : null;
}

// JupyterLab takes cells out of the document as they scroll away, and puts them back.
class Watching extends HTMLElement {
  connectedCallback() {
    this.connection = new AbortController();
    this.start(this.connection.signal);
  }

  disconnectedCallback() {
    this.connection.abort();
  }
}

class Form extends Watching {
  start(signal) {
    this.spec ??= JSON.parse(this.dataset.spec);
    this.resume ??= build(this, this.spec);
    this.resume(signal);
  }
}

class Cover extends Watching {
  start(signal) {
    watch(
      () => this.toggleAttribute("data-open", Boolean(recall(this.dataset.for).isDone)),
      signal,
    );
  }
}

if (!customElements.get("prcbook-form")) {
  customElements.define("prcbook-form", Form);
  customElements.define("prcbook-cover", Cover);
}
