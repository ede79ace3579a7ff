// The line of Python for the current policy, with buttons to copy, download and undo it.

import { button, html, setAttributes, setText, show } from "../dom.js";
import { decoded, sameRule, toJson, toPython, withCosts } from "../state/rule.js";

async function copy(text, near) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // The clipboard API is missing on plain HTTP, where many Jupyter servers are.
    const area = html("textarea.unseen", {}, text);
    near.after(area);
    area.select();
    const copied = document.execCommand("copy");
    area.remove();
    near.focus();
    return copied;
  }
}

export function download(text, name = "policy.json") {
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}

export function copyButton(code, name = "Copy") {
  const el = button(".plain", { title: "Copy this line of Python" }, name);
  el.addEventListener("click", async () => {
    setText(el, (await copy(code.textContent, el)) ? "Copied" : "Not allowed");
    setTimeout(() => setText(el, name), 1500);
  });
  return el;
}

/** A button that keeps the focus when it has nothing left to do, unlike a disabled one. */
function action(name, title, isPossible, act) {
  const el = button(".plain", { title, onclick: () => isPossible() && act() }, name);
  return { el, update: () => setAttributes(el, { "aria-disabled": !isPossible() && "true" }) };
}

export function undoButtons(session) {
  const stepper = (name, title, direction) =>
    action(
      name,
      title,
      () => session.canStep(direction),
      () => session.step(direction),
    );
  return [
    stepper("Undo", "Undo the last change (Ctrl+Z)", -1),
    stepper("Redo", "Redo it (Ctrl+Shift+Z)", 1),
    action(
      "Reset",
      "Back to what your code set",
      () => !session.isAtHome,
      () => session.reset(),
    ),
  ];
}

/** The widget's `.policy`, and the ways back to an earlier one. */
export function policyBar(session) {
  const { labels, carried } = session.data;
  const code = html("code.python");
  function save() {
    const { rule, anchor } = session;
    // The first release saved no classes with a policy that Python had not chosen.
    const isAnchored = sameRule(rule, decoded(anchor.rule)) && JSON.parse(anchor.json).labels;
    const text = isAnchored ? anchor.json : toJson(rule, labels, carried);
    download(withCosts(text, session.view.costs, session.data.kind !== "multiclass"));
  }
  const saver = button(
    ".plain",
    { title: "Download the policy and its costs as JSON", onclick: save },
    "Download",
  );
  const actions = undoButtons(session);
  const buttons = [copyButton(code), saver, ...actions.map((one) => one.el)];
  return {
    el: html("div.policy", {}, code, html("div.actions", {}, buttons)),
    update() {
      setText(code, toPython(session.rule, labels, carried));
      for (const one of actions) one.update();
    },
  };
}

/** The cut of a class that is open, which the widget's policy does not include. */
export function trialBar(session, carried, rule) {
  const { labels } = session.data;
  const code = html("code.trial");
  const onclick = () =>
    download(withCosts(toJson(rule(), labels, carried), session.view.sideCosts, true));
  const buttons = [copyButton(code, "Copy trial"), button(".plain", { onclick }, "Download trial")];
  return {
    el: html(
      "div.policy",
      {},
      html("span.trial-note", {}, "A trial, no part of the policy above:"),
      code,
      html("div.actions", {}, buttons),
    ),
    update: () => setText(code, toPython(rule(), labels, carried)),
  };
}

/** A switch between the score axes, where Python found more than one worth having. */
export function axisSwitch(session, axes) {
  const isStretched = () => axes.length > 1 && Boolean(session.view.stretched);
  const onclick = () => session.setView({ stretched: !isStretched() });
  const title = "Spread out the scores near 0 and 1 on a logit scale";
  const el = button(".plain", { title, onclick }, "Stretch the ends");
  show(el, axes.length > 1);
  return {
    el,
    update() {
      setAttributes(el, { "aria-pressed": String(isStretched()) });
      return axes[Number(isStretched())];
    },
  };
}
