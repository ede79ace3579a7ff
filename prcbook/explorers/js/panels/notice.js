// Saying that Python does not have what is on screen, with the lines that would give it that.

import { html, setText, show } from "../dom.js";
import { pricesOf, toPython } from "../state/rule.js";
import { copyButton } from "./toolbar.js";

const PATIENCE = 3000;
const BEHIND =
  "Python is busy, or does not answer. Until it does, .policy and the saved notebook lack your " +
  "latest change. If it never does, this restores your work:";
const LOST =
  "Disconnected from Python: changes here reach neither .policy nor the saved notebook. To " +
  "restore your work, copy this, ";

function costsInPython(costs, isByOutcome) {
  const given = pricesOf(costs, isByOutcome);
  return `pb.Costs(${given.map(([key, price]) => `${key}=${JSON.stringify(price)}`).join(", ")})`;
}

/** One line of Python that sets an explorer as this one is set. restoring.py has the same. */
function restoringLine({ rule, view, data, home }, name) {
  const costs = view.costs ? costsInPython(view.costs, data.kind !== "multiclass") : "None";
  return [
    `policy = ${toPython(rule, data.labels, data.carried)}`,
    (view.costs || home.view.costs) && `costs = ${costs}`,
    (view.prevalence || home.view.prevalence) && `prevalence = ${view.prevalence ?? "None"}`,
  ]
    .filter(Boolean)
    .map((setting) => `${name}.${setting}`)
    .join("; ");
}

export function kernelNotice(session, restoring = restoringLine) {
  const [words, code] = [html("p"), html("code.restoring")];
  const line = html("div.line-of", {}, code, copyButton(code));
  const el = html("div.notice", { role: "alert", hidden: "" }, words, line);
  let waiting = 0;
  session.signal.addEventListener("abort", () => clearTimeout(waiting));

  function say(text) {
    setText(words, text);
    setText(code, restoring(session, session.get("_stored").name ?? "explorer"));
    show(el, true);
  }

  function update() {
    clearTimeout(waiting);
    if (session.isLost) {
      const rerun = session.get("_stored").name
        ? "run the explorer’s cell again"
        : "run the cell again as “explorer = ….explore()”";
      return say(`${LOST}${rerun}, and then run it:`);
    }
    // Appearing or going would move the handle from under the pointer.
    if (session.moving) return;
    if (!session.isAhead) show(el, false);
    else if (el.hidden) waiting = setTimeout(() => say(BEHIND), PATIENCE);
    else say(BEHIND);
  }
  return { el, update };
}
