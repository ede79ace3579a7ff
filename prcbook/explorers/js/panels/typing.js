// Typing a cut.

import { html, setAttributes, setText, show } from "../dom.js";
import { GoalError, stopFor } from "../targets/goals.js";
import { score } from "../wording.js";

const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
export const NEVER = "never";
export const OPPOSITE = { lower: "upper", upper: "lower" };

/** A typed cut, and the stop that stands in for it until Python has counted there. */
export function readCut(text, axis) {
  const spelled = text
    .trim()
    .replace("−", "-")
    .replace(/(?<=^[-+]?[1-9][\d,]*),(?=\d{3}(?!\d))/g, "")
    .replace(",", ".");
  if (!NUMBER.test(spelled)) throw new GoalError(`“${text}” is not a number. Try 0.35.`);
  const cut = axis.tally.asGiven(Number(spelled));
  return { cut, stop: stopFor(cut, axis), tally: axis.tally };
}

/** What to say of a cut that the page has no counts for. */
export const snapped = ({ cut, stop, tally }, isRefined) =>
  cut === stop || isRefined ? "" : `Moved to ${score(tally.asGiven(stop))}, the nearest stop.`;

/** A line that answers what was typed, until the next change. `attempt` runs the typed change. */
export function typingStatus(session) {
  const el = html("p.status.typed", { role: "status", hidden: "" });
  let saidAt = null;
  return {
    el,
    attempt(act) {
      try {
        setText(el, act());
        setAttributes(el, { "data-failed": null });
      } catch (error) {
        if (!(error instanceof GoalError)) throw error;
        setText(el, error.message);
        setAttributes(el, { "data-failed": "" });
      }
      show(el, Boolean(el.textContent));
      saidAt = session.revision;
    },
    update() {
      if (session.revision !== saidAt) show(el, false);
    },
  };
}

/** `enter(text)` is called on Enter, or on leaving the field. It then shows the cut in use. */
export function cutField(name, enter) {
  const el = html("input.cut-field", { type: "text", "aria-label": name, spellcheck: "false" });
  let shown = "";
  el.addEventListener("focus", () => el.select());
  el.addEventListener("change", () => {
    const text = el.value;
    el.value = shown;
    if (text.trim()) enter(text);
  });
  el.addEventListener("keydown", (event) => {
    if (event.key === "Escape") el.value = shown;
  });
  return {
    el,
    update(text) {
      if (text !== shown) [shown, el.value] = [text, text];
    },
  };
}

/** The fields of a threshold, or of a band's two ends. `type(end, text)` gives what to say. */
export function cutFields(status, name, type, tally) {
  let isBand = false;
  // Where lower is positive, the user's lower end is the page's upper one.
  const held = (end) => (isBand && tally.lowerIsPositive ? OPPOSITE[end] : end);
  const field = (end, title) =>
    cutField(title, (text) => status.attempt(() => type(held(end), text)));
  const [lower, upper] = [field("lower", "Type the lower end"), field("upper", name)];
  const joint = html("span", {}, "to");
  return {
    el: html("div.line-of", {}, lower.el, joint, upper.el),
    update(rule) {
      isBand = rule.kind === "band";
      for (const one of [lower.el, joint]) show(one, isBand);
      setAttributes(upper.el, { "aria-label": isBand ? "Type the upper end" : name });
      if (isBand) lower.update(score(tally.asGiven(rule[held("lower")])));
      upper.update(score(tally.asGiven(rule[held("upper")])));
    },
  };
}
