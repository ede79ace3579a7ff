// The figures, each with the counts behind it.

import { intervalText } from "../counts/intervals.js";
import { html, setAttributes, setText } from "../dom.js";
import { amount, money, UNDEFINED } from "../wording.js";

/** A formula's card. `otherwise` is the value of a metric that only Python can compute. */
export function cardOf(formula, sample, otherwise) {
  const [{ key, title, hint }, { counts }] = [formula, sample];
  const value = formula.steps ? formula.value(counts) : otherwise;
  if (value === undefined) return { key, title, hint, text: "…", detail: "needs Python" };
  const isUndefined = Number.isNaN(value);
  const zeroed = formula.undefinedMembers(counts);
  const remark = zeroed ? `${amount(zeroed)} undefined, as 0` : "";
  return {
    key,
    title,
    hint: isUndefined ? `Undefined: ${formula.undefined}. ${hint}` : hint,
    text: formula.format(value),
    detail: formula.fraction(counts) || (isUndefined ? formula.undefined : remark),
    interval: intervalText(formula, sample),
    bar: formula.isRate && !isUndefined ? value : undefined,
  };
}

/** What Python computed for a metric without steps, if it is for the state that is shown. */
export function fromKernel(session, scope, key) {
  const computed = session.computed(scope);
  const value = computed?.[scope]?.[key];
  const isCurrent = value !== undefined && (computed.view.slice ?? null) === session.slice;
  return isCurrent ? Number(value) : undefined;
}

export const queueCard = (size, noun = "items") => ({
  key: "review",
  title: "Review queue",
  text: amount(size),
  detail: `${noun} to check`,
  hint: "What the policy is unable to classify.",
});

export const costCard = (total) => ({
  key: "cost",
  title: "Total cost",
  text: money(total),
  detail: "at your prices",
  hint: "Each cell of the matrix times its price.",
});

function card(key) {
  const [title, text, detail, bar] = ["title", "figure", "detail", "bar"].map((name) =>
    html(`div.${name}`),
  );
  const interval = html("div.interval", { title: "95% interval" });
  const el = html("div.card", { "data-figure": key }, title, text, detail, interval, bar);
  return {
    el,
    update(shown) {
      setText(title, shown.title);
      setText(text, shown.text);
      setText(detail, shown.detail);
      setText(interval, shown.interval ?? "");
      setAttributes(el, { title: shown.hint, "data-undefined": shown.text === UNDEFINED && "" });
      bar.style.scale = `${shown.bar ?? 0} 1`;
    },
  };
}

export function cards() {
  const el = html("div.cards");
  let [keys, made] = ["", []];
  return {
    el,
    update(shown) {
      const wanted = JSON.stringify(shown.map((one) => one.key));
      if (wanted !== keys) {
        [keys, made] = [wanted, shown.map((one) => card(one.key))];
        el.replaceChildren(...made.map((one) => one.el));
        el.dataset.count = made.length;
      }
      for (const [i, one] of made.entries()) one.update(shown[i]);
    },
  };
}
