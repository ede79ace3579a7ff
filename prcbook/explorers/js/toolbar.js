// The line of Python for the current policy, with buttons to copy it and to download its JSON.

import { button, html, setAttributes, setText, show } from "./dom.js";
import { decoded, sameRule, toJson, toPython } from "./rule.js";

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

function download(text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  html("a", { href, download: "policy.json" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}

/** `carried` is what the policy says of its classes. `isOwn` if it is the widget's `.policy`. */
export function policyBar(session, carried, isOwn = true) {
  const { labels } = session.data;
  const code = html("code.python");
  let [rule, isAnchored] = [null, false];
  const copier = button(".plain", { title: "Copy this line of Python" }, "Copy");
  copier.addEventListener("click", async () => {
    setText(copier, (await copy(code.textContent, copier)) ? "Copied" : "Not allowed");
    setTimeout(() => setText(copier, "Copy"), 1500);
  });
  const save = () => download(isAnchored ? session.anchor.json : toJson(rule, labels, carried));
  const saver = button(
    ".plain",
    { title: "Download the policy as JSON", onclick: save },
    "Download",
  );
  const back = () => session.setRule(decoded(session.anchor.rule));
  const reset = button(
    ".plain",
    { title: "Back to the policy set in Python", onclick: back },
    "Reset",
  );
  show(reset, isOwn);
  return {
    el: html("div.policy", {}, code, copier, saver, reset),
    update(next) {
      rule = next;
      isAnchored = isOwn && sameRule(rule, decoded(session.anchor.rule));
      setText(code, toPython(rule, labels, carried));
      setAttributes(reset, { disabled: isAnchored && "" });
    },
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
